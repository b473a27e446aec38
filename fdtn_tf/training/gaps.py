"""Missing values in the targets of training, which are NaN and must count in no loss."""

import tensorflow as tf

_PIXELS = [2, 3, 4]
_LEAST_SHARE = 1e-6  # Keeps a frame that is wholly missing at an error of 0.


def closed(clips: tf.Tensor, frames: tf.Tensor) -> tf.Tensor:
    """`clips` with the predicted `frames` in the gaps of its targets, which are its last frames.

    There the prediction then has no error, and gets no gradient. Losses that look at neighbouring
    pixels see no edge.
    """
    seen, truth = clips[:, : -frames.shape[1]], clips[:, -frames.shape[1] :]
    return tf.concat([seen, tf.where(tf.math.is_nan(truth), tf.stop_gradient(frames), truth)], 1)


def known_share(truth: tf.Tensor) -> tf.Tensor:
    """The share of each frame that has values, `[B, steps]`."""
    known = tf.cast(~tf.math.is_nan(truth), tf.float32)
    return tf.maximum(tf.reduce_mean(known, _PIXELS), _LEAST_SHARE)
