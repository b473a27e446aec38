"""What layers and models are built with."""

from typing import Any

import keras
import tensorflow as tf

Tensors = dict[str, tf.Tensor]

serializable = keras.saving.register_keras_serializable(package="fdtn_tf")


class Block(keras.layers.Layer):
    """A layer made of other layers, which build themselves in its first call."""

    def build(self, *_: Any) -> None:
        pass


def conv(filters: int, kernel: int, last: bool = False, **kwargs: Any) -> keras.layers.Conv2D:
    """A convolution with ReLU, or as the `last` of a network a linear one that starts at zero."""
    return keras.layers.Conv2D(
        filters,
        kernel,
        padding="same",
        activation=None if last else "relu",
        kernel_initializer="zeros" if last else "he_uniform",
        **kwargs,
    )


def silu(values: tf.Tensor) -> tf.Tensor:
    """x · sigmoid(x). TensorFlow's own has a custom gradient, which a SavedModel warns about."""
    return values * tf.sigmoid(values)
