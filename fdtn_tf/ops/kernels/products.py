"""What all real backends share: they multiply matrices far faster than they move small pieces."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from fdtn_tf.ops.kernels.reference import Kernels
from fdtn_tf.ops.shapes import shape_of

_MOST_TAPS_AT_ONCE = 4  # A wider filter is cheaper as one pass down and one across.


class ProductKernels(Kernels):
    """Picks, sums and filters by products with constant matrices, and gathers by flat indices."""

    def split(self, values: tf.Tensor, count: int, axis: int) -> list[tf.Tensor]:
        # No graph optimiser drops a split that only undoes a join, and each copies all values.
        if tf.is_symbolic_tensor(values) and values.op.type == "ConcatV2":
            *parts, joined_on = values.op.inputs
            lengths = {part.shape[axis] for part in parts}
            are_equal = len(lengths) == 1 and None not in lengths
            if len(parts) == count and are_equal and tf.get_static_value(joined_on) == axis:
                return parts
        return super().split(values, count, axis)

    def take_channels(self, images: tf.Tensor, indices: Sequence[int]) -> tf.Tensor:
        return self.sum_channels(images, [[index] for index in indices])

    def sum_channels(self, images: tf.Tensor, groups: Sequence[Sequence[int]]) -> tf.Tensor:
        matrix = np.zeros((images.shape[3], len(groups)), np.float32)
        for column, group in enumerate(groups):
            matrix[list(group), column] = 1
        return self.mix_channels(images, matrix)

    def neighbours(self, images: tf.Tensor) -> tf.Tensor:
        return blocks(self.pad_edges(images, 1), 3)

    def filter(self, images: tf.Tensor, taps: np.ndarray, stride: int) -> tf.Tensor:
        if (channels := images.shape[3]) is None:
            return super().filter(images, taps, stride)
        if len(taps) <= _MOST_TAPS_AT_ONCE:
            passes = [(np.outer(taps, taps), (stride, stride))]
        else:
            passes = [(taps[:, None], (stride, 1)), (taps[None], (1, stride))]
        images = self.pad_edges(images, (len(taps) - stride) // 2)
        for weights, strides in passes:
            kernel = weights[..., None, None] * np.eye(channels)
            images = tf.nn.conv2d(images, kernel.astype(np.float32), strides, "VALID")
        return images

    def lattice(
        self, images: tf.Tensor, rows: Sequence[tf.Tensor], columns: Sequence[tf.Tensor]
    ) -> list[list[tf.Tensor]]:
        batch, height, width, _ = shape_of(images)
        kind = self.index_type(height, width)
        starts = [tf.cast(row, kind) * tf.cast(width, kind) for row in rows]
        if images.shape[0] != 1:
            clips = tf.cast(tf.reshape(tf.range(batch), [-1, 1, 1, 1]) * (height * width), kind)
            starts = [start + clips for start in starts]
        offsets = [tf.cast(column, kind) for column in columns]
        return [[self.gather(images, start + offset) for offset in offsets] for start in starts]

    def gather(self, images: tf.Tensor, index: tf.Tensor) -> tf.Tensor:
        """The pixels of `images` at `index` `[B, h, w, 1]`, which counts through the batch."""
        channels = shape_of(images)[3]
        pixels = tf.gather(tf.reshape(images, [-1, channels]), tf.reshape(index, [-1]))
        return tf.reshape(pixels, [*shape_of(index)[:3], channels])


def blocks(images: tf.Tensor, side: int) -> tf.Tensor:
    """Each block of `side` × `side` pixels as the channels of one pixel, by a convolution."""
    depth = side * side * images.shape[3]
    kernel = np.eye(depth, dtype=np.float32).reshape(side, side, -1, depth)
    return tf.nn.conv2d(images, kernel, 1, "VALID")
