"""The contract of a predictor, and the one rollout that training and export share."""

from collections.abc import Callable
from typing import ClassVar, TypeAlias

import tensorflow as tf

from fdtn_tf.errors import mismatch
from fdtn_tf.layers.base import Tensors
from fdtn_tf.models.network import Network, Options
from fdtn_tf.runtime import rollout

Time: TypeAlias = tf.Tensor | float
SEED = "seed"  # In training, the entry of the state that has the random seed of the step.


class FramePredictor(Network[Options]):
    """Takes in frames one at a time and gives the ones that follow.

    The state is a dict of batch-first tensors. After `context` frames it no longer depends on
    earlier ones, so a stream and a single call agree.
    """

    renderer: ClassVar[str] = "direct"  # The runtime's twin of `encode` and `painter`.
    # Whether `advance` takes any positive time, also right after `start`, and `observe` then
    # measures across the whole gap.
    any_time: ClassVar[bool] = False
    has_confidence: ClassVar[bool] = False  # Whether `painter` gives one.

    @property
    def sees_fine(self) -> bool:
        """For the renderer `warp`: whether `encode` is `view.network_input` with `fine`."""
        return False

    def encode(self, frame: tf.Tensor) -> tf.Tensor:
        """What `start` and `observe` see of a frame `[B, H, W, C]`."""
        return frame

    def start(self, frame: tf.Tensor) -> Tensors:
        """The state after the first frame."""
        raise NotImplementedError

    def observe(self, state: Tensors, frame: tf.Tensor) -> Tensors:
        """The state after a frame that comes one frame time later than `state`."""
        raise NotImplementedError

    def advance(self, state: Tensors, time: Time) -> tuple[Tensors, Tensors]:
        """The state and the outputs `time` frames later, for `time` in (0, 1]."""
        raise NotImplementedError

    def advance_smooth(self, state: Tensors, time: Time) -> tuple[Tensors, Tensors]:
        """`advance` for the least squared error. A model that also draws sharply overrides this."""
        return self.advance(state, time)

    @property
    def draws_sharp(self) -> bool:
        """Whether `advance` differs from `advance_smooth`."""
        return type(self).advance_smooth is not FramePredictor.advance_smooth

    def measured_motion(self, state: Tensors) -> tf.Tensor:
        """The motion in a state that `observe` gave. A model that measures one overrides this.

        It is `[B, h, w, 2]`, on a grid of any size over the frame: `(dy, dx)` per frame time, as
        shares of the frame's height and width.
        """
        raise NotImplementedError

    @property
    def measures_motion(self) -> bool:
        """Whether the model has a `measured_motion`."""
        return type(self).measured_motion is not FramePredictor.measured_motion

    def keep(self, state: Tensors, frame: tf.Tensor) -> Tensors:
        """What `painter` needs of a real frame `[B, H, W, C]`, as further entries of the state.

        `state` is the one before that frame, and empty for the first.
        """
        return {}

    def painter(self, state: Tensors) -> Callable[[Tensors], Tensors]:
        """From the outputs of `advance` to the `frame` that they describe, and any `confidence`.

        One painter serves all steps after the same real frame.
        """
        return lambda outputs: outputs

    def start_whole(self, frame: tf.Tensor) -> Tensors:
        """`start` for a frame that has not been encoded, with what `painter` needs."""
        return self.start(self.encode(frame)) | self.keep({}, frame)

    def observe_whole(self, state: Tensors, frame: tf.Tensor) -> Tensors:
        """`observe` for a frame that has not been encoded, with what `painter` needs."""
        return self.observe(state, self.encode(frame)) | self.keep(state, frame)

    def call(self, frames: tf.Tensor, steps: int = 1, smooth: bool = False) -> tf.Tensor:
        """The frames `[B, steps, H, W, C]` that follow `frames` `[B, T, H, W, C]`, in [0, 1].

        With `smooth`, a model that draws sharply gives the frames with the least squared error.
        """
        rows = self.roll(self._newest(frames), steps, smooth=smooth)
        return tf.clip_by_value(tf.stack([row["frame"] for row in rows], axis=1), 0.0, 1.0)

    def rollout(self, frames: tf.Tensor, steps: int, seed: tf.Tensor | None = None) -> Tensors:
        rows = self.roll(self._newest(frames), steps, seed, smooth=True)
        return {name: tf.stack([row[name] for row in rows], axis=1) for name in rows[0]}

    def roll(
        self, seen: list[tf.Tensor], steps: int, seed: tf.Tensor | None = None, smooth: bool = False
    ) -> list[Tensors]:
        """What the `painter` makes at each step, with time as a list: GPUs take no fifth axis."""

        def step(state: Tensors, number: int) -> tuple[Tensors, Tensors]:
            if seed is not None:
                state = state | {SEED: tf.random.fold_in(seed, number)}
            state, outputs = (self.advance_smooth if smooth else self.advance)(state, 1.0)
            return state, paint(outputs)

        state = rollout.take_in(self.start_whole, self.observe_whole, seen)
        paint = self.painter(state)
        return list(rollout.PYTHON.unfold(step, state, steps))

    def _newest(self, frames: tf.Tensor) -> list[tf.Tensor]:
        shape = [None] * 3 if self.any_size else list(self.frame_shape)
        if not frames.shape.is_compatible_with([None, None, *shape]) or (frames.shape[1] or 0) < 2:
            size = "H, W, C" if self.any_size else str(shape)[1:-1]
            raise mismatch("Frames", f"[B, T, {size}] with a known T >= 2", frames.shape)
        return tf.unstack(frames, axis=1)[-self.context :]
