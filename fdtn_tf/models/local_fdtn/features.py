"""Puts magnitudes on a scale that suits a network: logarithmic, and about -2 to 2."""

import tensorflow as tf

_SMALLEST = 0.03  # In pixels, about the precision of the measured motion.
_ERROR_GAIN = 30  # Brings an error of a quarter of an 8-bit level to `_SMALLEST`.


def log_size(values: tf.Tensor) -> tf.Tensor:
    """For lengths of vectors in pixels, and for texture."""
    return 0.5 * tf.math.log(values + _SMALLEST)


def log_error(errors: tf.Tensor) -> tf.Tensor:
    """For absolute differences between frames in [0, 1]."""
    return log_size(_ERROR_GAIN * errors)
