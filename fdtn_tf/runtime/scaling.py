"""Fields, which have any units and can have gaps, as the frames in [0, 1] that a network takes.

A value that is NaN or infinite is missing.
"""

import dataclasses
from collections.abc import Sequence
from typing import Self

import cv2
import numpy as np


@dataclasses.dataclass(frozen=True)
class Scale:
    """For each channel, the values that become 0 and 1: float64 `[C]`."""

    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, frames: np.ndarray) -> Self:
        """The range of `frames` `[..., C]`. A channel with no value at all has an empty one."""
        limits = [_limits(channel) for channel in np.moveaxis(frames, -1, 0)]
        return cls(*np.transpose(limits))

    @classmethod
    def from_limits(cls, limits: Sequence[float]) -> Self:
        """From the low and the high of each channel in turn. A single pair serves all channels."""
        return cls(np.array(limits[::2], np.float64), np.array(limits[1::2], np.float64))

    def __or__(self, other: "Scale") -> "Scale":
        """The range that holds both."""
        return Scale(np.minimum(self.low, other.low), np.maximum(self.high, other.high))

    @property
    def span(self) -> np.ndarray:
        """The size of the range, or 1 for a channel that is constant or empty."""
        return np.where(self.high > self.low, self.high - self.low, 1.0)

    def to_unit(self, frames: np.ndarray) -> np.ndarray:
        """float32, with NaN where a value is missing."""
        unit = np.empty(frames.shape, np.float32)
        for index in np.ndindex(frames.shape[:-3]):  # Frame by frame, to need little memory.
            # In float64, since a small change on a large offset would not survive the conversion.
            exact = np.subtract(frames[index], self._origin, dtype=np.float64)
            np.divide(exact, self.span, out=unit[index])
        unit[np.isinf(unit)] = np.nan
        return unit

    def from_unit(self, frames: np.ndarray) -> np.ndarray:
        """float64 in the field's own units. A constant channel stays as it was."""
        return self._origin + frames * np.where(self.high > self.low, self.span, 0.0)

    @property
    def _origin(self) -> np.ndarray:
        return np.where(np.isfinite(self.low), self.low, 0.0)


def _limits(values: np.ndarray) -> tuple[float, float]:
    """The least and the greatest of the values that are not missing."""
    known = np.isfinite(values)
    if not known.any():
        return np.inf, -np.inf
    values = values if known.all() else values[known]
    return float(values.min()), float(values.max())


def filled(clip: np.ndarray) -> np.ndarray:
    """float32 `clip` `[T, H, W, C]` with a value in place of each NaN.

    A gap takes on the values around it. A constant in its place would draw an edge that stands
    still, and hold back the motion that is measured near it. A frame with no value at all repeats
    the one before it, or at the start the one after.
    """
    if not np.isnan(clip).any():
        return clip
    result = np.zeros_like(clip)
    for channel in range(clip.shape[3]):
        planes = clip[..., channel]
        known = [time for time, plane in enumerate(planes) if not np.isnan(plane).all()]
        for time in range(len(clip) if known else 0):
            nearest = max((each for each in known if each <= time), default=known[0])
            result[time, ..., channel] = _spread_inward(planes[nearest])
    return result


def _spread_inward(plane: np.ndarray) -> np.ndarray:
    """Fills the gaps of `plane` `[H, W]` from a copy of half its size, which is filled alike."""
    known = ~np.isnan(plane)
    if known.all():
        return plane
    weight = cv2.pyrDown(known.astype(np.float32))
    total = cv2.pyrDown(np.where(known, plane, np.float32(0)))
    coarse = np.divide(total, weight, out=np.full_like(total, np.nan), where=weight > 0)
    return np.where(known, plane, cv2.resize(_spread_inward(coarse), plane.shape[::-1]))
