"""How a live input relates to the clock: when its frames are overdue, and when we are behind."""

import collections

_GRACE = 0.075  # Seconds by which a frame may be later than any recent one, before it is replaced.
_MEMORY = 2.0  # Seconds. FFmpeg sends Matroska in bursts of up to one.
_TOLERATED_LAG = 0.25  # Seconds that a frame may have waited before any is skipped.
_LONGEST_LAG = 2.0  # From here on, frames are skipped even while the lag shrinks.
_FRAMES_TIMED = 15  # The time that a frame takes is the mean of this many,
_OUTLIERS = 3  # less the slowest, such as the first ones, which set up the model.


class Pace:
    """Follows an input whose frames are `period` seconds apart. Clock times are `monotonic`'s."""

    def __init__(self, period: float) -> None:
        self._period = period
        self._work: collections.deque[float] = collections.deque(maxlen=_FRAMES_TIMED)
        # When recent frames came, and how long after their own time. The first is the tardiest.
        self._delays: collections.deque[tuple[float, float]] = collections.deque()

    def note_frame(self, time: float, arrival: float) -> None:
        """Takes the `time` that a frame has in the input, and the clock time of its `arrival`."""
        delays = self._delays
        while delays and delays[-1][1] <= arrival - time:
            delays.pop()
        delays.append((arrival, arrival - time))
        while delays[0][0] < arrival - _MEMORY:
            delays.popleft()

    def note_work(self, seconds: float) -> None:
        """Takes how long a frame took that was not skipped."""
        self._work.append(seconds)

    def deadline(self, time: float) -> float:
        """The clock time by which the frame for the input's `time` should have come."""
        return time + self._delays[0][1] + _GRACE

    def is_behind(self, lag: float) -> bool:
        """Whether a frame that has waited `lag` seconds is a sign that we cannot keep up."""
        usual = sorted(self._work)[:-_OUTLIERS]
        is_slow = sum(usual) > self._period * len(usual)
        return lag > (_TOLERATED_LAG if is_slow else _LONGEST_LAG)
