"""A video's frame rate. Headers may give an average, which lost frames lower, or a mere unit."""

from collections.abc import Iterable
from fractions import Fraction

import av
import numpy as np

from fdtn_tf.media.containers import fraction

DEFAULT_RATE = Fraction(25)
PACKETS_TO_MEASURE = 120

_COMMON_RATES = 10, 12, 15, 20, 24, 25, 30, 48, 50, 60, 90, 100, 120, 144, 240
_SAME_RATE = 0.03  # How far jitter and rounded times move a measured rate.
_HIGHEST_STATED = 240  # A header that states more gives the unit of its times, and no rate.


def measured_rate(stream: av.VideoStream, packets: Iterable[av.Packet]) -> Fraction:
    """Frames per second of the consecutive `packets` of `stream`, apart from gaps and pauses.

    A rate that the header states, or else a common one, is taken if it is close.
    """
    stated = [fraction(rate) for rate in (stream.guessed_rate, stream.average_rate) if rate]
    intervals = np.diff(np.unique([packet.pts for packet in packets if packet.pts is not None]))
    if not len(intervals):
        return next((rate for rate in stated if rate <= _HIGHEST_STATED), DEFAULT_RATE)
    period = np.quantile(intervals, 0.25, method="higher")
    for _ in range(3):  # Each round comes closer to the middle of intervals that jitter.
        period = intervals[np.abs(intervals - period) <= period / 2].mean()
    measured = 1 / (Fraction(period) * fraction(stream.time_base, 1))
    for rate in *stated[:1], *map(Fraction, _COMMON_RATES), *stated[1:]:
        if abs(rate / measured - 1) < _SAME_RATE:
            return rate
    return measured.limit_denominator(max(100, round(1 / measured)))
