"""Turns a stream's timestamps into frame times, which is what models count in."""

import dataclasses
import math
import numbers
import statistics

from fdtn_tf.errors import mismatch

_INTERVALS_KEPT = 9  # Their median is one frame time, so a few lost frames do not change it.
_SAME_RATE = 1.25  # Periods within this factor differ by jitter, and others by a new rate.
_ROUNDING = (
    0.04  # Frame times. Timestamps in whole milliseconds are off by less, up to 40 a second.
)


@dataclasses.dataclass(frozen=True)
class Clock:
    """The `time` of the newest real frame, if it is known, and the last `intervals`, in seconds."""

    time: float | None = None
    intervals: tuple[float, ...] = ()

    @property
    def period(self) -> float | None:
        """Seconds per frame. It is known from the second timestamp on."""
        return statistics.median_low(self.intervals) if self.intervals else None

    def counts_like(self, other: "Clock") -> bool:
        """False if the two have periods so different that their frame times do not compare."""
        if self.period is None or other.period is None:
            return True
        return 1 / _SAME_RATE < self.period / other.period < _SAME_RATE

    def check(self, time: float) -> float:
        """`time` as a float. Refuses one that is no number, or lies before the newest frame."""
        if not (isinstance(time, numbers.Real) and math.isfinite(time)):
            raise mismatch("time", "a number of seconds", repr(time))
        if self.time is not None and time < self.time:
            raise mismatch("time", f"{self.time} s, that of the newest frame, or later", time)
        return float(time)

    def frames_until(self, time: float) -> float | None:
        """Frame times from the newest real frame to `time`, or None while that is unknown."""
        if self.time is None or self.period is None:
            return None
        frames = (time - self.time) / self.period
        is_whole = round(frames) and abs(frames - round(frames)) < _ROUNDING
        return round(frames) if is_whole else frames

    def with_frame(self, time: float | None, gap: float) -> "Clock":
        """After a real frame at `time`, or else `gap` frame times after the last."""
        if time is None:
            if self.time is None or self.period is None:
                return Clock()
            return Clock(self.time + gap * self.period, self.intervals)
        if self.time is None:
            return Clock(time)
        return Clock(time, (*self.intervals, (time - self.time) / gap)[-_INTERVALS_KEPT:])
