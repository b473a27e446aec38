"""The last pass, which makes the flow exact and decides how the two frames are blended."""

import numpy as np
import tensorflow as tf

from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.interpolators.fdtn_between.fit import JointFit
from fdtn_tf.interpolators.fdtn_between.parts import Judge, inside_both, moments_of
from fdtn_tf.layers.base import Block, Tensors, conv
from fdtn_tf.models.local_fdtn.cuts import is_cut
from fdtn_tf.models.local_fdtn.dominant import DominantChoice
from fdtn_tf.models.local_fdtn.motion import phase_steps
from fdtn_tf.ops import channels, images, vectors

_QUARTERS, _NEIGHBOURS = 4, 9  # Of a cell.
_MOST_TRUST = 4.0  # As a logit. The bound leaves some weight to a frame that alone has a pixel.
# A flow that leads out of the frames leaves nothing unexplained, and would pass the test for cuts.
_LEAST_OVERLAP = 0.5
# Large frames are seen in finer detail here than in prediction, so fast motion leaves more of it.
_UNRELATED_DETAIL = 0.68
_LARGEST_LOGIT = 30.0


class FinePass(Block):
    """Takes a last step, halves the cells, and judges which frame shows each of them."""

    def __init__(self) -> None:
        super().__init__()
        self.dominant = DominantChoice()
        self.look = conv(16, 2 * CELL, strides=CELL)
        self.judge = Judge()
        self.fit = JointFit()
        self.choice = conv(_QUARTERS * _NEIGHBOURS, 1, last=True)
        self.trust = conv(_QUARTERS, 1, last=True)

    def call(
        self, early: tf.Tensor, late: tf.Tensor, flows: tf.Tensor, notes: tf.Tensor
    ) -> Tensors:
        """See `passes.Pass`. It gives the `flow`, `trust` and `related` of a `Passage`."""
        early, common_early = channels.split(tf.stop_gradient(early))
        late, common_late = channels.split(tf.stop_gradient(late))
        flow, common = channels.split(flows, [2, 2])
        moments, others = moments_of(early, late, CELL), moments_of(common_early, common_late, CELL)
        share = self.dominant(moments, others, common - flow)
        flow, moments = flow + share * (common - flow), moments + share * (others - moments)

        inside, change = inside_both(flow / CELL), late - early
        moments *= inside
        _, features = phase_steps(flow, moments)
        slopes = channels.mix(images.neighbours(tf.stop_gradient(flow)), _slope_matrix())
        pixels = self.look(tf.concat([2 * (early + late - 1), vectors.squash(8 * change)], axis=3))
        hidden = self.judge([features, inside, share, vectors.squash(slopes), pixels, notes])

        around = images.neighbours(self.fit(flow, moments, hidden))
        choices = _softmax_per_quarter(self.choice(hidden) + _smooth_choices())
        trust = tf.sigmoid(_MOST_TRUST * tf.tanh(self.trust(hidden) / _MOST_TRUST))
        overlaps = tf.cast(images.mean(inside) > _LEAST_OVERLAP, tf.float32)
        return {
            "flow": tf.nn.depth_to_space(2 * vectors.weighted_sums(around, choices), 2),
            "trust": tf.nn.depth_to_space(trust, 2),
            "related": overlaps * (1 - is_cut(moments, change, late, _UNRELATED_DETAIL)),
        }


def _slope_matrix() -> np.ndarray:
    """From the 3×3 neighbours of a flow to how each of the four nearest differs from it."""
    nearest, middle = [1, 3, 5, 7], 4
    differences = np.eye(_NEIGHBOURS)[:, nearest] - np.eye(_NEIGHBOURS)[:, [middle]]
    return np.kron(differences, np.eye(2))


def _smooth_choices() -> np.ndarray:
    """For each quarter of a cell, logits of its neighbours that enlarge about bilinearly."""
    sides = np.array([[0.3, 0.65, 0.05], [0.05, 0.65, 0.3]])
    return np.log(np.einsum("ay,bx->abyx", sides, sides)).ravel().astype(np.float32)


def _softmax_per_quarter(logits: tf.Tensor) -> tf.Tensor:
    powers = tf.exp(tf.clip_by_value(logits, -_LARGEST_LOGIT, _LARGEST_LOGIT))
    quarters = np.arange(_QUARTERS * _NEIGHBOURS).reshape(_QUARTERS, _NEIGHBOURS).tolist()
    return powers / channels.repeat(channels.sums(powers, quarters), _NEIGHBOURS)
