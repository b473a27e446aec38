"""Tries long jumps from a cell's flow, which find a small fast object that coarser levels missed.

In the middle frame such an object stands where both real frames show only the background, so the
background's flow fits there too. What gives it away is that this flow fails at both its ends.
"""

import numpy as np
import tensorflow as tf

from fdtn_tf.ops import images

_DIRECTIONS = np.array([(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x])
_REACH = 2  # Pixels by which each of the two frames is moved at most.
_HALVES = np.concatenate([length * _DIRECTIONS for length in range(1, _REACH + 1)])
LEAPS = 2 * _HALVES.astype(np.float32)  # `[N, 2]`: what each adds to the flow, in pixels.


def misses(early: tf.Tensor, late: tf.Tensor, stride: int) -> tuple[tf.Tensor, tf.Tensor]:
    """Two absolute differences between the greys `[B, H, W, 1]`, per cell and leap `[B, h, w, N]`.

    The first remains after the leap. The second is found without it, at the leap's two ends.
    """
    origins, ends = _picking(-_HALVES), _picking(_HALVES)
    pair = images.pad_edges(tf.concat([early, late], axis=3), _REACH)
    after_leap = tf.nn.conv2d(pair, np.concatenate([-origins, ends], axis=2), 1, "VALID")
    without = images.pad_edges(tf.abs(late - early), _REACH + stride // 2)
    # The window of `2 * stride` pixels is part of the kernel, so that only cells are computed.
    window = np.full(2 * stride, 1 / (2 * stride))
    kernel = (origins + ends) / 2
    for axis in (0, 1):
        kernel = np.apply_along_axis(np.convolve, axis, kernel, window)
    at_ends = tf.nn.conv2d(without, kernel.astype(np.float32), stride, "VALID")
    return images.pool(tf.abs(after_leap), 2 * stride, stride), at_ends


def _picking(offsets: np.ndarray) -> np.ndarray:
    """The kernel whose output number n is the pixel at `offsets[n]`."""
    kernel = np.zeros((2 * _REACH + 1, 2 * _REACH + 1, 1, len(offsets)), np.float32)
    kernel[_REACH + offsets[:, 0], _REACH + offsets[:, 1], 0, range(len(offsets))] = 1
    return kernel
