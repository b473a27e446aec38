"""The generators of Dual Motion GAN (Liang et al., 2017). Its critics are in `training`."""

import itertools

import keras
import numpy as np
import tensorflow as tf

from fdtn_tf.config import DualMotionOptions, ScaleOptions
from fdtn_tf.layers.base import Block, Tensors, conv, serializable
from fdtn_tf.models.backbone import OFFSET_GAIN, Backbone, amplified, cue_maker, scaled
from fdtn_tf.models.base import SEED
from fdtn_tf.models.conv_lstm import ConvLSTM
from fdtn_tf.models.frame_by_frame import FrameByFrame
from fdtn_tf.ops import images, vectors
from fdtn_tf.ops.motion_cues import SCALES
from fdtn_tf.ops.shapes import shape_of
from fdtn_tf.ops.warp import warp

_PAINT = 4  # Channels that the frame generator brings up to the size of the frame.
_LARGEST_LOG_DEVIATION = 3  # Of the latent code. The bound keeps the KL term finite.
_CHANGE_GAIN = 0.1  # The next frame differs little from the newest, so the generator starts gently.


class Generator(Block):
    """From the latent code up to the size of `skip`, which it joins."""

    def __init__(self, options: ScaleOptions) -> None:
        super().__init__()
        self.coarse = conv(scaled(options, 1024), 3)
        self.fine = conv(scaled(options, 512), 3)

    def call(self, code: tf.Tensor, skip: tf.Tensor) -> tf.Tensor:
        """Features with the height and width of `skip`."""
        hidden = images.resize(self.coarse(code), shape_of(skip)[1:3])
        return self.fine(tf.concat([hidden, skip], axis=3))


@serializable
class DualMotionGAN(FrameByFrame[DualMotionOptions]):
    """One variational motion encoder feeds a frame generator and a flow generator.

    Each checks the other: the generated `flow` warps the newest frame into `warped`, and a flow
    estimator turns the `generated` frame into `estimated_flow`. `frame` fuses the two frames.
    Frames may have any size. A model made for one channel sees their luma.

    With the option `motion_cues`, the encoder and the estimator are given Lucas-Kanade motion.
    Without it, each has convolutions of the frames in that place, and must learn what motion is.
    """

    options_type = DualMotionOptions
    any_size = True

    def create_layers(self) -> None:
        """The encoder, both generators with their heads, the flow estimator and the fusion."""
        options, channels = self.options, self.frame_shape[2]
        learns_cues = not options.motion_cues
        self.cues = cue_maker(options, learns_cues)
        self.near = conv(scaled(options, 256), 3)
        self.down = conv(scaled(options, 512), 3, strides=2)
        self.recurrent = ConvLSTM(scaled(options, 1024))
        self.latent = keras.layers.Conv2D(2 * scaled(options, 512), 1)
        self.frame_generator, self.flow_generator = Generator(options), Generator(options)
        self.paint = conv(_PAINT, 1)
        self.pixels = keras.Sequential([conv(scaled(options, 64), 3), conv(channels, 1, last=True)])
        self.gains, self.offset = conv(SCALES, 1, last=True), conv(2, 1, last=True)
        levels = [(128, 3), (256, 3), (512, 3)]
        self.estimator = Backbone(options, levels, (1, 1), flows=1, learns_cues=learns_cues)
        self.fusion = conv(1, 1, last=True)

    def next_frame(self, state: Tensors) -> tuple[Tensors, Tensors]:
        """The outputs that the class names, and the latent code's KL `divergence`."""
        frames = self.window(state)
        newest, size = frames[-1], shape_of(frames[-1])[1:3]
        greys, memory = [images.grey(frame) for frame in frames], None
        for pair in itertools.pairwise(greys):
            motions, cues = self.cues(*map(tf.stop_gradient, pair))
            skip = self.near(tf.concat([vectors.squash(motions), cues], axis=3))
            hidden, memory = self.recurrent(self.down(skip), memory)
        code, divergence = self._sample(hidden, state.get(SEED))

        for_frame, for_flow = self.frame_generator(code, skip), self.flow_generator(code, skip)
        generated = newest + self._change(images.resize(self.paint(for_frame), size), *frames[-2:])
        flow = vectors.weighted_sums(motions, self.gains(for_flow))
        flow = images.resize(flow + OFFSET_GAIN * self.offset(for_flow), size)
        warped = warp(newest, flow)
        _, estimated = self.estimator(greys[-1], images.grey(generated))
        share = tf.sigmoid(self.fusion(tf.concat([for_frame, for_flow], axis=3)))
        return {}, {
            "frame": warped + images.resize(share, size) * (generated - warped),
            "generated": generated,
            "warped": warped,
            "flow": flow,
            "estimated_flow": images.resize(estimated, size),
            "divergence": divergence,
        }

    def _sample(self, hidden: tf.Tensor, seed: tf.Tensor | None) -> tuple[tf.Tensor, tf.Tensor]:
        """The latent code, and its KL divergence from a unit Gaussian."""
        code, spread = tf.split(self.latent(hidden), 2, axis=3)
        log_deviation = _LARGEST_LOG_DEVIATION * tf.tanh(spread - 1)  # It starts with little noise.
        divergence = (tf.square(code) + tf.exp(2 * log_deviation) - 1) / 2 - log_deviation
        if seed is not None:
            code += tf.exp(log_deviation) * tf.random.stateless_normal(tf.shape(code), seed)
        return code, divergence

    def _change(self, paint: tf.Tensor, earlier: tf.Tensor, newest: tf.Tensor) -> tf.Tensor:
        """What the frame generator adds to the newest frame."""
        seen = amplified(earlier, newest)
        if self.frame_shape[2] == 1:
            seen = [images.grey(part) for part in seen]
        else:
            seen = [part * np.ones(3, np.float32) for part in seen]  # Grey becomes colour.
        change = _CHANGE_GAIN * self.pixels(tf.concat([paint, *seen], axis=3))
        return change[..., : shape_of(newest)[3]]
