"""Whole videos and live streams at an even rate. `job.retime` is the way in.

A `source` gives real frames, called shots. `recorded` or `live` decides what each frame of the
output, called a slot, shows. A `sink` encodes that beside the input's other `tracks`.
"""
