"""A weightless estimate of motion. It spares a short training from discovering what motion is."""

import tensorflow as tf

from fdtn_tf.ops import channels, fourier, images
from fdtn_tf.ops.shapes import shape_of

SCALES = 3


def motion_cues(before: tf.Tensor, after: tf.Tensor, stride: int) -> tuple[tf.Tensor, tf.Tensor]:
    """Compares grey frames `[B, H, W, 1]`, with results at 1 / `stride` of their size.

    Returns:
        The Lucas-Kanade motion at each of `SCALES`, in pixels of the frames; and the frames and
        their gradients' power, which tell what each motion is worth.
    """
    size = [(side + stride - 1) // stride for side in shape_of(before)[1:3]]
    finest = max(1, stride // 2)
    mean, change = (before + after) / 2, after - before
    cues = [images.resize(part, size) for part in (2 * mean - 1, 4 * change)]
    motions = []
    for level in range(finest.bit_length() - 1 + SCALES):
        half = [(side + 1) // 2 for side in shape_of(mean)[1:3]]
        if 2**level >= finest:
            padded = images.pad_edges(mean, 1)
            dy = 16 * (padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1])
            dx = 16 * (padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2])
            dt = -32 * change
            products = (dy * dy, dy * dx, dx * dx, dy * dt, dx * dt, dt * dt)
            sums = tf.concat([images.resize(part, half) for part in products], axis=3)
            moments, target, power = tf.split(images.blur(sums, 5), [3, 2, 1], axis=3)
            motions.append(images.resize(fourier.solve(moments, target, 0.01), size) * 2.0**level)
            powers = tf.concat([channels.mix(moments, [[1], [0], [1]]), power], axis=3)
            cues.append(images.resize(0.3 * tf.math.log(powers + 1e-3), size))
        mean, change = (images.resize(images.blur(part, 3), half) for part in (mean, change))
    return tf.concat(motions, axis=3), tf.concat(cues, axis=3)
