"""FDTN for real video: the paper's three stages, once per window."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import tensorflow as tf

from fdtn_tf.config import FORMAT_1_LOCAL, LocalOptions
from fdtn_tf.drawing import picture, sharp, smooth, view
from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.layers.base import Tensors, serializable
from fdtn_tf.models.base import FramePredictor, Time
from fdtn_tf.models.local_fdtn.camera import CameraModel
from fdtn_tf.models.local_fdtn.features import log_error
from fdtn_tf.models.local_fdtn.history import History
from fdtn_tf.models.local_fdtn.motion import LEVELS, LocalMotion, Pair, pyramid
from fdtn_tf.models.local_fdtn.refine import LocalRefine, fine_detail, origins
from fdtn_tf.models.local_fdtn.sharpen import SharpModel
from fdtn_tf.models.local_fdtn.transform import HINTS, PERIODS, LocalTransform
from fdtn_tf.ops import channels, images, vectors
from fdtn_tf.ops.canvas import TensorCanvas
from fdtn_tf.ops.images import zeros_like
from fdtn_tf.ops.shapes import shape_of
from fdtn_tf.ops.warp import warp

_CANVAS = TensorCanvas()
_PERIOD_STARTS = np.arange(PERIODS, dtype=np.float32)
_PERIOD_LENGTHS = [1.0] * (PERIODS - 1) + [1e4]  # The last has no end, within float16.
_FRONT_RANGE = 4  # The weights of being in front span e to this power, both ways.
_FAINTEST_CHANGE = 1e-3  # A quarter of an 8-bit level. With less, the scene counts as still.


@serializable
class LocalFDTN(FramePredictor[LocalOptions]):
    """Predicts grey or colour frames of any size. `advance` takes any positive time.

    Each prediction is drawn from the newest real frame, so errors do not compound. Vectors are
    in pixels of the motion stage's level 0, `CELL` to a cell. The state has

    - the network's view of the newest frame as `grey0`, and its halvings `grey1` and so on;
    - the fields of the `History`;
    - per cell: the `changes` of velocity that the Transform Model expects, each point's weight of
      being in `front`, and the `evidence` for the Refine Model;
    - per clip: whether anything is `active`, the frames `elapsed` since the newest one, and the
      newest `Pair.mismatch`.
    """

    options_type = LocalOptions
    any_size = True
    renderer = "warp"
    any_time = True
    has_confidence = True

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        """A `.keras` file of format 1 names none of the newer parts, and has no such weights."""
        return super().from_config({**FORMAT_1_LOCAL, **config})

    def create_layers(self) -> None:
        self.pairs = max(self.context - 1, 2)
        options = self.options
        self.levels = LEVELS + options.fine_motion
        self.motion = LocalMotion(options.fine_motion, tries_dominant=options.camera_model)
        self.transform = LocalTransform(self.pairs) if options.transform_model else None
        self.refine = LocalRefine() if options.refine_model else None
        self.camera = CameraModel(self.pairs) if self.transform and options.camera_model else None
        self.sharpen = SharpModel() if self.refine and options.sharp_model else None

    @property
    def sees_fine(self) -> bool:
        return self.options.fine_motion

    def encode(self, frame: tf.Tensor) -> tf.Tensor:
        return view.network_input(_CANVAS, view.shrink(_CANVAS, frame), self.options.fine_motion)

    def keep(self, state: Tensors, frame: tf.Tensor) -> Tensors:
        if not state:
            return picture.begin(_CANVAS, frame)
        return picture.remember(_CANVAS, state, frame, state["elapsed"] + 1, self.context)

    def painter(self, state: Tensors) -> Callable[[Tensors], Tensors]:
        drawn = picture.Picture(_CANVAS, state)
        if tf.inside_function():
            drawn.prepare(_history(state).velocity)
        return lambda maps: {"frame": drawn.draw(maps), "confidence": drawn.confidence(maps)}

    def call(
        self, frames: tf.Tensor, steps: int = 1, smooth: bool = False, training: bool = False
    ) -> tf.Tensor:
        """See `FramePredictor.call`. In `training` the frames are those of `rollout`."""
        if not training:
            return super().call(frames, steps, smooth)
        outputs = self.rollout(frames, steps)
        return tf.clip_by_value(outputs["sharp" if self.sharpen and not smooth else "frame"], 0, 1)

    def start(self, frame: tf.Tensor) -> Tensors:
        levels = pyramid(frame, self.levels)
        cells, clips = zeros_like(levels[-2]), zeros_like(images.mean(frame))
        return _state(levels, History.empty(cells, self.pairs)) | {
            "changes": zeros_like(cells, 2 * PERIODS),
            "front": cells + 1,
            "evidence": zeros_like(cells, 2 + HINTS),
            "active": clips,
            "elapsed": clips,
            "mismatch": clips,
        }

    def observe(self, state: Tensors, frame: tf.Tensor) -> Tensors:
        gap, levels, history = state["elapsed"] + 1, pyramid(frame, self.levels), _history(state)
        # Only across lost frames does the search start from the old velocity. Otherwise each
        # pair stands alone, and the state forgets all but the last `context` frames.
        guess = images.box(history.velocity, 4, 4) * (gap * tf.minimum(gap - 1, 1.0))
        pair = self.motion(_levels(state, self.levels), levels, tf.stop_gradient(guess))
        if self.context == 2:
            history = History.empty(pair.flow, self.pairs)
        return self._anticipate(levels, history.after(pair, gap), pair)

    def _observe_all(self, frames: list[tf.Tensor]) -> Tensors:
        """Measures all older pairs in one batch. Only the newest passes gradients on."""
        count = len(frames)
        stacked = pyramid(self.encode(tf.concat(frames, axis=0)), self.levels)
        levels = [tf.split(level, count) for level in stacked]  # By level, then by time.

        def measure(first: int, stop: int) -> Pair:
            earlier = [tf.concat(level[first:stop], axis=0) for level in levels]
            later = [tf.concat(level[first + 1 : stop + 1], axis=0) for level in levels]
            return self.motion(earlier, later, zeros_like(later[-1][:, ::2, ::2], 2))

        newest = measure(count - 2, count - 1)
        history = History.empty(newest.flow, self.pairs)
        if count > 2:
            older = [tf.split(tf.stop_gradient(part), count - 2) for part in measure(0, count - 2)]
            for fields in zip(*older, strict=True):
                history = history.after(Pair(*fields))
        return self._anticipate([level[-1] for level in levels], history.after(newest), newest)

    def advance(self, state: Tensors, time: Time) -> tuple[Tensors, Tensors]:
        """The outputs are the maps that `picture.Picture` draws the sharp frame from."""
        elapsed = state["elapsed"] + time
        maps = self._maps(state, sharp.coming_to_rest(_CANVAS, elapsed))
        names = picture.SHARP_MAPS + picture.EXACT_MAPS
        return state | {"elapsed": elapsed}, {name: maps[name] for name in names}

    def advance_smooth(self, state: Tensors, time: Time) -> tuple[Tensors, Tensors]:
        """The outputs are the maps that `picture.Picture` draws the smooth frame from."""
        elapsed = state["elapsed"] + time
        maps = self._maps(state, elapsed)
        # Without a Sharp Model, as in format 1, the smooth frame is the network's alone.
        names = picture.SMOOTH_MAPS + (picture.EXACT_MAPS if self.options.sharp_model else ())
        return state | {"elapsed": elapsed}, {name: maps[name] for name in names}

    def rollout(self, frames: tf.Tensor, steps: int, seed: tf.Tensor | None = None) -> Tensors:
        """All maps, the smooth `frame` and, with a Sharp Model, the `sharp` one.

        No step feeds the next, so all run as one batch, which is quicker to trace and to run.
        The exact parts of `drawing.steady` have nothing to learn, and are left out.
        """
        seen = self._newest(frames)
        state = {name: _repeated(value, steps) for name, value in self._observe_all(seen).items()}
        times = tf.tile(tf.range(1.0, steps + 1), shape_of(frames)[:1])
        outputs = self._maps(state, tf.reshape(times, [-1, 1, 1, 1]))
        outputs["mismatch"], last = state["mismatch"], _repeated(seen[-1], steps)
        outputs["frame"] = smooth.render(_CANVAS, outputs, view.shrink(_CANVAS, last))
        if self.sharpen:
            luma = _repeated(sharp.fine_luma(_CANVAS, seen[-1]), steps)
            outputs["sharp"] = _CANVAS.warp_with_luma(last, luma, outputs["flow"])
        return {
            name: tf.reshape(value, [-1, steps, *shape_of(value)[1:]])
            for name, value in outputs.items()
        }

    def measured_motion(self, state: Tensors) -> tf.Tensor:
        velocity = _history(state).velocity
        return velocity / (CELL * tf.cast(shape_of(velocity)[1:3], tf.float32))

    def _maps(self, state: Tensors, time: tf.Tensor) -> Tensors:
        """How to draw the frame `time` frames after the newest one, per cell of that frame."""
        velocity = _history(state).velocity
        spent = tf.minimum(tf.nn.relu(time - _PERIOD_STARTS), _PERIOD_LENGTHS)
        shift = time * velocity + vectors.weighted_sums(state["changes"], spent)
        guesses = origins(shift, state["front"])
        if self.refine:
            refined = self.refine(shift, guesses, state["evidence"], time)
            flows, blends = refined.flows, refined.blends * state["active"] * tf.minimum(time, 1.0)
        else:
            flows = channels.tile(warp(shift, vectors.take(guesses, [0]) / CELL), 2)
            blends = zeros_like(flows, len(smooth.BLENDS))
        detail = fine_detail(flows, blends)
        # Without a Sharp Model, the confidence is the share of detail that the smooth frame keeps.
        flow, confidence = channels.split(detail, [2, 1])
        if self.sharpen:
            flow, confidence = self.sharpen(refined._replace(blends=blends), flow)
        maps = {"flows": flows, "blends": blends, "detail": detail, "flow": flow}
        return maps | {"confidence": confidence, "velocity": velocity, "moved_for": time}

    def _anticipate(self, levels: list[tf.Tensor], history: History, newest: Pair) -> Tensors:
        """The state after a frame, with what the Transform Model expects of the coming ones."""
        if self.transform:
            changes, hints, hidden = self.transform(history, newest.texture)
            if self.camera:
                changes += self.camera(history, hidden)
        else:
            changes, hints = (zeros_like(newest.flow, n) for n in (2 * PERIODS, HINTS + 1))
        hints, front = channels.split(hints, [HINTS, 1])
        busiest = tf.reduce_max(history.errors, axis=[1, 2, 3], keepdims=True)
        return _state(levels, history) | {
            "changes": changes,
            "front": tf.exp(_FRONT_RANGE * front),
            "evidence": tf.concat([log_error(newest.related * newest.errors), 2 * hints], axis=3),
            "active": tf.tanh(busiest / _FAINTEST_CHANGE),
            "elapsed": zeros_like(busiest),
            "mismatch": newest.mismatch,
        }


def _repeated(values: tf.Tensor, count: int) -> tf.Tensor:
    """Each clip of a batch `count` times in a row."""
    # Not `tf.stack([values] * count, 1)`, which TensorFlow's graph optimiser rewrites wrongly.
    copies = tf.tile(values[:, None], [1, count, 1, 1, 1])
    return tf.reshape(copies, [-1, *shape_of(values)[1:]])


def _state(levels: list[tf.Tensor], history: History) -> Tensors:
    return {f"grey{level}": grey for level, grey in enumerate(levels)} | history._asdict()


def _levels(state: Tensors, count: int) -> list[tf.Tensor]:
    return [state[f"grey{level}"] for level in range(count)]


def _history(state: Tensors) -> History:
    return History(*(state[name] for name in History._fields))
