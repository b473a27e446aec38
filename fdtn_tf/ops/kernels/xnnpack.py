"""Kernels for XNNPACK, LiteRT's CPU backend, which is slow on few channels."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from fdtn_tf.ops.kernels.tflite import TfliteKernels
from fdtn_tf.ops.shapes import Side, are_known, shape_of

_LARGEST_EXACT_FLOAT = 2**24
_LARGEST_EXPONENT = 80.0  # Sums of such powers still fit float32.


class XnnpackKernels(TfliteKernels):
    """Turns what XNNPACK lacks or runs slowly into convolutions."""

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
        if images.shape[3] != 1 or stride == 1:
            return super().filter(images, taps, stride)
        # XNNPACK computes 16 outputs in the time of one, so it gets a 2×2 block of them.
        pair = np.stack([np.pad(taps, (0, stride)), np.pad(taps, (stride, 0))], axis=1)
        kernel = np.einsum("ya,xb->yxab", pair, pair).reshape(len(pair), len(pair), 1, 4)
        padded = self.pad_edges(images, (len(taps) - stride) // 2)
        outputs = tf.nn.conv2d(padded, kernel.astype(np.float32), 2 * stride, "VALID")
        return tf.nn.depth_to_space(outputs, 2)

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

    def index_type(self, height: Side, width: Side) -> tf.DType:
        # Floats are several times faster. An unknown size is the network's, which is small.
        is_large = are_known([height, width]) and height * width >= _LARGEST_EXACT_FLOAT
        return tf.int32 if is_large else tf.float32

    def gather(self, images: tf.Tensor, index: tf.Tensor) -> tf.Tensor:
        pixels = tf.reshape(images, [-1, shape_of(images)[3]])
        return tf.gather(pixels, tf.squeeze(tf.cast(index, tf.int32), 3))
