"""Location-dependent convolution (Azizi, Farazi and Behnke, 2018)."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from fdtn_tf.errors import mismatch
from fdtn_tf.layers.base import serializable


@serializable
class LocationConv2D(keras.layers.Conv2D):
    """A `Conv2D` with a learned bias per output position, added before the activation.

    The bias is the sum of three maps, weighted by a constant, an x ramp and a y ramp that run
    from 0 to 1. The maps start at zero and serve all filters. They fix the input's size.
    """

    # Conv2D's own would store the kernel and the bias, and drop the maps.
    save_own_variables = keras.layers.Layer.save_own_variables
    load_own_variables = keras.layers.Layer.load_own_variables

    def build(self, input_shape: tuple[int, ...]) -> None:
        """Adds the maps. Raises `FdtnError` unless the input is `[B, H, W, C]` of a known size."""
        if self.data_format != "channels_last" or None in input_shape[1:3]:
            raise mismatch("LocationConv2D", "[B, H, W, C] with known H and W", input_shape)
        super().build(input_shape)
        height, width = self.compute_output_shape(input_shape)[1:3]
        self.maps = self.add_weight(name="maps", shape=(height, width, 3), initializer="zeros")

    def convolution_op(self, inputs: tf.Tensor, kernel: Any) -> tf.Tensor:
        """The convolution plus the bias of each position."""
        height, width, _ = self.maps.shape
        x, y = np.meshgrid(np.linspace(0, 1, width), np.linspace(0, 1, height))
        ramps = np.stack([np.ones_like(x), x, y], axis=-1).astype(np.float32)
        bias = tf.reduce_sum(self.maps * ramps, axis=-1, keepdims=True)
        return super().convolution_op(inputs, kernel) + bias
