"""Prediction without TensorFlow."""
