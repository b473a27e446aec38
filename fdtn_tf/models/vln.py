"""Video Ladder Network with residual blocks (Cricri et al., 2016)."""

import keras
import tensorflow as tf

from fdtn_tf.config import BaselineOptions
from fdtn_tf.layers.base import Block, Tensors, conv, serializable
from fdtn_tf.models.conv_lstm import ConvLSTM
from fdtn_tf.models.frame_by_frame import FrameByFrame, saturated
from fdtn_tf.ops import images

_CHANNELS = 28, 58, 90  # From the finest level to the coarsest, as in the paper.


class Residual(Block):
    """Adds to its input a dilated 3×3 convolution with ReLU and a linear one of `kernel`."""

    def __init__(self, channels: int, dilation: int, kernel: int) -> None:
        super().__init__()
        self.inner = conv(channels, 3, dilation_rate=dilation)
        self.outer = conv(channels, kernel, last=True)

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        """`[B, H, W, channels]` to the same shape. Untrained, it changes nothing."""
        return inputs + self.outer(self.inner(inputs))


@serializable
class VideoLadderNetwork(FrameByFrame[BaselineOptions]):
    """Three levels, each joined from encoder to decoder by a ConvLSTM and by a plain shortcut.

    The state also holds each level's `memory` of all frames but the newest.
    """

    options_type = BaselineOptions

    def create_layers(self) -> None:
        """Each level's encoder, ConvLSTM and decoder, and a head for blocks of 2×2 pixels."""
        self.encoder = [
            keras.Sequential([conv(channels, 3, strides=2), Residual(channels, 2, kernel=3)])
            for channels in _CHANNELS
        ]
        self.recurrent = [ConvLSTM(channels) for channels in _CHANNELS]
        self.decoder = [
            keras.Sequential([conv(channels, 1), Residual(channels, 1, kernel=1)])
            for channels in _CHANNELS
        ]
        self.pixels = conv(4 * self.frame_shape[2], 3, last=True)

    def observe(self, state: Tensors, frame: tf.Tensor) -> Tensors:
        """Adds the frame to the window, and runs the ConvLSTMs over the frames before it."""
        # The memory starts afresh, so that it reaches back exactly `context` frames.
        state = super().observe(state, frame)
        memory: Tensors = {}
        for earlier in self.window(state)[:-1]:
            memory, _ = self._climb(earlier, memory)
        return state | memory

    def next_frame(self, state: Tensors) -> tuple[Tensors, Tensors]:
        """Encodes the newest frame, and decodes from the coarsest level to the finest."""
        memory, rungs = self._climb(state["frame0"], state)
        hidden = self.decoder[-1](rungs[-1])
        for level, rung in zip(self.decoder[-2::-1], rungs[-2::-1], strict=True):
            hidden = level(tf.concat([images.resize(hidden, rung.shape[1:3]), rung], axis=3))
        height, width, _ = self.frame_shape
        frame = tf.nn.depth_to_space(self.pixels(hidden), 2)[:, :height, :width]
        return memory, {"frame": saturated(frame) if self.options.saturate else frame}

    def _climb(self, hidden: tf.Tensor, state: Tensors) -> tuple[Tensors, list[tf.Tensor]]:
        """The new memory, and each level's two lateral connections side by side."""
        memory, rungs = {}, []
        for level, (encode, recur) in enumerate(zip(self.encoder, self.recurrent, strict=True)):
            hidden, name = encode(hidden), f"memory{level}"
            recalled, memory[name] = recur(hidden, state.get(name))
            rungs.append(tf.concat([recalled, hidden], axis=3))
        return memory, rungs
