"""A one-layer convolutional Predictive Gating Pyramid (Michalski et al., 2014; De Roos, 2016)."""

import keras
import numpy as np
import tensorflow as tf

from fdtn_tf.config import BaselineOptions
from fdtn_tf.layers.base import Tensors, serializable
from fdtn_tf.models.frame_by_frame import FrameByFrame, saturated
from fdtn_tf.ops.shapes import shape_of

_FACTORS, _MAPPINGS, _KERNEL = 36, 20, 11  # As in the FDTN authors' baseline.
_STRIDE = 2  # A quarter of the work, and filters this wide still overlap fivefold.
_INITIAL_DEVIATION = 0.03  # Of the filters: analysis and synthesis then roughly keep brightness.
# Coordinates are smooth, so all taps push them the same way. At full strength they swamp the frame.
_COORDINATE_GAIN = 0.1


@serializable
class ConvPGP(FrameByFrame[BaselineOptions]):
    """A gated autoencoder: m = sigmoid(W (U x1 * V x2)), and x3 = V' (U x2 * W' m).

    U and V also see each pixel's coordinates, which is how the model can know of walls.
    """

    options_type = BaselineOptions

    def create_layers(self) -> None:
        """The filters U, V and W, and the biases of the mapping units and the gates."""
        channels = self.frame_shape[2]
        shape = _KERNEL, _KERNEL, channels + 2, _FACTORS
        # Equal filters make the untrained model an autoencoder, which holds the last frame.
        filters = keras.initializers.RandomNormal(stddev=_INITIAL_DEVIATION)(shape)
        self.u, self.v = (self.add_weight(shape, lambda *_, **__: filters) for _ in range(2))
        self.w = self.add_weight((3, 3, _FACTORS, _MAPPINGS), "glorot_uniform")
        self.mapping_bias = self.add_weight((_MAPPINGS,), "zeros")
        self.factor_bias = self.add_weight((_FACTORS,), "ones")

    def next_frame(self, state: Tensors) -> tuple[Tensors, Tensors]:
        """Infers the mapping between the last two frames, and applies it to the newest."""
        earlier, later = self.window(state)[-2:]
        factors = self._respond(earlier, self.u) * self._respond(later, self.v)
        mappings = tf.sigmoid(tf.nn.conv2d(factors, self.w, 1, "SAME") + self.mapping_bias)
        backward = tf.transpose(self.w[::-1, ::-1], [0, 1, 3, 2])
        gates = tf.nn.conv2d(2 * mappings - 1, backward, 1, "SAME") + self.factor_bias
        synthesis = self.v[:, :, : self.frame_shape[2]]
        gated = self._respond(later, self.u) * gates
        frame = tf.nn.conv2d_transpose(gated, synthesis, shape_of(later), _STRIDE)
        frame = tf.ensure_shape(frame, later.shape)
        return {}, {"frame": saturated(frame) if self.options.saturate else frame}

    def _respond(self, frame: tf.Tensor, filters: tf.Tensor) -> tf.Tensor:
        height, width, channels = self.frame_shape
        places = np.dstack(np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height)))
        # The response to the coordinates is the same for all clips.
        faint = _COORDINATE_GAIN * places[None].astype(np.float32)
        where = tf.nn.conv2d(faint, filters[:, :, channels:], _STRIDE, "SAME")
        return tf.nn.conv2d(frame, filters[:, :, :channels], _STRIDE, "SAME") + where
