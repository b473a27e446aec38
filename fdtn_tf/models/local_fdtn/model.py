"""FDTN for real video: the paper's three stages, once per window."""

import numpy as np
import tensorflow as tf

from fdtn_tf.config import StageOptions
from fdtn_tf.drawing import smooth, view
from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.layers.base import Tensors, serializable
from fdtn_tf.models.base import FramePredictor, Time
from fdtn_tf.models.local_fdtn.motion import LEVELS, LocalMotion, pyramid
from fdtn_tf.models.local_fdtn.refine import LocalRefine
from fdtn_tf.models.local_fdtn.transform import HINTS, PERIODS, LocalTransform
from fdtn_tf.ops import channels, images, vectors
from fdtn_tf.ops.canvas import TensorCanvas
from fdtn_tf.ops.images import zeros_like
from fdtn_tf.ops.warp import warp

_CANVAS = TensorCanvas()
_GREYS = [f"grey{level}" for level in range(LEVELS)]


@serializable
class LocalFDTN(FramePredictor[StageOptions]):
    """Predicts grey or colour frames of any size. `advance` takes any positive time.

    Each prediction is drawn from the newest real frame, so errors do not compound. Vectors are
    in pixels of `grey0`, the network's view of the newest frame, `[B, H, W, 1]`. The state also has

    - the halvings `grey1` to `grey3`;
    - per cell: the past `motions` and `errors`, the `changes` of velocity that the Transform Model
      expects, each point's weight of being in `front`, and the `traits` for the Refine Model;
    - per clip: which pairs are `known`, whether anything is `active`, the frames `elapsed` since
      the newest one, and the `mismatch` that the motion left.
    """

    options_type = StageOptions
    any_size = True
    renderer = "warp"
    drawn_from = ("flows", "blends", "detail")
    leaps = True

    def create_layers(self) -> None:
        self.pairs = max(self.context - 1, 2)
        self.motion = LocalMotion()
        self.transform = LocalTransform(self.pairs) if self.options.transform_model else None
        self.refine = LocalRefine() if self.options.refine_model else None

    def encode(self, frame: tf.Tensor) -> tf.Tensor:
        return view.network_input(_CANVAS, view.shrink(_CANVAS, frame))

    def render(self, outputs: Tensors, last: tf.Tensor) -> tf.Tensor:
        return smooth.render(_CANVAS, outputs, view.shrink(_CANVAS, last))

    def start(self, frame: tf.Tensor) -> Tensors:
        levels = pyramid(frame)
        history = zeros_like(levels[2], 2 * self.pairs)
        return dict(zip(_GREYS, levels, strict=True)) | {
            "motions": history,
            "errors": history,
            "known": zeros_like(images.mean(frame), self.pairs),
            "elapsed": zeros_like(images.mean(frame)),
        }

    def observe(self, state: Tensors, frame: tf.Tensor) -> Tensors:
        gap, levels = state["elapsed"] + 1, pyramid(frame)
        # Only across lost frames does the search start from the old velocity. Otherwise each
        # pair stands alone, and the state forgets all but the last `context` frames.
        guess = images.box(_newest(state["motions"]), 4, 4) * (gap * tf.minimum(gap - 1, 1.0))
        pair = self.motion([state[name] for name in _GREYS], levels, tf.stop_gradient(guess))
        related = 1 - pair["cut"]
        shift, errors = related * pair["flow"], related * pair["errors"]
        older = tf.concat([state["motions"][..., :-2], state["errors"][..., :-2]], axis=3)
        if self.context > 2:
            older = tf.stop_gradient(related * warp(older, shift / CELL))
            known = related * state["known"][..., :-1]
        else:
            older, known = zeros_like(older), zeros_like(gap)
        older_motions, older_errors = tf.split(older, 2, axis=3)
        new = dict(zip(_GREYS, levels, strict=True)) | {
            "motions": tf.concat([shift / gap, older_motions], axis=3),
            "errors": tf.concat([errors, older_errors], axis=3),
            "known": tf.concat([related, known], axis=3),
            "elapsed": zeros_like(gap),
            "mismatch": pair["mismatch"],
        }
        if self.transform:
            history = new["motions"], new["errors"], new["known"]
            changes, hints = self.transform(*history, pair["texture"])
        else:
            changes, hints = zeros_like(shift, 2 * PERIODS), zeros_like(shift, HINTS + 1)
        hints, front = channels.split(hints, [HINTS, 1])
        traits = [0.5 * tf.math.log(30 * errors + 0.03), 2 * hints]
        busiest = tf.reduce_max(new["errors"], axis=[1, 2, 3], keepdims=True)
        return new | {
            "changes": changes,
            "front": tf.exp(4 * front),
            "traits": tf.concat(traits, axis=3),
            "active": tf.tanh(1000 * busiest),
        }

    def advance(self, state: Tensors, time: Time) -> tuple[Tensors, Tensors]:
        elapsed = state["elapsed"] + time
        starts, lengths = np.arange(PERIODS, dtype=np.float32), [1.0] * (PERIODS - 1) + [1e4]
        spent = tf.minimum(tf.nn.relu(elapsed - starts), lengths)
        spent = channels.mix(spent, np.kron(np.eye(PERIODS), np.ones((1, 2))))
        change = channels.mix(state["changes"] * spent, np.tile(np.eye(2), (PERIODS, 1)))
        velocity = _newest(state["motions"])
        shift = elapsed * velocity + change
        guesses = _origins(shift, state["front"])
        if self.refine:
            maps = self.refine(shift, guesses, state["traits"], elapsed)
            maps["blends"] *= state["active"] * tf.minimum(elapsed, 1.0)
        else:
            flow = warp(shift, guesses[..., :2] / CELL)
            maps = {
                "flows": tf.tile(flow, [1, 1, 1, 2]),
                "blends": zeros_like(flow, len(smooth.BLENDS)),
            }
        outputs = {
            "detail": _detail(maps["flows"], maps["blends"]),
            "flow": maps["flows"][..., :2],
            "velocity": velocity,
            "mismatch": state["mismatch"],
        }
        return state | {"elapsed": elapsed}, maps | outputs


def _newest(motions: tf.Tensor) -> tf.Tensor:
    return channels.split(motions, [2, motions.shape[3] - 2])[0]


def _origins(shift: tf.Tensor, front: tf.Tensor) -> tf.Tensor:
    """Two guesses at the flow on the coming frame's grid, from `shift` on the newest one's.

    The first follows the motion at each place back. That misses an object which is about to
    cover the place, so the second starts from the motion of whatever is in front nearby.
    """
    nearby = images.box(images.box(tf.concat([shift * front, front], axis=3), 5), 3)
    return tf.concat([warp(shift, shift / CELL), nearby[..., :2] / nearby[..., 2:]], axis=3)


def _detail(flows: tf.Tensor, blends: tf.Tensor) -> tf.Tensor:
    """The mean flow, and how much detail finer than the working size survives the blends."""
    first, second = channels.split(flows, [2, 2])
    share, unmoved, soft, blurred, _ = channels.split(blends)
    moving = first + share * (second - first)
    spread = vectors.lengths(tf.concat([second - first, moving], axis=3))
    mixing = tf.concat([share * (1 - share), unmoved * (1 - unmoved)], axis=3)
    smear = channels.mix(mixing * spread, np.ones((2, 1)))
    amount = tf.square((1 - tf.nn.relu(soft)) * (1 - blurred)) * tf.exp(-4 * smear)
    return tf.concat([(1 - unmoved) * moving, amount], axis=3)
