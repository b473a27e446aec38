"""Scores of predictors and interpolators, beside the trivial methods."""
