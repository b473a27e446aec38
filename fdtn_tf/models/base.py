"""The contract of a predictor, and the one rollout that training and export share."""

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

    renderer: ClassVar[str] = "direct"  # The runtime's twin of `encode` and `render`.
    drawn_from: ClassVar[tuple[str, ...]] = ("frame",)  # The outputs that `render` reads.
    # Whether `advance` takes any positive time, also right after `start`, and `observe` then
    # measures across the whole gap.
    any_time: ClassVar[bool] = False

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

    def render(self, outputs: Tensors, last: tf.Tensor) -> tf.Tensor:
        """The frame that the outputs of `advance` describe, given the newest real one."""
        return outputs["frame"]

    def rollout(self, frames: tf.Tensor, steps: int, seed: tf.Tensor | None = None) -> Tensors:
        rows = self.roll(self._newest(frames), steps, seed)
        return {name: tf.stack([row[name] for row in rows], axis=1) for name in rows[0]}

    def roll(
        self, seen: list[tf.Tensor], steps: int, seed: tf.Tensor | None = None
    ) -> list[Tensors]:
        """`rollout` one frame at a time, with time as a list: GPUs take no fifth axis."""

        def step(state: Tensors, number: int) -> tuple[Tensors, Tensors]:
            if seed is not None:
                state = state | {SEED: tf.random.fold_in(seed, number)}
            state, outputs = self.advance(state, 1.0)
            return state, outputs | {"frame": self.render(outputs, seen[-1])}

        state = rollout.take_in(self.start, self.observe, [self.encode(frame) for frame in seen])
        return list(rollout.PYTHON.unfold(step, state, steps))

    def _newest(self, frames: tf.Tensor) -> list[tf.Tensor]:
        shape = [None] * 3 if self.any_size else list(self.frame_shape)
        if not frames.shape.is_compatible_with([None, None, *shape]) or (frames.shape[1] or 0) < 2:
            size = "H, W, C" if self.any_size else str(shape)[1:-1]
            raise mismatch("Frames", f"[B, T, {size}] with a known T >= 2", frames.shape)
        return tf.unstack(frames, axis=1)[-self.context :]
