"""What the baselines share: each predicted frame becomes an input of the next step."""

import tensorflow as tf

from fdtn_tf.layers.base import Tensors
from fdtn_tf.models.base import FramePredictor, Time
from fdtn_tf.models.network import Options

# Bounded, so that no length of rollout overflows, but with room for gradients near black and white.
_FED_BACK_RANGE = -0.25, 1.25
_LEAK = 0.05  # The slope beyond black and white. With none, a model that went dark would stay so.


def saturated(frame: tf.Tensor) -> tf.Tensor:
    """`frame` within [0, 1], and nearly flat outside.

    A linear output has to hit black exactly, and what it misses by is fed back. With this, any
    value below zero will do.
    """
    clipped = tf.clip_by_value(frame, 0.0, 1.0)
    return clipped + _LEAK * (frame - clipped)


class FrameByFrame(FramePredictor[Options]):
    """The state holds the last `context` frames, as `frame0` (the newest), `frame1` and so on.

    The first frame stands in for those before it. A fraction of a step fades between two frames.
    """

    def next_frame(self, state: Tensors) -> tuple[Tensors, Tensors]:
        """The entries of the state that change beside the frames, and the outputs."""
        raise NotImplementedError

    def window(self, state: Tensors) -> list[tf.Tensor]:
        """The frames of `state`, the oldest first."""
        return [state[f"frame{age}"] for age in reversed(range(self.context))]

    def start(self, frame: tf.Tensor) -> Tensors:
        """A window filled with the first frame."""
        return {f"frame{age}": frame for age in range(self.context)}

    def observe(self, state: Tensors, frame: tf.Tensor) -> Tensors:
        """The window with `frame` as its newest."""
        return self._pushed(state, frame)

    def advance(self, state: Tensors, time: Time) -> tuple[Tensors, Tensors]:
        """Predicts with `next_frame`, and makes the result the newest frame of the window."""
        changes, outputs = self.next_frame(state)
        frame = state["frame0"] + time * (outputs["frame"] - state["frame0"])
        fed_back = tf.clip_by_value(frame, *_FED_BACK_RANGE)
        return state | changes | self._pushed(state, fed_back), outputs | {"frame": frame}

    def _pushed(self, state: Tensors, frame: tf.Tensor) -> Tensors:
        older = {f"frame{age}": state[f"frame{age - 1}"] for age in range(1, self.context)}
        return {"frame0": frame} | older
