"""The error and regularisation terms of the EIC paper's Eq. 3, on `[B, steps, H, W, C]`."""

import numpy as np
import tensorflow as tf

from fdtn_tf.ops import images
from fdtn_tf.ops.shapes import shape_of

_PIXELS = [2, 3, 4]

# The logarithmic errors are `scale * log(1 + MSE / knee)`: zero at no error, nearly linear below
# the knee and logarithmic above it. The scales make them about as large as L1, so that the weights
# of the other terms mean the same for all three.
_LOG_SCALE = 0.01
_LOG_KNEE = 1e-4  # 40 dB. A frame that is better than this has little left to gain.
_CLIP_SCALE = 0.02
_CLIP_KNEE_OF_STILLS = 2e-4  # 37 dB, for a clip in which nothing changes.
_CLIP_KNEE_SHARE = 0.4  # The knee rises by this share of the error that copying a frame makes.

_SSIM_TILE = 8  # Pixels. Tiles that do not overlap cost far less than sliding windows.
_SSIM_C1, _SSIM_C2 = 0.01**2, 0.03**2  # The usual constants, for values in [0, 1].


def error(
    kind: str,
    prediction: tf.Tensor,
    truth: tf.Tensor,
    clips: tf.Tensor,
    known: tf.Tensor | float = 1.0,
) -> tf.Tensor:
    """The error of each frame, `[B, steps]`.

    Args:
        kind: `l1`, `l2`, `log_l2` or `clip_l2`.
        prediction: The predicted frames.
        truth: The frames that they should be, which are a part of `clips`.
        clips: `[B, T, H, W, C]`. `clip_l2` measures on them how much each clip changes.
        known: The share of each frame that counts. In the rest, `truth` must equal `prediction`.
    """
    if kind == "l1":
        return tf.reduce_mean(tf.abs(prediction - truth), _PIXELS) / known
    squared = _mean_squared_difference(prediction, truth) / known
    if kind == "log_l2":
        return _LOG_SCALE * tf.math.log1p(squared / _LOG_KNEE)
    if kind == "clip_l2":
        # `log_l2` pays so well for an exact hit that the model gambles, on a repeated frame for
        # instance. Here the knee rises with the clip's own change, which lowers that prize.
        recent = clips[:, -truth.shape[1] - 2 :]
        changes = _mean_squared_difference(recent[:, 1:], recent[:, :-1])
        change = tf.reduce_mean(changes, axis=1, keepdims=True)
        knee = _CLIP_KNEE_OF_STILLS + _CLIP_KNEE_SHARE * change
        return _CLIP_SCALE * tf.math.log1p(squared / knee)
    return squared


def _mean_squared_difference(a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
    return tf.reduce_mean(tf.math.squared_difference(a, b), _PIXELS)


def dissimilarity(prediction: tf.Tensor, truth: tf.Tensor) -> tf.Tensor:
    """1 - SSIM of each frame, `[B, steps]`, as the mean over tiles of 8×8 pixels and channels.

    SSIM is the product of two factors, each 1 for equal tiles x and y:

        luminance = (2 mean(x) mean(y) + C1) / (mean(x)² + mean(y)² + C1)
        structure = (2 cov(x, y) + C2) / (var(x) + var(y) + C2)
    """

    def mean(clips: tf.Tensor) -> tf.Tensor:
        batch, steps, *frame = shape_of(clips)
        tiles = images.tile_means(tf.reshape(clips, [-1, *frame]), _SSIM_TILE)
        return tf.reshape(tiles, [batch, steps, *shape_of(tiles)[1:]])

    mean_x, mean_y = mean(prediction), mean(truth)
    squared_means = tf.square(mean_x) + tf.square(mean_y)
    variances = mean(tf.square(prediction) + tf.square(truth)) - squared_means
    # Each factor is written as 1 less its shortfall, so that equal tiles give exactly 1.
    bias = tf.math.squared_difference(mean_x, mean_y)
    variance_of_error = mean(tf.math.squared_difference(prediction, truth)) - bias
    luminance = 1 - bias / (squared_means + _SSIM_C1)
    structure = 1 - variance_of_error / (variances + _SSIM_C2)
    return tf.reduce_mean(1 - luminance * structure, _PIXELS)


def total_variation(fields: tf.Tensor) -> tf.Tensor:
    """The absolute differences between neighbours along both axes, per value."""
    down = fields[:, :, 1:] - fields[:, :, :-1]
    across = fields[:, :, :, 1:] - fields[:, :, :, :-1]
    total = tf.reduce_sum(tf.abs(down)) + tf.reduce_sum(tf.abs(across))
    return total / tf.cast(tf.size(fields), tf.float32)


def over_steps(values: tf.Tensor, decay: float) -> tf.Tensor:
    """The mean of `values` `[B, steps]`, where each step weighs `decay` times the one before."""
    weights = decay ** np.arange(values.shape[1], dtype=np.float32)
    return tf.reduce_mean(tf.reduce_sum(values * (weights / weights.sum()), axis=1))
