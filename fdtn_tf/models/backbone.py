"""The encoder-decoder that all three interpolators are built on."""

from collections.abc import Sequence

import keras
import tensorflow as tf

from fdtn_tf.config import ScaleOptions
from fdtn_tf.layers.base import Block, conv
from fdtn_tf.ops import images, vectors
from fdtn_tf.ops.motion_cues import SCALES, motion_cues
from fdtn_tf.ops.shapes import shape_of

_NARROWEST = 16  # CPUs take as long for fewer channels.
# A flow is a mix of measured motions plus a free offset. This gain lets the mix be learned first.
OFFSET_GAIN = 0.1


def scaled(options: ScaleOptions, channels: int) -> int:
    """The width of a layer that has `channels` at full size."""
    return max(_NARROWEST, round(channels * options.width_scale))


class Backbone(Block):
    """A U-Net that compares two grey frames, with their `motion_cues`, at 1 / `stride` of the size.

    Args:
        options: The width and the stride.
        levels: `(channels, kernel)` at the published width, from the finest level to the coarsest.
        repeats: Convolutions per level, in the encoder and in the decoder.
        flows: How many flows to return.
    """

    def __init__(
        self,
        options: ScaleOptions,
        levels: Sequence[tuple[int, int]],
        repeats: tuple[int, int],
        flows: int,
    ) -> None:
        super().__init__()
        self.stride = options.stride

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
        motions, cues = motion_cues(before, after, self.stride)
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
