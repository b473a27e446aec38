"""Fields of 2-D vectors, `[B, H, W, 2 N]` with the N pairs `(dy, dx)` side by side."""

import numpy as np
import tensorflow as tf

from fdtn_tf.ops.images import combine


def squash(values: tf.Tensor) -> tf.Tensor:
    """A signed square root that is linear near zero, so a network sees slow and fast alike."""
    return values * tf.math.rsqrt(tf.abs(values) + 0.05)


def lengths(vectors: tf.Tensor) -> tf.Tensor:
    """`[B, H, W, N]`: |dy| + |dx|, which cannot overflow in float16 as squares can."""
    return combine(tf.abs(vectors), np.kron(np.eye(vectors.shape[3] // 2), np.ones((2, 1))))


def weighted_sums(vectors: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
    """M sums `[B, H, W, 2 M]` of the N vectors, under M sets of `weights` `[B, H, W, M N]`."""
    count = vectors.shape[3] // 2
    sets = weights.shape[3] // count
    if sets > 1:
        vectors = combine(vectors, np.tile(np.eye(2 * count), sets))
    products = vectors * combine(weights, np.kron(np.eye(sets * count), np.ones((1, 2))))
    return combine(products, np.kron(np.eye(sets), np.tile(np.eye(2), (count, 1))))
