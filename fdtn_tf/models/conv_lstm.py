"""A convolutional LSTM whose state is explicit (Shi et al., 2015)."""

import keras
import tensorflow as tf

from fdtn_tf.layers.base import Block
from fdtn_tf.ops.images import zeros_like

_FORGET_BIAS = 1  # An untrained cell keeps most of its content, as with Keras's `unit_forget_bias`.


class ConvLSTM(Block):
    """One step. Keras's layer takes time as a fifth axis and hides its state from an export."""

    def __init__(self, filters: int) -> None:
        super().__init__()
        self.filters = filters
        self.gates = keras.layers.Conv2D(4 * filters, 3, padding="same")

    def call(
        self, inputs: tf.Tensor, memory: tf.Tensor | None = None
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The output `[B, H, W, filters]`, and as the next `memory` the output beside the cell."""
        memory = zeros_like(inputs, 2 * self.filters) if memory is None else memory
        hidden, cell = tf.split(memory, 2, axis=3)
        gates = self.gates(tf.concat([inputs, hidden], axis=3))
        enter, keep, show, content = tf.split(gates, 4, axis=3)
        cell = tf.sigmoid(keep + _FORGET_BIAS) * cell + tf.sigmoid(enter) * tf.tanh(content)
        hidden = tf.sigmoid(show) * tf.tanh(cell)
        return hidden, tf.concat([hidden, cell], axis=3)
