"""Data sets, and the pipeline that feeds them to training."""
