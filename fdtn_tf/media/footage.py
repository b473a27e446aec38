"""What every kind of footage offers."""

import collections
import dataclasses
import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import numpy as np

from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.media.colour import Colour
from fdtn_tf.media.containers import fraction
from fdtn_tf.media.frames import stack
from fdtn_tf.media.orientation import Orientation
from fdtn_tf.media.rates import DEFAULT_RATE


@dataclasses.dataclass(frozen=True)
class Playback:
    """How frames are to be shown."""

    rate: Fraction = DEFAULT_RATE
    pixel_aspect: Fraction = Fraction(1)
    colour: Colour = dataclasses.field(default_factory=Colour)

    @classmethod
    def of(cls, stream: av.VideoStream, frame: av.VideoFrame, rate: Fraction) -> Self:
        """That of `stream`, whose first frame is `frame`, once its frames are turned upright."""
        aspect = fraction(stream.sample_aspect_ratio, 1)
        is_turned = Orientation.of_frame(frame).transposes
        return cls(rate, 1 / aspect if is_turned else aspect, Colour.of(frame))


class Footage:
    """Frames `[H, W, C]`, grey or RGB. Positions count frames at the nominal rate.

    Each call reads on its own, so several threads may read one footage at once.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.playback = Playback()
        self.length = 0  # For a video, estimated from its duration.

    def frames(self, start: int = 0, stop: float = math.inf) -> Iterator[np.ndarray]:
        """The frames from position `start` up to `stop`, one at a time.

        Raises:
            FdtnError: If the file is damaged or cut off, or its frames differ in size.
        """
        return self._uniform(self._read(start, stop))

    def tail(self, count: int) -> np.ndarray:
        """The last `count` frames, or all if there are fewer. Memory holds no others."""
        reach = count + 2  # The length is an estimate, so the search may have to start earlier.
        while True:
            start = max(0, self.length - reach)
            last = collections.deque(self._read(start, math.inf), maxlen=count)
            if len(last) == count or start == 0:
                break
            reach *= 8
        if not last:
            raise FdtnError(f"{self.path} has no frames.")
        return stack(list(self._uniform(last)))

    def final_playback(self) -> Playback:
        """How the last frames are shown, and so those that follow them."""
        return self.playback

    def _read(self, start: int, stop: float) -> Iterator[np.ndarray]:
        raise NotImplementedError

    def _uniform(self, frames: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        first = None
        for frame in frames:
            form = f"{frame.shape[0]}×{frame.shape[1]}"
            first = first or form
            if form != first:
                raise mismatch(f"Frames of {self.path}", f"all to be {first}", form)
            yield frame
