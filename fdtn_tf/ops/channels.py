"""Operations on the channels of `[B, H, W, C]` images, the same at every pixel."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf
from numpy.typing import ArrayLike

from fdtn_tf.ops import kernels


def split(images: tf.Tensor, sizes: Sequence[int] | None = None) -> list[tf.Tensor]:
    """The channels in groups of `sizes`, or one by one."""
    return kernels.current().split_channels(images, sizes or [1] * images.shape[3])


def take(images: tf.Tensor, indices: Sequence[int]) -> tf.Tensor:
    """The channels at `indices`, which may repeat."""
    return kernels.current().take_channels(images, indices)


def repeat(images: tf.Tensor, count: int) -> tf.Tensor:
    """Each channel `count` times in a row: `a b` becomes `a a b b`."""
    return take(images, np.arange(images.shape[3]).repeat(count).tolist())


def tile(images: tf.Tensor, count: int) -> tf.Tensor:
    """All channels `count` times over: `a b` becomes `a b a b`."""
    return images if count == 1 else take(images, list(range(images.shape[3])) * count)


def widen(plane: tf.Tensor, like: tf.Tensor) -> tf.Tensor:
    """`plane` `[B, H, W, 1]` in a form that adds to or multiplies each channel of `like`."""
    return kernels.current().widen(plane, like)


def sums(images: tf.Tensor, groups: Sequence[Sequence[int]]) -> tf.Tensor:
    """One channel per group: the sum of the channels that it lists."""
    return kernels.current().sum_channels(images, groups)


def total(images: tf.Tensor) -> tf.Tensor:
    """The sum of all channels, `[B, H, W, 1]`."""
    return sums(images, [range(images.shape[3])])


def mix(images: tf.Tensor, matrix: ArrayLike) -> tf.Tensor:
    """Each pixel's channels times a constant `matrix` `[C, new C]`."""
    return kernels.current().mix_channels(images, np.asarray(matrix, np.float32))


def softmax(logits: tf.Tensor) -> tf.Tensor:
    """The softmax over each pixel's channels."""
    return kernels.current().softmax(logits)
