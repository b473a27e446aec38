"""The error and regularisation terms of the EIC paper's Eq. 3, on `[B, steps, H, W, C]`."""

import numpy as np
import tensorflow as tf

_PIXELS = [2, 3, 4]


def error(kind: str, prediction: tf.Tensor, truth: tf.Tensor, clips: tf.Tensor) -> tf.Tensor:
    """The error of each frame, `[B, steps]`. `truth` is a part of `clips`."""
    if kind == "l1":
        return tf.reduce_mean(tf.abs(prediction - truth), _PIXELS)
    squared = tf.reduce_mean(tf.math.squared_difference(prediction, truth), _PIXELS)
    if kind == "clip_l2":
        # A plain logarithm pays so well for an exact hit that the model gambles, on a repeated
        # frame for instance. This one is linear up to a share of the clip's own change.
        recent = clips[:, -truth.shape[1] - 2 :]
        change = tf.reduce_mean(tf.square(recent[:, 1:] - recent[:, :-1]), [1, *_PIXELS])
        return 0.02 * tf.math.log1p(squared / (2e-4 + 0.4 * change[:, None]))
    # Zero at no error and flat beyond 40 dB. The factor puts it on the scale of L1, so that the
    # weights of the other terms mean the same for both.
    return 0.01 * tf.math.log1p(squared / 1e-4) if kind == "log_l2" else squared


def dissimilarity(prediction: tf.Tensor, truth: tf.Tensor) -> tf.Tensor:
    """1 - SSIM of each frame, `[B, steps]`, over 8×8 tiles: sliding windows cost far more."""

    def mean(images: tf.Tensor) -> tf.Tensor:
        return tf.nn.avg_pool3d(images, [1, 1, 8, 8, 1], [1, 1, 8, 8, 1], "SAME")

    a, b = mean(prediction), mean(truth)
    spread = mean(tf.square(prediction) + tf.square(truth)) - a * a - b * b
    unshared = mean(tf.math.squared_difference(prediction, truth)) - tf.square(a - b)
    return tf.reduce_mean(unshared / (spread + 0.03**2), _PIXELS)


def total_variation(images: tf.Tensor) -> tf.Tensor:
    """The absolute differences between neighbours along both axes, per value."""
    down, across = images[:, :, 1:] - images[:, :, :-1], images[..., 1:, :] - images[..., :-1, :]
    total = tf.reduce_sum(tf.abs(down)) + tf.reduce_sum(tf.abs(across))
    return total / tf.cast(tf.size(images), tf.float32)


def over_steps(values: tf.Tensor, decay: float) -> tf.Tensor:
    """The mean of `values` `[B, steps]`, where each step weighs `decay` times the one before."""
    weights = decay ** np.arange(values.shape[1], dtype=np.float32)
    return tf.reduce_mean(tf.reduce_sum(values * (weights / weights.sum()), axis=1))
