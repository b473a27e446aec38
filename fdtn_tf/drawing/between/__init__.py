"""A frame between two others: `passes` measures the motion, and `maps` draws along it."""
