"""Finds frames that a capture froze in the midst of motion, so that they can count as lost."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from fdtn_tf.media import layers
from fdtn_tf.media.frames import white
from fdtn_tf.retiming.source import Shot

_SMALL = 160, 96  # The width and height at which frames are compared. It averages noise away.
_REGIONS = 10, 6  # The one that changes most counts, so that a small moving object does.
_FAINTEST_MOTION = 1.5  # Levels of 255. A repeat that was compressed again changes by less.
_CONTRAST = 5  # How many times more the frames around a repeat change. No real motion stops so.


class Repeats:
    """Follows the shots of one input, which all have one form. It counts those it has `found`."""

    def __init__(self, longest: float) -> None:
        """A picture that stands for more than `longest` seconds is a real stop."""
        self.found = 0
        self._longest = longest
        self._moved: tuple[np.ndarray, float] | None = None  # The last that did, and its time.
        self._motion = 0.0  # How much that one had changed.

    def is_repeat(self, shot: Shot) -> bool:
        """Judges the next shot by the past alone."""
        is_frozen = self._freezes(shot)
        self.found += is_frozen
        return is_frozen

    def without(self, shots: Iterable[Shot]) -> Iterator[Shot]:
        """`shots`, less the repeats that have motion both before and after them."""
        frozen: list[Shot] = []
        for shot in shots:
            if self._freezes(shot):
                frozen.append(shot)
                continue
            if self._motion > _FAINTEST_MOTION:
                self.found += len(frozen)
            else:
                yield from frozen
            frozen = []
            yield shot
        yield from frozen

    def _freezes(self, shot: Shot) -> bool:
        luma = layers.of_video_frame(shot.frame).arrays[0]
        small = cv2.resize(luma, _SMALL, interpolation=cv2.INTER_AREA)
        small = small * np.float32(255 / white(luma.dtype))
        if self._moved:
            last, time = self._moved
            change = cv2.resize(np.abs(small - last), _REGIONS, interpolation=cv2.INTER_AREA).max()
            is_alike = change < min(_FAINTEST_MOTION, self._motion / _CONTRAST)
            was_moving = self._motion > _FAINTEST_MOTION
            if is_alike and was_moving and shot.time + shot.duration - time <= self._longest:
                return True
            self._motion = float(change)
        self._moved = small, shot.time
        return False
