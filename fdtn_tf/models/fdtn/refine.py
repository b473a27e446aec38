"""The Refine Model of the global FDTN, which restores detail that the rotations have blurred."""

import keras
import tensorflow as tf

from fdtn_tf.layers.base import Block
from fdtn_tf.ops import images

_BLOCK = 4  # Pixels per side.
_FILTERS = 16  # CPUs take as long for fewer.


class RefineModel(Block):
    """Three convolutions with ReLU whose result multiplies the frame `[B, H, W, C]`.

    They work on blocks of 4×4 pixels, which is several times faster than per pixel and sees
    further: the first reads each block, the second joins it with its neighbours, and the third
    gives a factor for each of its pixels. The factors start at one.
    """

    def __init__(self, frame_shape: tuple[int, ...]) -> None:
        super().__init__()
        height, _, channels = frame_shape
        self.rows = min(_BLOCK, height)  # A Morse frame is one row.
        block, neighbours = (self.rows, _BLOCK), (min(3, height), 3)
        self.convolutions = [
            keras.layers.Conv2D(_FILTERS, block, block, padding="same", activation="relu"),
            keras.layers.Conv2D(_FILTERS, neighbours, padding="same", activation="relu"),
            keras.layers.Conv2D(
                self.rows * _BLOCK * channels,
                1,
                activation="relu",
                kernel_initializer="zeros",
                bias_initializer="ones",
            ),
        ]

    def build(self, input_shape: tuple[int, ...]) -> None:
        """Creates the weights, since `call` uses two of the layers for their weights alone."""
        for convolution in self.convolutions:
            convolution.build(input_shape)
            input_shape = convolution.compute_output_shape(input_shape)

    def call(self, frame: tf.Tensor) -> tf.Tensor:
        """The refined frame, in the same shape."""
        read, join, write = self.convolutions
        hidden = join(images.convolve_blocks(frame, read.kernel, read.bias))
        factors = self._to_pixels(images.convolve_blocks(hidden, write.kernel, write.bias))
        if factors.shape[1:] != frame.shape[1:]:  # The last blocks reach beyond the frame.
            factors = factors[:, : frame.shape[1], : frame.shape[2]]
        return frame * factors

    def _to_pixels(self, blocks: tf.Tensor) -> tf.Tensor:
        """Lays out each block's channels as its pixels, row by row."""
        _, down, across, depth = blocks.shape
        rows = tf.reshape(blocks, [-1, across, self.rows, depth // self.rows])
        shape = -1, down * self.rows, across * _BLOCK, depth // (self.rows * _BLOCK)
        return tf.reshape(tf.transpose(rows, [0, 2, 1, 3]), shape)
