"""Prediction on frames that arrive one at a time."""

import numbers
from collections.abc import Callable, Sequence
from typing import Any

import av
import cv2
import numpy as np

from fdtn_tf.config import MAX_STEPS
from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.media.layers import Frame, Layers
from fdtn_tf.runtime import per_pixel
from fdtn_tf.runtime.checks import check_alike, checked_layers
from fdtn_tf.runtime.clock import Clock
from fdtn_tf.runtime.description import Description
from fdtn_tf.runtime.moment import Moment
from fdtn_tf.runtime.rollout import LONGEST_GAP, ON_TIME, whole_steps


class Stream:
    """Takes frames as they arrive, and does each one's work once. Use it from one thread.

    `Predictor.stream` makes one. A `push` replaces its fields and changes none in place, so
    `copy.copy` gives a stream that stays at this moment.
    """

    def __init__(self, description: Description, start: Callable[[np.ndarray], Moment]) -> None:
        self._description = description
        self._start = start
        self._clock = Clock()
        self._newest: Layers | None = None  # Stands in until a motion is known.
        self._moment: Moment | None = None  # Of the first layer, at the last push.
        self._companions: list[Any] = []  # What the renderer keeps of each other layer.
        self._knows_motion = False

    def push(self, frame: Frame | None, time: float | None = None) -> None:
        """Adds the next frame. It is copied.

        Args:
            frame: `[H, W, C]` in grey, RGB or BGR, with or without alpha as a fourth channel;
                `[H, W]` grey; a PyAV frame; or `None` for a frame that was lost. Its size may
                differ from that of the last.
            time: In seconds. Gaps and uneven rates follow from it, and a frame with the time of
                the newest one is ignored. The default is one frame time after the last push.

        Raises:
            FdtnError: The model cannot take the frame, its channels or dtype are not those of the
                last one, or `time` is before that one's. The stream is then as it was.
        """
        time = None if time is None else self._clock.check(time)
        if frame is None:
            self._lose_frame(time)
            return
        layers = checked_layers(self._description, frame)
        if self._newest:
            check_alike("Frames of one stream", self._newest, layers)
        if time is not None and time == self._clock.time:
            return
        gap = self._elapsed() + 1
        self._clock, earlier = self._clock.with_frame(time, gap), self._clock
        if time is not None and earlier.time is not None:
            gap = Clock(earlier.time, self._clock.intervals).frames_until(time) or gap
            self._moment = self._moment if gap <= LONGEST_GAP else None
            if self._moment and not self._clock.counts_like(earlier):
                # The older motions are per frame time of another length, like a change of speed.
                self._begin(self._newest_frame().arrays)
        self._take_in(Layers([np.array(array) for array in layers.arrays], layers.join), gap)

    def predict(self, ahead: float | None = None, *, time: float | None = None) -> Frame:
        """The frame `ahead` frame times after the last push, lost or not. The state stays.

        Args:
            ahead: Any number above 0 and up to 1,000. The default is 1.
            time: Instead of `ahead`, the frame's time in seconds, on the clock of `push`.

        Returns:
            A frame in the form of the newest one. After a single frame it is that frame.

        Raises:
            FdtnError: No frame was pushed, `ahead` is out of range, or `time` is before the newest
                frame's or was not given to `push`.
        """
        moment, newest = self._advanced(ahead, time), self._newest_frame()
        if moment:
            batches = moment.renderer.render_layers(moment.outputs, moment.kept, self._companions)
            frame = newest.join([batch[0] for batch in batches])
        else:
            frame = newest.join([array.copy() for array in newest.arrays])
        if isinstance(frame, av.VideoFrame) and frame.time_base and time is not None:
            frame.pts = round(float(time) / float(frame.time_base))
        return frame

    def motion(self) -> np.ndarray:
        """The motion at the newest real frame, as `Predictor.motion` gives it. At first it is 0."""
        per_pixel.check_motion(self._description)
        size = self._newest_frame().arrays[0].shape[:2]
        if self._moment and self._knows_motion:
            return per_pixel.motion(self._moment, size)[0]
        return np.zeros((*size, 2), np.float32)

    def confidence(self, ahead: float | None = None, *, time: float | None = None) -> np.ndarray:
        """That of `predict`'s frame, as `Predictor.confidence` gives it. At first it is 0."""
        per_pixel.check_confidence(self._description)
        moment, size = self._advanced(ahead, time), self._newest_frame().arrays[0].shape[:2]
        return per_pixel.confidence(moment, size)[0] if moment else np.zeros(size, np.float32)

    def _elapsed(self) -> float:
        """Frame times from the newest real frame to the last push."""
        return self._moment.elapsed if self._moment else 0

    def _lose_frame(self, time: float | None) -> None:
        frames = None if time is None else self._clock.frames_until(time)
        lost = 1 if frames is None else min(frames, MAX_STEPS) - self._elapsed()
        if lost > 0:
            self._moment = self._bridged(lost)

    def _bridged(self, frames: float) -> Moment | None:
        """The moment `frames` later. A model that cannot measure across a gap starts afresh."""
        if not (self._moment and frames):
            return self._moment
        if self._description.any_time:
            return self._moment.advance(frames)
        if frames > ON_TIME and not self._knows_motion:
            return None
        return whole_steps(_one_frame_on, self._moment, frames, ON_TIME)[0]

    def _take_in(self, layers: Layers, gap: float) -> None:
        """Observes `layers`, which came `gap` frame times after the newest real frame."""
        if self._moment and _sizes(layers) != _sizes(newest := self._newest_frame()):
            self._begin(list(map(_resized, newest.arrays, _sizes(layers))))
        moment, self._newest = self._bridged(gap - 1 - self._elapsed()), layers
        if moment is None:
            self._begin(layers.arrays)
            return
        first, *others = (array[None] for array in layers.arrays)
        pairs = zip(others, self._companions, strict=True)
        self._companions = [moment.renderer.encode(*pair, gap)[1] for pair in pairs]
        self._moment, self._knows_motion = moment.observe(first), True

    def _begin(self, arrays: Sequence[np.ndarray]) -> None:
        first, *others = (array[None] for array in arrays)
        self._moment, self._knows_motion = self._start(first), False
        self._companions = [self._moment.renderer.encode(each, None, 1)[1] for each in others]

    def _advanced(self, ahead: float | None, time: float | None) -> Moment | None:
        """None while no motion is known, and at the time of the newest real frame."""
        if time is None:
            ahead = 1.0 if ahead is None else ahead
            if not (isinstance(ahead, numbers.Real) and 0 < ahead <= MAX_STEPS):
                raise mismatch("ahead", f"a number above 0 and up to {MAX_STEPS}", repr(ahead))
        elif ahead is not None:
            raise mismatch("ahead and time", "one of them", "both")
        elif self._newest_frame() and self._clock.time is None:
            raise FdtnError("A time to predict needs those of the frames: push(frame, time=...).")
        elif frames := self._clock.frames_until(self._clock.check(time)):
            ahead = min(frames, MAX_STEPS) - self._elapsed()
        if self._moment and self._knows_motion and ahead is not None:
            return self._after(self._moment, ahead)
        return None

    def _after(self, moment: Moment, frames: float) -> Moment:
        if self._description.any_time:
            return moment.advance(frames)
        moment, rest = whole_steps(_one_frame_on, moment, frames, 1)
        return moment.advance(max(0, rest))

    def _newest_frame(self) -> Layers:
        if self._newest is None:
            raise FdtnError("Too few frames: expected at least 1 pushed frame, received 0.")
        return self._newest


def _one_frame_on(moment: Moment) -> Moment:
    return moment.advance(1)


def _sizes(layers: Layers) -> list[tuple[int, ...]]:
    return [array.shape[:2] for array in layers.arrays]


def _resized(array: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    resized = cv2.resize(array.astype(np.float32), size[::-1], interpolation=cv2.INTER_AREA)
    return np.atleast_3d(resized).astype(array.dtype)
