"""Training: losses, the train step, and the loop that fills a run folder."""
