"""The contract of a predictor, and the one rollout that training and export share."""

from typing import ClassVar, TypeAlias

import tensorflow as tf

from fdtn_tf.errors import mismatch
from fdtn_tf.layers.base import Tensors
from fdtn_tf.models.network import Network, Options

Time: TypeAlias = tf.Tensor | float
SEED = "seed"  # In training, the entry of the state that has the random seed of the step.


class FramePredictor(Network[Options]):
    """Takes in frames one at a time and gives the ones that follow.

    The state is a dict of batch-first tensors. After `context` frames it no longer depends on
    earlier ones, so a stream and a single call agree.
    """

    renderer: ClassVar[str] = "direct"  # The runtime's twin of `encode` and `render`.
    drawn_from: ClassVar[tuple[str, ...]] = ("frame",)  # The outputs that `render` reads.
    leaps: ClassVar[bool] = False  # Whether it counts `elapsed` time, of any length, in its state.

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

    def measured_motion(self, state: Tensors) -> tf.Tensor | None:
        """The motion in a state that `observe` gave, or None if the model measures none.

        It is `[B, h, w, 2]`, on a grid of any size over the frame: `(dy, dx)` per frame time, as
        shares of the frame's height and width.
        """
        return None

    def render(self, outputs: Tensors, last: tf.Tensor) -> tf.Tensor:
        """The frame that the outputs of `advance` describe, given the newest real one."""
        return outputs["frame"]

    def rollout(self, frames: tf.Tensor, steps: int, seed: tf.Tensor | None = None) -> Tensors:
        rows = self.roll(self._newest(frames), steps, seed)
        return {name: tf.stack([row[name] for row in rows], axis=1) for name in rows[0]}

    def roll(
        self, seen: list[tf.Tensor], steps: int, seed: tf.Tensor | None = None
    ) -> list[Tensors]:
        """`rollout` with time as a list, since GPUs take no tensor with five axes."""
        state = self.start(self.encode(seen[0]))
        for frame in seen[1:]:
            state = self.observe(state, self.encode(frame))
        rows = []
        for step in range(steps):
            if seed is not None:
                state = state | {SEED: tf.random.fold_in(seed, step)}
            state, outputs = self.advance(state, 1.0)
            rows.append(outputs | {"frame": self.render(outputs, seen[-1])})
        return rows

    def _newest(self, frames: tf.Tensor) -> list[tf.Tensor]:
        shape = [None] * 3 if self.any_size else list(self.frame_shape)
        if not frames.shape.is_compatible_with([None, None, *shape]) or (frames.shape[1] or 0) < 2:
            size = "H, W, C" if self.any_size else str(shape)[1:-1]
            raise mismatch("Frames", f"[B, T, {size}] with a known T >= 2", frames.shape)
        return tf.unstack(frames, axis=1)[-self.context :]
