"""Prediction on frames that arrive one at a time."""

import math
import numbers
from collections.abc import Callable

import numpy as np

from fdtn_tf.config import MAX_STEPS
from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.runtime import fields
from fdtn_tf.runtime.checks import checked_frames
from fdtn_tf.runtime.description import Description
from fdtn_tf.runtime.moment import Moment


class Stream:
    """Takes frames as they arrive, and does each one's work once. Use it from one thread.

    `Predictor.stream` makes one.
    """

    def __init__(self, description: Description, start: Callable[[np.ndarray], Moment]) -> None:
        self._description = description
        self._start = start
        self._moment: Moment | None = None
        self._first: np.ndarray | None = None  # Stands in until a motion is known.
        self._knows_motion = False

    def push(self, frame: np.ndarray | None) -> None:
        """Adds the next frame, one frame time after the last push.

        Args:
            frame: `[H, W, C]`, or `None` for a frame that was lost. It is copied.

        Raises:
            FdtnError: The model cannot take the frame, or its shape or dtype is not that of the
                first one. The stream is then as it was.
        """
        if frame is None:
            # A model that cannot measure across a gap starts afresh.
            can_bridge = self._knows_motion or self._description.any_time
            self._moment = self._moment.advance(1) if self._moment and can_bridge else None
            return
        frame = checked_frames(self._description, frame, "HWC")
        if self._first is not None and _form(frame) != _form(self._first):
            raise mismatch("Frames of one stream", _form(self._first), _form(frame))
        self._knows_motion = self._moment is not None
        if self._moment:
            self._moment = self._moment.observe(frame[None])
        else:
            self._moment, self._first = self._start(frame[None]), frame.copy()

    def predict(self, ahead: float = 1.0) -> np.ndarray:
        """The frame `ahead` frame times after the last push, lost or not. The state stays.

        Returns:
            `[H, W, C]` in the dtype of the frames. After a single frame it is that frame.

        Raises:
            FdtnError: No frame was pushed, or `ahead` is not above 0 and at most 1,000.
        """
        moment = self._advanced(ahead)
        return moment.render()[0] if moment else self._first_frame().copy()

    def motion(self) -> np.ndarray:
        """The motion at the newest real frame, as `Predictor.motion` gives it. At first it is 0."""
        fields.check_motion(self._description)
        size = self._first_frame().shape[:2]
        if self._moment and self._knows_motion:
            return fields.motion(self._moment, size)[0]
        return np.zeros((*size, 2), np.float32)

    def confidence(self, ahead: float = 1.0) -> np.ndarray:
        """That of `predict(ahead)`, as `Predictor.confidence` gives it. At first it is 0."""
        fields.check_confidence(self._description)
        moment, size = self._advanced(ahead), self._first_frame().shape[:2]
        return fields.confidence(moment, size)[0] if moment else np.zeros(size, np.float32)

    def _advanced(self, ahead: float) -> Moment | None:
        """None while no motion is known."""
        if not (isinstance(ahead, numbers.Real) and 0 < ahead <= MAX_STEPS):
            raise mismatch("ahead", f"a number above 0 and up to {MAX_STEPS}", repr(ahead))
        if not ((moment := self._moment) and self._knows_motion):
            return None
        whole = 0 if self._description.any_time else math.ceil(ahead) - 1
        for _ in range(whole):
            moment = moment.advance(1)
        return moment.advance(ahead - whole)

    def _first_frame(self) -> np.ndarray:
        if self._first is None:
            raise FdtnError("Too few frames: expected at least 1 pushed frame, received 0.")
        return self._first


def _form(frame: np.ndarray) -> str:
    return f"{frame.dtype} {list(frame.shape)}"
