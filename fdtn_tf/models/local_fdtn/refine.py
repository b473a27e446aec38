"""Stage 3 of the local FDTN: the Refine Model, which says how to draw the coming frame."""

import numpy as np
import tensorflow as tf

from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.drawing.smooth import BLENDS
from fdtn_tf.layers.base import Block, Tensors, conv
from fdtn_tf.ops import channels, images, vectors
from fdtn_tf.ops.warp import inside, warp

_START = np.array([-1, -4, -1, -3, -1], np.float32)  # Logits of `BLENDS`, close to a plain warp.
_LOWEST = np.array([0, 0, -0.5, 0, 0], np.float32)  # A negative `soft` undoes the blur of sampling.


class LocalRefine(Block):
    """Weighs two guesses at each point's origin, the unmoved frame, and blur where it is unsure."""

    def __init__(self) -> None:
        super().__init__()
        self.entry = conv(32, 1)
        self.around = conv(32, 3)
        self.here = conv(32, 1)
        self.blends = conv(len(BLENDS), 1, last=True)
        self.nudges = conv(4, 1, last=True)

    def call(
        self, shift: tf.Tensor, guesses: tf.Tensor, traits: tf.Tensor, time: tf.Tensor
    ) -> Tensors:
        """All fields are `[B, H, W, ...]`, with vectors in pixels, `CELL` to a cell.

        Args:
            shift: How far each point of the newest frame will have moved.
            guesses: Two rough flows on the grid of the coming frame, 4 channels.
            traits: Of each point of the newest frame, its two errors, and hints.
            time: `[B, 1, 1, 1]`, frames since the newest one.
        """
        source = tf.concat([shift, traits], axis=3)
        found = [warp(source, guess / CELL) for guess in channels.split(guesses, [2, 2])]
        (first, first_traits), (second, second_traits) = (
            channels.split(part, [2, traits.shape[3]]) for part in found
        )
        flows = tf.concat([first, second], axis=3)
        apart = second - first
        sizes = vectors.lengths(tf.concat([flows, flows - guesses, apart, shift - first], axis=3))
        features = [
            first_traits,
            second_traits,
            traits,
            0.5 * tf.math.log(tf.stop_gradient(sizes) + 0.03),
            tf.stop_gradient(inside(first / CELL)),
            images.spread(tf.math.log(tf.clip_by_value(time, 1.0, 5.0)), shift),
        ]
        hidden = self.entry(tf.concat(features, axis=3))
        hidden = hidden + self.here(self.around(hidden))
        # Spreading the two flows along their difference, or along the motion, blurs that way.
        doubt = tf.tanh(channels.mix(sizes, [[0], [0], [1], [1], [1], [1]]))
        directions = tf.concat([apart, 0.3 * tf.stop_gradient(doubt) * first], axis=3)
        flows += vectors.weighted_sums(directions, self.nudges(hidden))
        blends = tf.sigmoid(self.blends(hidden) + _START) * (1 - _LOWEST) + _LOWEST
        return {"flows": flows, "blends": blends}
