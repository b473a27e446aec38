"""Stage 3 of the local FDTN: the Refine Model, which says how to draw the coming frame."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.drawing.smooth import BLENDS
from fdtn_tf.layers.base import Block, conv
from fdtn_tf.models.local_fdtn.features import log_size
from fdtn_tf.ops import channels, images, vectors
from fdtn_tf.ops.warp import Flow, warp

_START = np.array([-1, -4, -1, -3, -1], np.float32)  # Logits of `BLENDS`, close to a plain warp.
_LOWEST = np.array([0, 0, -0.5, 0, 0], np.float32)  # A negative `soft` undoes the blur of sampling.
_FURTHEST = 5.0  # Frames ahead. Training shows none further, so the network is never told more.
_NUDGE_ALONG_MOTION = 0.3  # The share of its length by which a doubtful flow moves per unit.
_SMEAR_DECAY = 4  # Mixing two images a pixel apart in equal parts leaves 1/e of their detail.


class Refined(NamedTuple):
    """How to draw the smooth frame. Fields are per cell of the coming frame."""

    flows: tf.Tensor  # Two guesses at where each point comes from.
    blends: tf.Tensor  # The weights of `BLENDS`.
    doubt: tf.Tensor  # 0 where all guesses agree, and up to 1.
    hidden: tf.Tensor  # The last layer of the network.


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
        self, shift: tf.Tensor, guesses: tf.Tensor, evidence: tf.Tensor, time: tf.Tensor
    ) -> Refined:
        """All fields are `[B, H, W, ...]`, with vectors in pixels, `CELL` to a cell.

        Args:
            shift: How far each point of the newest frame will have moved.
            guesses: The two flows of `origins`.
            evidence: Each point's errors in the newest pair, and the Transform Model's hints.
            time: `[B, 1, 1, 1]`, frames since the newest one.
        """
        source, depths = tf.concat([shift, evidence], axis=3), [2, evidence.shape[3]]
        first_guess, second_guess = channels.split(guesses, [2, 2])
        first, first_evidence = channels.split(warp(source, first_guess / CELL), depths)
        second, second_evidence = channels.split(warp(source, second_guess / CELL), depths)
        flows, apart = tf.concat([first, second], axis=3), second - first
        disagreements = flows - guesses, apart, shift - first
        sizes = tf.stop_gradient(vectors.lengths(tf.concat([flows, *disagreements], axis=3)))
        features = [
            first_evidence,
            second_evidence,
            evidence,
            log_size(sizes),
            Flow.of(first / CELL).inside(),
            images.spread(tf.math.log(tf.clip_by_value(time, 1.0, _FURTHEST)), shift),
        ]
        hidden = self.entry(tf.concat(features, axis=3))
        hidden = hidden + self.here(self.around(hidden))

        # Spreading the two flows along their difference, or along the motion, blurs that way.
        doubt = tf.tanh(channels.sums(sizes, [range(vectors.count(flows), sizes.shape[3])]))
        directions = tf.concat([apart, _NUDGE_ALONG_MOTION * doubt * first], axis=3)
        flows += vectors.weighted_sums(directions, self.nudges(hidden))
        blends = tf.sigmoid(self.blends(hidden) + _START) * (1 - _LOWEST) + _LOWEST
        return Refined(flows, blends, doubt, hidden)


def origins(shift: tf.Tensor, front: tf.Tensor) -> tf.Tensor:
    """Two guesses at the flow on the coming frame's grid, from `shift` on the newest one's.

    The first follows the motion at each place back. That misses an object which is about to
    cover the place, so the second starts from the motion of whatever is in `front` nearby.
    """
    nearby = images.box(images.box(tf.concat([shift * front, front], axis=3), 5), 3)
    return tf.concat([warp(shift, shift / CELL), nearby[..., :2] / nearby[..., 2:]], axis=3)


def fine_detail(flows: tf.Tensor, blends: tf.Tensor) -> tf.Tensor:
    """The mean flow, and how much detail finer than the working size survives the blends."""
    first, second = channels.split(flows, [2, 2])
    share, unmoved, soft, blurred, _ = channels.split(blends)
    moving = first + share * (second - first)
    distances = vectors.lengths(tf.concat([second - first, moving], axis=3))
    mixing = tf.concat([share * (1 - share), unmoved * (1 - unmoved)], axis=3)
    smear = channels.total(mixing * distances)
    amount = tf.square((1 - tf.nn.relu(soft)) * (1 - blurred)) * tf.exp(-_SMEAR_DECAY * smear)
    return tf.concat([(1 - unmoved) * moving, amount], axis=3)
