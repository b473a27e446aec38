"""Fields of 2-D vectors, `[B, H, W, 2 N]` with the N pairs `(dy, dx)` side by side."""

from collections.abc import Iterable

import tensorflow as tf

from fdtn_tf.ops import channels

_LINEAR_BELOW = 0.05  # Pixels. Slower motion is mostly noise, which a root would magnify.


def count(vectors: tf.Tensor) -> int:
    """N, the number of vectors per pixel."""
    return vectors.shape[3] // 2


def take(vectors: tf.Tensor, indices: Iterable[int]) -> tf.Tensor:
    """The vectors at `indices`, which may repeat."""
    return channels.take(vectors, [2 * index + axis for index in indices for axis in (0, 1)])


def squash(values: tf.Tensor) -> tf.Tensor:
    """A signed square root that is linear near zero, so a network sees slow and fast alike."""
    return values * tf.math.rsqrt(tf.abs(values) + _LINEAR_BELOW)


def lengths(vectors: tf.Tensor) -> tf.Tensor:
    """`[B, H, W, N]`: |dy| + |dx|, which cannot overflow in float16 as squares can."""
    return _sum_axes(tf.abs(vectors))


def dots(first: tf.Tensor, second: tf.Tensor) -> tf.Tensor:
    """`[B, H, W, N]`: the dot product of each vector with its partner."""
    return _sum_axes(first * second)


def scale(vectors: tf.Tensor, factors: tf.Tensor) -> tf.Tensor:
    """Each vector times its own of the N `factors`."""
    return vectors * channels.repeat(factors, 2)


def weighted_sums(vectors: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
    """M sums `[B, H, W, 2 M]` of the N vectors, under M sets of `weights` `[B, H, W, M N]`."""
    depth, sets = vectors.shape[3], weights.shape[3] // count(vectors)
    products = scale(channels.tile(vectors, sets), weights)
    starts = range(0, sets * depth, depth)
    groups = [range(start + axis, start + depth, 2) for start in starts for axis in (0, 1)]
    return channels.sums(products, groups)


def _sum_axes(vectors: tf.Tensor) -> tf.Tensor:
    return channels.sums(vectors, [(2 * at, 2 * at + 1) for at in range(count(vectors))])
