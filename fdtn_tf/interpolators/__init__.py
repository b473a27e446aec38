"""Frame interpolators."""
