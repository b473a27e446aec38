"""Tells when no motion relates two frames, so that the model must not carry any forward.

The thresholds lie between what fast real motion and what cuts between real clips leave behind.
"""

import tensorflow as tf

from fdtn_tf.models.local_fdtn import windows
from fdtn_tf.ops import images

_NOISE_POWER = 0.01  # What noise alone leaves unexplained in a frame without detail.
_UNRELATED_DETAIL = 0.6  # The share of the detail that stays unexplained across a cut.
# A flow can fit much of one smooth scene to another, but not its light and dark. So less
# unexplained detail is enough if much of the frame's contrast is unexplained too.
_DOUBTFUL_DETAIL = 0.2
_UNRELATED_CONTRAST = 0.56
_FLASH = 0.06  # A change of mean brightness, 15 of 255 levels, that exposure control never makes.


def is_cut(
    moments: tf.Tensor, change: tf.Tensor, later: tf.Tensor, unrelated: float = _UNRELATED_DETAIL
) -> tf.Tensor:
    """`[B, 1, 1, 1]`: 1 for a cut or a flash, else 0.

    Args:
        moments: Those of `windows.phase_moments`, after the frames were aligned.
        change: The later frame minus the aligned earlier one, `[B, H, W, 1]`.
        later: The later frame.
        unrelated: The share of unexplained detail that proves a cut by itself.
    """
    overall = images.mean(moments)
    unexplained, detail = windows.unexplained(overall) - _NOISE_POWER, windows.texture(overall)
    contrast = images.mean(tf.abs(later - images.mean(later)))
    # Each margin is positive where its test holds, so a minimum is "and" and a maximum is "or".
    other_detail = unexplained - unrelated * detail
    other_scene = tf.minimum(
        images.mean(tf.abs(change)) - _UNRELATED_CONTRAST * contrast,
        unexplained - _DOUBTFUL_DETAIL * detail,
    )
    flash = tf.abs(images.mean(change)) - _FLASH
    return tf.cast(tf.maximum(tf.maximum(other_detail, other_scene), flash) > 0, tf.float32)
