"""Spatial operations on `[B, H, W, C]` images whose size may be unknown while tracing."""

import math
from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from fdtn_tf.ops import channels, kernels
from fdtn_tf.ops.shapes import Side, are_known, shape_of

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # BT.601, as in OpenCV.


def zeros_like(values: tf.Tensor, depth: int | None = None) -> tf.Tensor:
    """Zeros in the shape of `values`, or with `depth` entries on the last axis."""
    return kernels.current().zeros(values, depth or shape_of(values)[-1])


def pieces(values: tf.Tensor, count: int, axis: int) -> list[tf.Tensor]:
    """`count` equal parts along an axis."""
    return kernels.current().split(values, count, axis)


def grey(images: tf.Tensor) -> tf.Tensor:
    """The luma `[B, H, W, 1]` of grey or RGB images."""
    if images.shape[3] == 1:
        return images
    if images.shape[3] == len(_LUMA):
        return channels.mix(images, _LUMA[:, None])
    # With unknown channels, a grey frame gets the sum of all weights, which is 1.
    *size, depth = shape_of(images)
    weights = tf.reduce_sum(tf.reshape(_LUMA, [depth, -1]), axis=1, keepdims=True)
    return tf.reshape(tf.reshape(images, [-1, depth]) @ weights, [*size, 1])


def pad_edges(images: tf.Tensor, width: int) -> tf.Tensor:
    """Repeats the outermost pixels `width` times on every side."""
    return kernels.current().pad_edges(images, width)


def neighbours(images: tf.Tensor) -> tf.Tensor:
    """`[B, H, W, 9 C]`: the 3×3 pixels around each one, row by row. The edges repeat."""
    return kernels.current().neighbours(images)


def pool(images: tf.Tensor, width: int, stride: int = 1) -> tf.Tensor:
    """The mean over windows, or over their part inside the image. It suits many channels."""
    return tf.nn.avg_pool2d(images, width, stride, "SAME")


def tile_means(images: tf.Tensor, side: int) -> tf.Tensor:
    """`pool` over tiles that do not overlap, in a form that also suits few channels."""
    _, height, width, _ = shape_of(images)
    is_whole = are_known([height, width]) and height % (2 * side) == width % (2 * side) == 0
    return box(images, side, side) if is_whole else pool(images, side, side)


def mean(images: tf.Tensor) -> tf.Tensor:
    """The mean of each channel, `[B, 1, 1, C]`."""
    return tf.reduce_mean(images, axis=[1, 2], keepdims=True)


def spread(values: tf.Tensor, like: tf.Tensor) -> tf.Tensor:
    """`values` `[B, 1, 1, C]` at every pixel of `like`."""
    return tf.tile(values, [1, *shape_of(like)[1:3], 1])


def resize(images: tf.Tensor, size: Sequence[Side]) -> tf.Tensor:
    """Bilinear, with pixel centres at half steps, like OpenCV's `INTER_LINEAR`."""
    if are_known(size) and tuple(size) == tuple(images.shape[1:3]):
        return images
    return kernels.current().resize(images, size)


def enlarge(images: tf.Tensor, factor: int) -> tf.Tensor:
    """`resize` by a whole factor."""
    return images if factor == 1 else kernels.current().enlarge(images, factor)


def double(grey: tf.Tensor, taps: np.ndarray) -> tf.Tensor:
    """`[B, 2 H, 2 W, 1]`: after each pixel a new one, by an even number of `taps` around it."""
    return kernels.current().double(grey, taps)


def box(images: tf.Tensor, width: int, stride: int = 1) -> tf.Tensor:
    """The mean over windows, with the edges repeated. The sides are multiples of 2 `stride`."""
    return kernels.current().filter(images, np.full(width, 1 / width), stride)


def blur(images: tf.Tensor, taps: int) -> tf.Tensor:
    """A binomial filter of odd width, with the edges repeated."""
    binomials = np.array([math.comb(taps - 1, at) for at in range(taps)])
    return kernels.current().filter(images, binomials / binomials.sum(), 1)


def convolve_blocks(images: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
    """A convolution with bias and ReLU, whose stride is the size of `kernel` `[h, w, C, F]`."""
    return kernels.current().convolve_blocks(images, kernel, bias)
