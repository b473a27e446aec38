"""Prediction of fields that arrive one frame at a time."""

import copy
import dataclasses
import functools
import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fdtn_tf.errors import mismatch
from fdtn_tf.media.layers import Frame
from fdtn_tf.runtime.clock import Clock
from fdtn_tf.runtime.description import Description
from fdtn_tf.runtime.fading import Fading
from fdtn_tf.runtime.field_predictor import ScaledClip, check_field, fades
from fdtn_tf.runtime.stream import Stream

# Architectures whose state holds nothing of the frames before their context.
_FORGETFUL = ("fdtn_local",)


class _Push(NamedTuple):
    """A real frame and its time, with the times of the frames that were lost after it."""

    frame: np.ndarray
    time: float | None
    lost: tuple[float | None, ...] = ()


@dataclasses.dataclass(frozen=True)
class _Seen:
    """The newest `pushes` in one scale, and a stream of pictures that has seen each part."""

    pushes: tuple[_Push, ...]
    scaled: ScaledClip
    streams: list[Stream]

    @functools.cached_property
    def fadings(self) -> list[Fading | None]:
        return self.scaled.fadings([stream.motion() for stream in self.streams])

    def leads_to(self, pushes: tuple[_Push, ...], scaled: ScaledClip) -> bool:
        """Whether the streams lack only the last of `pushes`, in the form that `scaled` has."""
        if len(pushes) < 2 or pushes[-2] is not self.pushes[-1]:
            return False
        shared = len(pushes) - 1
        pairs = zip(self.scaled.parts, scaled.parts, strict=True)
        is_even = _even_clock((*self.pushes, pushes[-1])) is not None
        return is_even and all(np.array_equal(old[-shared:], new[:shared]) for old, new in pairs)


class FieldStream(Stream):
    """A `Stream` of fields `[H, W, C]` or `[H, W]`.

    The scale is that of the newest frames, as in `Predictor.predict`. When a new frame changes it,
    all of them are taken in again. Detail is faded only while they come at an even rate.
    """

    def __init__(self, description: Description, start: Callable[[], Stream], fade: bool) -> None:
        self._description, self._new_stream = description, start
        self._fades = fade and fades(description)
        self._pushes: tuple[_Push, ...] = ()
        self._seen: _Seen | None = None  # At the last answer.

    def push(self, frame: Frame | None, time: float | None = None) -> None:
        """See `Stream.push`."""
        newest = self._pushes[-1] if self._pushes else None
        clock = Clock(newest.time if newest else None)
        time = None if time is None else clock.check(time)
        if frame is None:
            if newest:
                self._pushes = *self._pushes[:-1], newest._replace(lost=(*newest.lost, time))
            return
        frame = np.array(frame)
        if frame.ndim not in (2, 3):
            raise mismatch("A frame of a field", "[H, W, C] or [H, W]", f"shape {frame.shape}")
        check_field(self._description, np.atleast_3d(frame)[None])
        if newest and frame.shape != newest.frame.shape:
            raise mismatch("Frames of one stream", newest.frame.shape, frame.shape)
        if time is None or time != clock.time:
            self._pushes = (*self._pushes, _Push(frame, time))[-self._description.context :]

    def predict(self, ahead: float | None = None, *, time: float | None = None) -> np.ndarray:
        """See `Stream.predict`."""
        seen, clock = self._caught_up(), _even_clock(self._pushes)
        frames = [np.asarray(each.predict(ahead, time=time)) for each in seen.streams]
        if not (self._fades and clock):
            return seen.scaled.restored(frames, [], 0)
        lead = (ahead or 1.0) if time is None else (clock.frames_until(float(time)) or 0.0)
        return seen.scaled.restored(frames, seen.fadings, lead)

    def motion(self) -> np.ndarray:
        """See `Stream.motion`. It is the mean over the channels."""
        return np.mean([stream.motion() for stream in self._caught_up().streams], axis=0)

    def confidence(self, ahead: float | None = None, *, time: float | None = None) -> np.ndarray:
        """See `Stream.confidence`. It is the mean over the channels."""
        streams = self._caught_up().streams
        return np.mean([each.confidence(ahead, time=time) for each in streams], axis=0)

    def _caught_up(self) -> _Seen:
        pushes, seen = self._pushes, self._seen
        if not pushes:
            raise mismatch("Too few frames", "at least 1 pushed frame", 0)
        if seen and seen.pushes is pushes:
            return seen
        scaled = ScaledClip.of(self._description, np.stack([each.frame for each in pushes]))
        if seen and self._description.arch in _FORGETFUL and seen.leads_to(pushes, scaled):
            streams, first = list(map(copy.copy, seen.streams)), len(pushes) - 1
        else:
            streams, first = [self._new_stream() for _ in scaled.parts], 0
        for stream, part in zip(streams, scaled.parts, strict=True):
            for frame, push in zip(part[first:], pushes[first:], strict=True):
                stream.push(frame, push.time)
                for time in push.lost:
                    stream.push(None, time)
        self._seen = _Seen(pushes, scaled, streams)
        return self._seen


def _even_clock(pushes: tuple[_Push, ...]) -> Clock | None:
    """The clock after `pushes`, if each came one frame time after the last and none was lost."""
    times = [push.time for push in pushes if push.time is not None]
    if any(push.lost for push in pushes) or 0 < len(times) < len(pushes):
        return None
    pairs = list(itertools.pairwise(times))
    intervals = tuple(later - earlier for earlier, later in pairs)
    if all(Clock(earlier, intervals).frames_until(later) == 1 for earlier, later in pairs):
        return Clock(times[-1] if times else None, intervals)
    return None
