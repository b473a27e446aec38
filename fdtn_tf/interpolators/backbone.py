"""The encoder-decoder that all three interpolators are built on."""

from collections.abc import Sequence

import keras
import tensorflow as tf

from fdtn_tf.config import InterpolatorOptions
from fdtn_tf.layers.base import Block, conv
from fdtn_tf.ops import fourier, images, vectors

_NARROWEST = 16  # CPUs take as long for fewer channels.
_SCALES = 3


class Backbone(Block):
    """A U-Net that compares two grey frames at 1 / `stride` of their size.

    Besides the frames it sees a least-squares estimate of their motion at three scales. That has
    no weights, and spares a short training from having to discover what motion is.

    Args:
        options: The width and the stride.
        levels: `(channels, kernel)` at the published width, from the finest level to the coarsest.
        repeats: Convolutions per level, in the encoder and in the decoder.
        flows: How many flows to return.
    """

    def __init__(
        self,
        options: InterpolatorOptions,
        levels: Sequence[tuple[int, int]],
        repeats: tuple[int, int],
        flows: int,
    ) -> None:
        super().__init__()
        self.stride = options.stride

        def stack(channels: int, kernel: int, count: int) -> keras.Sequential:
            width = max(_NARROWEST, round(channels * options.width_scale))
            return keras.Sequential([conv(width, kernel) for _ in range(count)])

        self.encoder = [stack(*level, repeats[0]) for level in levels]
        self.decoder = [stack(*level, repeats[1]) for level in levels[:-1]]
        self.gains = conv(flows * _SCALES, 1, last=True)
        self.offsets = conv(2 * flows, 1, last=True)

    def call(
        self, before: tf.Tensor, after: tf.Tensor, extra: tf.Tensor | None = None
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Features `[B, h, w, F]`, and `flows` fields `[B, h, w, 2 flows]` in frame pixels."""
        size = [(side + self.stride - 1) // self.stride for side in images.shape_of(before)[1:3]]
        motions, cues = _motion_cues(before, after, size, max(1, self.stride // 2))
        inputs = [vectors.squash(motions), cues] + ([] if extra is None else [extra])
        hidden = tf.concat(inputs, axis=3)
        skips: list[tf.Tensor] = []
        for level in self.encoder:
            hidden = level(images.pool(hidden, 2, 2) if skips else hidden)
            skips.append(hidden)
        for level, skip in zip(self.decoder[::-1], skips[-2::-1], strict=True):
            hidden = images.resize(hidden, images.shape_of(skip)[1:3])
            hidden = level(tf.concat([hidden, skip], axis=3))
        flows = vectors.weighted_sums(motions, self.gains(hidden)) + 0.1 * self.offsets(hidden)
        return hidden, flows


def _motion_cues(
    before: tf.Tensor, after: tf.Tensor, size: Sequence, finest: int
) -> tuple[tf.Tensor, tf.Tensor]:
    """Lucas-Kanade motion at each scale from 1 / `finest` down, and what tells its worth."""
    mean, change = (before + after) / 2, after - before
    cues = [images.resize(part, size) for part in (2 * mean - 1, 4 * change)]
    motions = []
    for level in range(finest.bit_length() - 1 + _SCALES):
        half = [(side + 1) // 2 for side in images.shape_of(mean)[1:3]]
        if 2**level >= finest:
            padded = images.pad_edges(mean, 1)
            dy = 16 * (padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1])
            dx = 16 * (padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2])
            dt = -32 * change
            products = (dy * dy, dy * dx, dx * dx, dy * dt, dx * dt, dt * dt)
            sums = tf.concat([images.resize(part, half) for part in products], axis=3)
            moments, target, power = tf.split(images.blur(sums, 5), [3, 2, 1], axis=3)
            motions.append(images.resize(fourier.solve(moments, target, 0.01), size) * 2.0**level)
            powers = tf.concat([images.combine(moments, [[1], [0], [1]]), power], axis=3)
            cues.append(images.resize(0.3 * tf.math.log(powers + 1e-3), size))
        mean, change = (images.resize(images.blur(part, 3), half) for part in (mean, change))
    return tf.concat(motions, axis=3), tf.concat(cues, axis=3)
