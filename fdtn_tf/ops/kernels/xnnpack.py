"""Kernels for XNNPACK, LiteRT's CPU backend, which is slow on few channels."""

from collections.abc import Callable, Sequence

import numpy as np
import tensorflow as tf

from fdtn_tf.ops.kernels.reference import Kernels
from fdtn_tf.ops.kernels.tflite import TfliteKernels
from fdtn_tf.ops.shapes import Side, are_known, shape_of

_LARGEST_EXACT_FLOAT = 2**24
_LARGEST_EXPONENT = 80.0  # Sums of such powers still fit float32.


class XnnpackKernels(TfliteKernels):
    """Turns what XNNPACK lacks or runs slowly into convolutions, and into work on whole rows."""

    def widen(self, plane: tf.Tensor, like: tf.Tensor) -> tf.Tensor:
        # Broadcasting along the last axis takes five times as long as this copy.
        if like.shape[3] in (None, 1) or not _is_plane(plane):
            return plane
        return _as_channels([plane] * like.shape[3])

    def is_positive(self, values: tf.Tensor) -> tf.Tensor:
        # XNNPACK has no comparisons.
        return tf.math.ceil(tf.minimum(tf.nn.relu(values), 1.0))

    def select(self, number: tf.Tensor, yes: tf.Tensor, no: tf.Tensor) -> tf.Tensor:
        # This older form copies whole clips, where `tf.where` goes value by value.
        return tf.raw_ops.Select(condition=tf.reshape(number, [-1]) > 0, x=yes, y=no)

    def split_channels(self, images: tf.Tensor, sizes: Sequence[int]) -> list[tf.Tensor]:
        if max(sizes) > 1:
            ends = np.cumsum(sizes)
            groups = [range(end - size, end) for size, end in zip(sizes, ends, strict=True)]
            return [self.take_channels(images, group) for group in groups]
        planes = tf.split(tf.transpose(images, [3, 0, 1, 2]), len(sizes))
        return [tf.transpose(plane, [1, 2, 3, 0]) for plane in planes]

    def softmax(self, logits: tf.Tensor) -> tf.Tensor:
        powers = tf.exp(tf.clip_by_value(logits, -_LARGEST_EXPONENT, _LARGEST_EXPONENT))
        channels = logits.shape[3]
        return powers / self.sum_channels(powers, [range(channels)] * channels)

    def filter(self, images: tf.Tensor, taps: np.ndarray, stride: int) -> tf.Tensor:
        if _is_plane(images) and stride == 1:
            padded = self.pad_edges(images, len(taps) // 2)
            return _across_and_down(padded, lambda lines, _: _filtered(lines, taps))
        if images.shape[3] != 1 or stride == 1:
            return super().filter(images, taps, stride)
        # XNNPACK computes 16 outputs in the time of one, so it gets a 2×2 block of them.
        pair = np.stack([np.pad(taps, (0, stride)), np.pad(taps, (stride, 0))], axis=1)
        kernel = np.einsum("ya,xb->yxab", pair, pair).reshape(len(pair), len(pair), 1, 4)
        padded = self.pad_edges(images, (len(taps) - stride) // 2)
        outputs = tf.nn.conv2d(padded, kernel.astype(np.float32), 2 * stride, "VALID")
        return tf.nn.depth_to_space(outputs, 2)

    def grow(self, images: tf.Tensor, radius: int) -> tf.Tensor:
        if not _is_plane(images):
            return super().grow(images, radius)
        window = 2 * radius + 1, 1
        return _across_and_down(images, lambda lines, _: tf.nn.max_pool2d(lines, window, 1, "SAME"))

    def take_lines(self, images: tf.Tensor, lines: tf.Tensor, axis: int) -> tf.Tensor:
        if axis == 1 or not _is_plane(images):
            return super().take_lines(images, lines, axis)
        # A gather takes as long for a whole row as for one pixel.
        return _as_plane(_turned(super().take_lines(_turned(_as_rows(images)), lines, 1)))

    def resize(self, images: tf.Tensor, size: Sequence[Side]) -> tf.Tensor:
        if not (_is_plane(images) and are_known(size)):
            return super().resize(images, size)
        return _across_and_down(images, lambda lines, axis: tf.image.resize(lines, (size[axis], 1)))

    def double(self, grey: tf.Tensor, taps: np.ndarray) -> tf.Tensor:
        if not _is_plane(grey):
            return super().double(grey, taps)
        margin = len(taps) // 2

        def doubled(lines: tf.Tensor, axis: int) -> tf.Tensor:
            pairs = tf.concat([lines[:, margin:-margin], _filtered(lines[:, 1:], taps)], axis=2)
            return tf.reshape(pairs, [-1, 2 * pairs.shape[1], 1, pairs.shape[3]])

        return _across_and_down(self.pad_edges(grey, margin), doubled)

    def enlarge(self, images: tf.Tensor, factor: int) -> tf.Tensor:
        _, height, width, channels = shape_of(images)
        if are_known([height, width]):
            return super().enlarge(images, factor)
        # XNNPACK resizes only to a constant size, but convolves at any.
        places = (np.arange(factor) + 0.5) / factor - 0.5
        taps = np.maximum(1 - np.abs(places - np.arange(-1, 2)[:, None]), 0)
        kernel = np.einsum("ya,xb,ij->yxiabj", taps, taps, np.eye(channels))
        kernel = kernel.reshape(3, 3, channels, factor**2 * channels).astype(np.float32)
        outputs = tf.nn.conv2d(self.pad_edges(images, 1), kernel, 1, "VALID")
        return tf.nn.depth_to_space(outputs, factor)

    def corners(self, images: tf.Tensor, row: tf.Tensor, column: tf.Tensor) -> list[tf.Tensor]:
        if _is_plane(images) and images.shape[1] > row.shape[1]:
            # Most 2×2 blocks of a larger image are never read, so packing them does not pay.
            return Kernels.corners(self, images, row, column)
        return super().corners(images, row, column)

    def index_type(self, height: Side, width: Side) -> tf.DType:
        # Floats are several times faster. An unknown size is the network's, which is small.
        is_large = are_known([height, width]) and height * width >= _LARGEST_EXACT_FLOAT
        return tf.int32 if is_large else tf.float32

    def gather(self, images: tf.Tensor, index: tf.Tensor) -> tf.Tensor:
        pixels = tf.reshape(images, [-1, shape_of(images)[3]])
        return tf.gather(pixels, tf.squeeze(tf.cast(index, tf.int32), 3))

    def _squares(self, grey: tf.Tensor) -> tf.Tensor:
        if not _is_plane(grey):
            return super()._squares(grey)
        top, bottom = grey[:, :-1], grey[:, 1:]
        return _as_channels([top[:, :, :-1], top[:, :, 1:], bottom[:, :, :-1], bottom[:, :, 1:]])


def _is_plane(images: tf.Tensor) -> bool:
    """Whether `images` have one channel and a known size."""
    return images.shape[3] == 1 and images.shape[1:3].is_fully_defined()


def _across_and_down(plane: tf.Tensor, work: Callable[[tf.Tensor, int], tf.Tensor]) -> tf.Tensor:
    """Applies `work(lines, axis)` along the width (axis 1) and then along the height (axis 0).

    `lines` is `[B, length of that axis, 1, length of the other]`. With the other axis as its
    channels, XNNPACK works on many pixels at once, which is about ten times as fast.
    """
    across = work(_turned(_as_rows(plane)), 1)
    return _as_plane(work(_turned(across), 0))


def _filtered(lines: tf.Tensor, taps: np.ndarray) -> tf.Tensor:
    """`taps` applied along the `lines` of `_across_and_down`, where they fit wholly."""
    kernel = np.tile(taps.astype(np.float32).reshape(-1, 1, 1, 1), (1, 1, lines.shape[3], 1))
    return tf.nn.depthwise_conv2d(lines, kernel, [1, 1, 1, 1], "VALID")


def _as_rows(plane: tf.Tensor) -> tf.Tensor:
    return tf.reshape(plane, [-1, plane.shape[1], 1, plane.shape[2]])


def _as_plane(rows: tf.Tensor) -> tf.Tensor:
    return tf.reshape(rows, [-1, rows.shape[1], rows.shape[3], 1])


def _turned(lines: tf.Tensor) -> tf.Tensor:
    return tf.transpose(lines, [0, 3, 2, 1])


def _as_channels(planes: Sequence[tf.Tensor]) -> tf.Tensor:
    """`tf.concat(planes, 3)`, which would copy value by value."""
    _, height, width, _ = planes[0].shape
    stacked = tf.concat([tf.reshape(plane, [-1, 1, height, width]) for plane in planes], axis=1)
    return tf.transpose(stacked, [0, 2, 3, 1])
