"""What `fdtn_tf.load` returns."""

import math
import numbers
from collections.abc import Iterator

import numpy as np

from fdtn_tf.config import MAX_STEPS
from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.media.frames import check_frames, from_unit, to_unit
from fdtn_tf.runtime.description import WHOLE_CLIP, Description
from fdtn_tf.runtime.renderers import RENDERERS
from fdtn_tf.runtime.rollout import Backend, Rollout

_BATCH_VALUES = 64 * 40 * 40  # Larger batches leave the cache, and are no faster.


class Predictor:
    """Predicts the frames that follow others. Several threads may use one predictor.

    Frames are grey or RGB with channels last: uint8, uint16, or floats in [0, 1]. Predictions
    have the size and dtype of the input.
    """

    def __init__(self, description: Description, backend: Backend) -> None:
        self.description = description
        self._backend = backend
        self._renderer = RENDERERS[description.renderer](description)

    def predict(self, frames: np.ndarray, steps: int = 1) -> np.ndarray:
        """The `steps` frames after `frames`, which are `[T, H, W, C]` or `[B, T, H, W, C]`.

        Two frames are enough, and only the last `description.context` are used.
        """
        frames = self._checked(frames, steps, "THWC", "BTHWC")
        clips = frames if frames.ndim == 5 else frames[None]
        description = self.description
        whole = clips.shape[:2] == (1, description.context) and steps == description.steps
        if whole:  # One call instead of many, which matters for small frames.
            run = self._backend((1, *clips.shape[2:]))
            future = from_unit(
                run(WHOLE_CLIP, {"frames": to_unit(clips)})["prediction"], clips.dtype
            )
        else:
            future = np.empty((len(clips), steps, *clips.shape[2:]), clips.dtype)
            size = max(1, _BATCH_VALUES // clips[0, 0].size) if description.batches else 1
            for first in range(0, len(clips), size):
                for step, batch in enumerate(self._roll(clips[first : first + size], steps)):
                    future[first : first + size, step] = batch
        return future if frames.ndim == 5 else future[0]

    def iterate(self, frames: np.ndarray, steps: int = 1) -> Iterator[np.ndarray]:
        """`predict` for one clip, a frame at a time, so that memory holds no others."""
        clips = self._checked(frames, steps, "THWC")[None]
        return (batch[0] for batch in self._roll(clips, steps))

    def stream(self) -> "Stream":
        return Stream(self)

    def check(self, frames: np.ndarray, *layouts: str) -> None:
        """Refuses frames that this model cannot take."""
        check_frames(frames, *layouts)
        if (shape := self.description.frame_shape) not in (None, frames.shape[-3:]):
            raise mismatch(
                "This model has a fixed frame size", f"(H, W, C) = {shape}", frames.shape[-3:]
            )

    def observe(self, clips: np.ndarray) -> Rollout:
        """The model's state after `clips` `[B, T, H, W, C]`, which are taken as they are."""
        rollout = Rollout.start(self._backend, self._renderer, clips[:, 0])
        for time in range(1, clips.shape[1]):
            rollout = rollout.observe(clips[:, time])
        return rollout

    def _checked(self, frames: np.ndarray, steps: int, *layouts: str) -> np.ndarray:
        check_steps(steps)
        frames = as_array(frames)
        self.check(frames, *layouts)
        if frames.shape[-4] < 2:
            raise mismatch("Too few frames", "at least 2", frames.shape[-4])
        return frames[..., -self.description.context :, :, :, :]

    def _roll(self, clips: np.ndarray, steps: int) -> Iterator[np.ndarray]:
        rollout = self.observe(clips)
        for _ in range(steps):
            rollout = rollout.advance(1)
            yield rollout.render()


class Stream:
    """Takes frames as they arrive, and does each one's work once. Use it from one thread."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        self._rollout: Rollout | None = None
        self._first: np.ndarray | None = None  # Stands in until a motion is known.
        self._knows_motion = False

    def push(self, frame: np.ndarray | None) -> None:
        """Adds the next frame `[H, W, C]`, or `None` for one that was lost."""
        if frame is None:
            if self._rollout and self._knows_motion:
                self._rollout = self._rollout.advance(1)
            elif self._rollout:  # A model that cannot measure across a gap starts afresh.
                self._rollout = self._rollout.wait() if self._predictor.description.leaps else None
            return
        frame = as_array(frame)
        self._predictor.check(frame, "HWC")
        if self._first is not None and _form(frame) != _form(self._first):
            raise mismatch("Frames of one stream", _form(self._first), _form(frame))
        self._knows_motion = self._rollout is not None
        if self._rollout:
            self._rollout = self._rollout.observe(frame[None])
        else:
            self._rollout, self._first = self._predictor.observe(frame[None, None]), frame.copy()

    def predict(self, ahead: float = 1.0) -> np.ndarray:
        """The frame `ahead` frame times after the last push, lost or not. The state stays."""
        if not (isinstance(ahead, numbers.Real) and 0 < ahead <= MAX_STEPS):
            raise mismatch("ahead", f"a number above 0 and up to {MAX_STEPS}", repr(ahead))
        if self._first is None:
            raise FdtnError("Too few frames: expected at least 1 pushed frame, received 0.")
        if not (self._rollout and self._knows_motion):
            return self._first.copy()
        rollout = self._rollout
        whole = 0 if self._predictor.description.leaps else math.ceil(ahead) - 1
        for _ in range(whole):
            rollout = rollout.advance(1)
        return rollout.advance(ahead - whole).render()[0]


def check_steps(steps: int) -> None:
    if not (isinstance(steps, numbers.Integral) and 1 <= steps <= MAX_STEPS):
        raise mismatch("steps", f"a whole number from 1 to {MAX_STEPS}", repr(steps))


def as_array(frames: np.ndarray) -> np.ndarray:
    try:
        return np.asarray(frames)
    except ValueError as error:
        raise mismatch("Frames", "all of one size", "mixed sizes") from error


def _form(frame: np.ndarray) -> str:
    return f"{frame.dtype} {list(frame.shape)}"
