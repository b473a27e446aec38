"""The models of the global FDTN that work on the frame itself."""

import keras
import tensorflow as tf

from fdtn_tf.layers.base import Block

_BLOCK = 4


class RefineModel(Block):
    """Three convolutions with ReLU whose result multiplies the frame `[B, H, W, C]`.

    They work on blocks of 4×4 pixels, which is several times faster than per pixel and sees
    further. The result starts as one everywhere.
    """

    def __init__(self, frame_shape: tuple[int, ...]) -> None:
        super().__init__()
        self.rows = min(_BLOCK, frame_shape[0])
        block, neighbours = (self.rows, _BLOCK), (min(3, frame_shape[0]), 3)
        self.convolutions = [
            keras.layers.Conv2D(16, block, strides=block, padding="same", activation="relu"),
            keras.layers.Conv2D(16, neighbours, padding="same", activation="relu"),
            keras.layers.Conv2D(
                self.rows * _BLOCK * frame_shape[2],
                1,
                activation="relu",
                kernel_initializer="zeros",
                bias_initializer="ones",
            ),
        ]

    def call(self, frame: tf.Tensor) -> tf.Tensor:
        height, width, channels = frame.shape[1:]
        gate = frame
        for convolution in self.convolutions:
            gate = convolution(gate)
        down, across = gate.shape[1:3]
        gate = tf.reshape(gate, [-1, across, self.rows, _BLOCK * channels])
        gate = tf.transpose(gate, [0, 2, 1, 3])
        gate = tf.reshape(gate, [-1, down * self.rows, across * _BLOCK, channels])
        return frame * gate[:, :height, :width]


class MarginModel(Block):
    """Continues a frame `[B, H, W, C]` by `margin` pixels beyond each edge.

    An object that the edge cuts off is made whole before the Fourier transform, so it neither
    biases the phase difference nor carries its cut into the predictions.
    """

    def __init__(self, margin: int) -> None:
        super().__init__()
        self.depth = 3 * margin
        self.network = keras.Sequential(
            [
                keras.layers.Conv2D(32, (3, self.depth), activation=_silu),
                keras.layers.Conv2D(32, (3, 1), activation=_silu),
                keras.layers.Conv2D(32, 1, activation=_silu),
                keras.layers.Conv2D(margin, 1, kernel_initializer="zeros"),
            ]
        )

    def call(self, frame: tf.Tensor) -> tf.Tensor:
        planes = tf.transpose(frame, [0, 3, 1, 2])
        for _ in range(2):
            left = tf.reverse(self._beyond(tf.reverse(planes[..., : self.depth], [3])), [3])
            planes = tf.concat([left, planes, self._beyond(planes[..., -self.depth :])], axis=3)
            planes = tf.transpose(planes, [0, 1, 3, 2])
        return tf.transpose(planes, [0, 2, 3, 1])

    def _beyond(self, strip: tf.Tensor) -> tf.Tensor:
        """What follows to the right of `strip` `[B, C, H, depth]`."""
        channels, height = strip.shape[1:3]
        padded = tf.pad(
            tf.reshape(strip, [-1, height, self.depth, 1]), [[0, 0], [2, 2], [0, 0], [0, 0]]
        )
        beyond = self.network(padded)
        # Scaled by the edge's own pixel, so that an empty edge stays exactly empty.
        return tf.reshape(beyond, [-1, channels, height, beyond.shape[-1]]) * strip[..., -1:]


def _silu(values: tf.Tensor) -> tf.Tensor:
    # TensorFlow's own has a custom gradient, which a SavedModel warns about when it is loaded.
    return values * tf.sigmoid(values)
