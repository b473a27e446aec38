"""The encoder-decoder that all three interpolators are built on."""

import functools
from collections.abc import Callable, Sequence

import keras
import tensorflow as tf

from fdtn_tf.config import ScaleOptions
from fdtn_tf.layers.base import Block, conv
from fdtn_tf.ops import images, vectors
from fdtn_tf.ops.motion_cues import SCALES, motion_cues
from fdtn_tf.ops.shapes import shape_of

CueMaker = Callable[[tf.Tensor, tf.Tensor], tuple[tf.Tensor, tf.Tensor]]

_NARROWEST = 16  # CPUs take as long for fewer channels.
# A flow is a mix of measured motions plus a free offset. This gain lets the mix be learned first.
OFFSET_GAIN = 0.1
# These bring the last change and the fine detail, both faint, to the range of the frame itself.
_DIFFERENCE_GAIN, _DETAIL_GAIN = 4, 8


def scaled(options: ScaleOptions, channels: int) -> int:
    """The width of a layer that has `channels` at full size."""
    return max(_NARROWEST, round(channels * options.width_scale))


def amplified(earlier: tf.Tensor, newest: tf.Tensor) -> list[tf.Tensor]:
    """The newest frame, its change and its fine detail, all centred on zero and of like size."""
    difference, detail = newest - earlier, newest - images.blur(newest, 5)
    return [newest - 0.5, _DIFFERENCE_GAIN * difference, _DETAIL_GAIN * detail]


class LearnedCues(Block):
    """Convolutions of two grey frames, which stand in for `motion_cues` and have to be trained."""

    def __init__(self, options: ScaleOptions) -> None:
        super().__init__()
        self.stride = options.stride
        width = scaled(options, 1024)
        self.fine = conv(width, 5, strides=max(1, self.stride // 2))
        self.coarse = conv(width, 3)
        self.motions = keras.layers.Conv2D(2 * SCALES, 1)

    def call(self, before: tf.Tensor, after: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """`SCALES` fields that are to become motions, and features, at 1 / `stride` of the size."""
        size = [(side + self.stride - 1) // self.stride for side in shape_of(before)[1:3]]
        hidden = self.fine(tf.concat(amplified(before, after), axis=3))
        features = self.coarse(images.resize(hidden, size))
        # Bounded, as measured cues are. Unbounded ones let the GAN's loss run away.
        features *= tf.math.rsqrt(1 + tf.reduce_mean(tf.square(features), axis=3, keepdims=True))
        return self.motions(features), features


def cue_maker(options: ScaleOptions, learned: bool) -> CueMaker:
    """`LearnedCues`, or else `motion_cues`, which has no weights."""
    if learned:
        return LearnedCues(options)
    return functools.partial(motion_cues, stride=options.stride)


class Backbone(Block):
    """A U-Net that compares two grey frames, with their `motion_cues`, at 1 / `stride` of the size.

    Args:
        options: The width and the stride.
        levels: `(channels, kernel)` at the published width, from the finest level to the coarsest.
        repeats: Convolutions per level, in the encoder and in the decoder.
        flows: How many flows to return.
        learns_cues: Whether `LearnedCues` take the place of `motion_cues`.
    """

    def __init__(
        self,
        options: ScaleOptions,
        levels: Sequence[tuple[int, int]],
        repeats: tuple[int, int],
        flows: int,
        learns_cues: bool = False,
    ) -> None:
        super().__init__()
        self.cues = cue_maker(options, learns_cues)

        def stack(channels: int, kernel: int, count: int) -> keras.Sequential:
            return keras.Sequential([conv(scaled(options, channels), kernel) for _ in range(count)])

        self.encoder = [stack(*level, repeats[0]) for level in levels]
        self.decoder = [stack(*level, repeats[1]) for level in levels[:-1]]
        self.gains = conv(flows * SCALES, 1, last=True)
        self.offsets = conv(2 * flows, 1, last=True)

    def call(
        self, before: tf.Tensor, after: tf.Tensor, extra: tf.Tensor | None = None
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Features `[B, h, w, F]`, and `flows` fields `[B, h, w, 2 flows]` in frame pixels."""
        motions, cues = self.cues(before, after)
        inputs = [vectors.squash(motions), cues] + ([] if extra is None else [extra])
        hidden = tf.concat(inputs, axis=3)
        skips: list[tf.Tensor] = []
        for level in self.encoder:
            hidden = level(images.pool(hidden, 2, 2) if skips else hidden)
            skips.append(hidden)
        for level, skip in zip(self.decoder[::-1], skips[-2::-1], strict=True):
            hidden = images.resize(hidden, shape_of(skip)[1:3])
            hidden = level(tf.concat([hidden, skip], axis=3))
        mixes = vectors.weighted_sums(motions, self.gains(hidden))
        return hidden, mixes + OFFSET_GAIN * self.offsets(hidden)
