"""Where the input's times lie among the output's slots."""

import dataclasses
from fractions import Fraction

# A longer time without a frame is a pause, as in a screen recording, and no loss.
_LONGEST_GAP = 0.5  # Seconds.
_LONGEST_GAP_FRAMES = 2.5  # For slow footage, where one lost frame is already longer.
_SAME_RATIO = 0.002  # 29.97 and 60 frames a second count as one to two.
_UNNOTICED = 0.1  # The share of a frame time by which a real frame may be shown early or late.


@dataclasses.dataclass(frozen=True)
class Grid:
    """Slot 0 is at the input's time `origin`. The rates are in frames per second."""

    origin: float
    rate: Fraction
    input_rate: Fraction

    @property
    def longest_gap(self) -> float:
        """The longest time, in seconds, across which frames are made."""
        return max(_LONGEST_GAP, float(_LONGEST_GAP_FRAMES / self.input_rate))

    def time(self, slot: float) -> float:
        """The input's time of `slot`."""
        return self.origin + slot / float(self.rate)

    def place(self, time: float) -> float:
        """Where a real frame lies among the slots. A whole number means that it takes that slot.

        If one rate is a multiple of the other, each frame takes the nearest slot, however its time
        jitters. Between other rates, such as 24 and 60, that would make the motion judder.
        """
        place = (time - self.origin) * float(self.rate)
        slower, faster = sorted((self.rate, self.input_rate))
        is_multiple = abs(faster / (slower * round(faster / slower)) - 1) < _SAME_RATIO
        reach = (0.5 if is_multiple else _UNNOTICED) * self.rate / faster
        return round(place) if abs(place - round(place)) <= reach else place
