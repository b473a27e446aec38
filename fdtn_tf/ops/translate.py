"""Moves whole images `[B, H, W, C]`, each by one shift `[B, 1, 1, 2]` of `(dy, dx)` in pixels.

A graph has dozens of shifts, and tracing each of them anew would take seconds.
"""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

from fdtn_tf.ops import kernels
from fdtn_tf.ops.shapes import Side, shape_of

_LOBES = 3  # Of the Lanczos kernel, on each side.


@kernels.traced_once
def linear(images: tf.Tensor, by: tf.Tensor) -> tf.Tensor:
    """With bilinear sampling. The edges repeat."""
    return _filtered(images, by, np.arange(2), lambda distances: 1 - tf.abs(distances))


@kernels.traced_once
def lanczos(images: tf.Tensor, by: tf.Tensor) -> tf.Tensor:
    """With Lanczos sampling. The edges repeat."""

    def kernel(distances: tf.Tensor) -> tf.Tensor:
        angles = np.pi * tf.maximum(tf.abs(distances), 1e-6)
        weights = tf.sin(angles) * tf.sin(angles / _LOBES) / (angles * angles)
        return weights / tf.reduce_sum(weights, axis=3, keepdims=True)

    return _filtered(images, by, np.arange(1 - _LOBES, _LOBES + 1), kernel)


@kernels.traced_once
def whole(images: tf.Tensor, by: tf.Tensor) -> tf.Tensor:
    """By the nearest whole pixels, with zeros from beyond the edges."""
    for axis, shift in zip((1, 2), tf.split(tf.round(by), 2, axis=3), strict=True):
        side = shape_of(images)[axis]
        lines, inside = _lines(-shift, side, side)
        shape = [-1, side, 1, 1] if axis == 1 else [-1, 1, side, 1]
        seen = tf.reshape(tf.cast(lines == inside, tf.float32), shape)
        images = kernels.current().take_lines(images, inside, axis) * seen
    return images


def _filtered(
    images: tf.Tensor, by: tf.Tensor, taps: np.ndarray, kernel: Callable[[tf.Tensor], tf.Tensor]
) -> tf.Tensor:
    """Along each axis, mixes the pixels at `taps` from the last one before the source."""
    for axis, source in zip((1, 2), tf.split(-by, 2, axis=3), strict=True):
        side, start = shape_of(images)[axis], tf.floor(source)
        weights = tf.split(kernel(start - source + taps.astype(np.float32)), len(taps), axis=3)
        _, lines = _lines(start + float(taps[0]), side + len(taps) - 1, side)
        wide, before = kernels.current().take_lines(images, lines, axis), (slice(None),) * axis
        terms = [w * wide[(*before, slice(at, at + side))] for at, w in enumerate(weights)]
        images = sum(terms[1:], terms[0])
    return images


def _lines(first: tf.Tensor, count: Side, side: Side) -> tuple[tf.Tensor, tf.Tensor]:
    """`[B, count]` numbers from `first` on, and the nearest ones in an axis of length `side`."""
    lines = tf.cast(tf.reshape(first, [-1, 1]), tf.int32) + tf.range(count)
    return lines, tf.minimum(tf.maximum(lines, 0), side - 1)
