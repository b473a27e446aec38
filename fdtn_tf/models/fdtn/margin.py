"""The Margin Model of the global FDTN, which is this project's addition."""

import keras
import tensorflow as tf

from fdtn_tf.layers.base import Block, silu

_DEPTH_PER_MARGIN = 3  # It looks this many times as far into the frame as it continues it.


class MarginModel(Block):
    """Continues a frame `[B, H, W, C]` by `margin` pixels beyond each edge.

    An object that the edge cuts off is made whole before the Fourier transform, so it neither
    biases the phase difference nor carries its cut into the predictions.
    """

    def __init__(self, margin: int) -> None:
        super().__init__()
        self.depth = _DEPTH_PER_MARGIN * margin
        self.network = keras.Sequential(
            [
                keras.layers.Conv2D(32, (3, self.depth), activation=silu),
                keras.layers.Conv2D(32, (3, 1), activation=silu),
                keras.layers.Conv2D(32, 1, activation=silu),
                keras.layers.Conv2D(margin, 1, kernel_initializer="zeros"),
            ]
        )

    def call(self, frame: tf.Tensor) -> tf.Tensor:
        """The frame with its margin, `[B, H + 2 margin, W + 2 margin, C]`."""
        planes = tf.transpose(frame, [0, 3, 1, 2])
        # One network serves all four edges: each is mirrored or turned to face right.
        for _ in ("left and right", "top and bottom"):
            left = tf.reverse(self._beyond(tf.reverse(planes[..., : self.depth], [3])), [3])
            right = self._beyond(planes[..., -self.depth :])
            planes = tf.concat([left, planes, right], axis=3)
            planes = tf.transpose(planes, [0, 1, 3, 2])
        return tf.transpose(planes, [0, 2, 3, 1])

    def _beyond(self, strip: tf.Tensor) -> tf.Tensor:
        """What follows to the right of `strip` `[B, C, H, depth]`."""
        channels, height = strip.shape[1:3]
        images = tf.reshape(strip, [-1, height, self.depth, 1])
        # Each of the two convolutions that are three rows high uses up one row at either end.
        beyond = self.network(tf.pad(images, [[0, 0], [2, 2], [0, 0], [0, 0]]))
        # Scaled by the edge's own pixel, so that an empty edge stays exactly empty.
        return tf.reshape(beyond, [-1, channels, height, beyond.shape[-1]]) * strip[..., -1:]
