"""Kernels for TensorFlow itself, which trains and serves."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from fdtn_tf.ops.kernels.products import ProductKernels
from fdtn_tf.ops.shapes import Side, are_known, shape_of

_LONGEST_ROW = 512  # Values per row up to which a full matrix beats a sliding window.


class TensorFlowKernels(ProductKernels):
    """At the size of training crops, filters and resizes with one matrix per axis."""

    def mix_channels(self, images: tf.Tensor, matrix: np.ndarray) -> tf.Tensor:
        product = tf.reshape(images, [-1, matrix.shape[0]]) @ matrix
        return tf.reshape(product, [*shape_of(images)[:3], matrix.shape[1]])

    def convolve_blocks(self, images: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
        # As one product with a block per row. The convolution's gradient is slow on few channels.
        _, height, width, channels = images.shape
        rows, columns, _, filters = kernel.shape
        if height % rows or width % columns:
            return super().convolve_blocks(images, kernel, bias)
        down, across = height // rows, width // columns
        blocks = tf.transpose(
            tf.reshape(images, [-1, rows, across, columns * channels]), [0, 2, 1, 3]
        )
        matrix = tf.reshape(kernel, [-1, filters])
        product = tf.reshape(blocks, [-1, matrix.shape[0]]) @ matrix
        return tf.reshape(tf.nn.relu(tf.nn.bias_add(product, bias)), [-1, down, across, filters])

    def negate_rows(self, planes: tf.Tensor) -> tf.Tensor:
        # The gradient of a gather is a slow scatter.
        return tf.roll(tf.reverse(planes, [2]), 1, axis=2)

    def filter(self, images: tf.Tensor, taps: np.ndarray, stride: int) -> tf.Tensor:
        size = shape_of(images)[1:3]
        if not _suits_matrices(images, size):
            return super().filter(images, taps, stride)
        return _by_matrices(images, *(_filter_matrix(side, taps, stride) for side in size))

    def resize(self, images: tf.Tensor, size: Sequence[Side]) -> tf.Tensor:
        if not _suits_matrices(images, size):
            return super().resize(images, size)
        return _by_matrices(images, *map(_resize_matrix, images.shape[1:3], size))

    def corners(self, images: tf.Tensor, row: tf.Tensor, column: tf.Tensor) -> list[tf.Tensor]:
        if images.shape[3] != 1:
            return super().corners(images, row, column)
        # A gather costs the same for one number as for two, and complex numbers pack two fastest.
        padded = self.pad_edges(images, 1)
        pairs = tf.complex(padded[:, :, :-1], padded[:, :, 1:])
        [[top], [bottom]] = self.lattice(pairs, [row, row + 1], [column])
        return [tf.math.real(top), tf.math.imag(top), tf.math.real(bottom), tf.math.imag(bottom)]

    def gather(self, images: tf.Tensor, index: tf.Tensor) -> tf.Tensor:
        # With the maximum, a flow of NaN gives an image of NaN and not a bad index.
        return tf.gather_nd(tf.reshape(images, [-1, shape_of(images)[3]]), tf.maximum(index, 0))


def _suits_matrices(images: tf.Tensor, size: Sequence[Side]) -> bool:
    _, height, width, channels = shape_of(images)
    if not are_known([height, width, channels, *size]):
        return False
    return max(height, width, *size) * channels <= _LONGEST_ROW


def _filter_matrix(side: int, taps: np.ndarray, stride: int) -> np.ndarray:
    margin = (len(taps) - stride) // 2
    padded = np.pad(np.eye(side), [(margin, margin), (0, 0)], "edge")
    return np.lib.stride_tricks.sliding_window_view(padded, len(taps), 0)[::stride] @ taps


def _resize_matrix(old: int, new: int) -> np.ndarray:
    places = ((np.arange(new) + 0.5) * old / new - 0.5).clip(0, old - 1)
    return np.maximum(1 - np.abs(places[:, None] - np.arange(old)), 0)


def _by_matrices(images: tf.Tensor, down: np.ndarray, across: np.ndarray) -> tf.Tensor:
    """Applies a `[new, old]` matrix along each axis."""
    _, height, width, channels = images.shape
    across = np.kron(across.T, np.eye(channels)).astype(np.float32)
    rows = tf.reshape(images, [-1, width * channels]) @ across
    result = tf.matmul(down.astype(np.float32), tf.reshape(rows, [-1, height, across.shape[1]]))
    return tf.reshape(result, [-1, len(down), across.shape[1] // channels, channels])
