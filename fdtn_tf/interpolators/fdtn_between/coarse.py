"""The pass of all coarse levels, which finds out where things have gone."""

import numpy as np
import tensorflow as tf

from fdtn_tf.drawing.between.passes import CANDIDATES, COARSE_CELL, NOTES
from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.interpolators.fdtn_between import leaps
from fdtn_tf.interpolators.fdtn_between.fit import JointFit
from fdtn_tf.interpolators.fdtn_between.parts import Judge, inside_both, moments_of
from fdtn_tf.layers.base import Block, Tensors, conv
from fdtn_tf.models.local_fdtn.dominant import dominant_motion
from fdtn_tf.models.local_fdtn.features import log_error
from fdtn_tf.models.local_fdtn.motion import among_neighbours, phase_steps
from fdtn_tf.ops import channels, images, vectors

_IN_PIXELS = COARSE_CELL / CELL  # The length of the canvas's unit of flow.
_REACH = 2  # A cell offers its flow to the four that are this many cells away.
# An untrained pass keeps a cell's own flow, unless another one matches clearly better.
_RELUCTANCE = np.array([0] + [4] * (CANDIDATES - 1) + [8] * len(leaps.LEAPS), np.float32)
_DECISIVENESS = 12.0


class CoarsePass(Block):
    """Improves each cell's flow by its phase differences, or takes another one that fits better."""

    def __init__(self) -> None:
        super().__init__()
        self.judge = Judge()
        self.fit = JointFit()
        self.pick = conv(len(_RELUCTANCE), 1, last=True)
        self.faith = conv(len(_RELUCTANCE), 1, last=True)
        self.choice = conv(9, 1, last=True)
        self.notes = conv(NOTES, 1)

    def call(
        self, early: tf.Tensor, late: tf.Tensor, flows: tf.Tensor, notes: tf.Tensor
    ) -> Tensors:
        """See `passes.Pass`. It gives `candidates`, `finalists` and `notes`, on the same grid."""
        own, others = channels.split(_IN_PIXELS * flows, [2, 2 * (CANDIDATES - 1)])
        early, late = tf.stop_gradient(early), tf.stop_gradient(late)
        own_pair = channels.take(early, [0]), channels.take(late, [0])
        inside = inside_both(own / COARSE_CELL)
        moments = moments_of(*own_pair, COARSE_CELL)
        _, features = phase_steps(own, inside * moments)

        misses = _log_miss(images.box(tf.abs(late - early), 2 * COARSE_CELL, COARSE_CELL))
        after_leap, at_ends = map(_log_miss, leaps.misses(*own_pair, COARSE_CELL))
        leads = [channels.take(misses, [0] * CANDIDATES) - misses, at_ends - after_leap]
        lead = tf.concat(leads, axis=3)
        apart = vectors.lengths(tf.stop_gradient(others - channels.tile(own, CANDIDATES - 1)))
        hidden = self.judge([features, inside, misses, 3 * lead, vectors.squash(apart), notes])

        faith = inside * _DECISIVENESS * (1 + self.faith(hidden))
        shares = channels.softmax(self.pick(hidden) - _RELUCTANCE + faith * lead)
        of_flows, of_leaps = channels.split(shares, [CANDIDATES, len(leaps.LEAPS)])
        fitted = self.fit(own, inside * moments, hidden)
        flow = vectors.weighted_sums(tf.concat([fitted, others], axis=3), of_flows)
        flow += channels.total(of_leaps) * own + channels.mix(of_leaps, leaps.LEAPS)
        flow = among_neighbours(flow, self.choice(hidden))

        common = images.spread(tf.stop_gradient(dominant_motion(flow, moments)), flow)
        return {
            "candidates": tf.concat([_with_distant(flow), common], axis=3) / _IN_PIXELS,
            "finalists": tf.concat([flow, common], axis=3) / _IN_PIXELS,
            "notes": self.notes(hidden),
        }


def _log_miss(misses: tf.Tensor) -> tf.Tensor:
    return log_error(2 * misses)  # Coarse levels have less noise than whole frames.


def _with_distant(flow: tf.Tensor) -> tf.Tensor:
    """Each cell's flow, and then those of the four cells that are `_REACH` cells away."""
    side = 2 * _REACH + 1
    places = [(_REACH, _REACH), (0, _REACH), (-1, _REACH), (_REACH, 0), (_REACH, -1)]
    kernel = np.zeros((side, side, 2, 2 * len(places)), np.float32)
    for number, place in enumerate(places):
        kernel[place][:, 2 * number : 2 * number + 2] = np.eye(2)
    return tf.nn.conv2d(images.pad_edges(flow, _REACH), kernel, 1, "VALID")
