"""One clock for an input whose own restarts, as that of MPEG-TS files joined end to end does."""

import collections

import av

from fdtn_tf.media.containers import fraction

_LEAP = 60  # Seconds without any packet. More is another clock, and less is a pause.
_SETBACK = 0.1  # Seconds. Packets that a network has swapped are closer than that.


class Splicer:
    """Moves each part of an input to the end of the part before. All streams move alike."""

    def __init__(self) -> None:
        self._offsets = [0.0]  # Seconds, for each part so far.
        self._parts: dict[int, int] = collections.defaultdict(int)  # The one each stream is in.
        self._latest: dict[int, float] = {}  # Each stream's last decoding time, on the one clock.
        self._end: float | None = None  # Of all that has been seen.

    def splice(self, packet: av.Packet) -> None:
        """Changes the times of `packet`, which is the next one of any stream."""
        if packet.pts is None or packet.dts is None:
            return
        index, tick = packet.stream.index, float(fraction(packet.time_base))
        if index not in self._latest or packet.stream.type == "subtitle":
            self._parts[index] = len(self._offsets) - 1
        elif self._has_jumped(index, packet.dts * tick + self._offsets[self._parts[index]]):
            if self._parts[index] == len(self._offsets) - 1:  # This stream is the first to jump.
                self._offsets.append((self._end or 0) - packet.pts * tick)
            self._parts[index] = len(self._offsets) - 1
        ticks = round(self._offsets[self._parts[index]] / tick)
        packet.pts, packet.dts = packet.pts + ticks, packet.dts + ticks
        self._latest[index] = packet.dts * tick
        if packet.stream.type != "subtitle":
            end = (packet.pts + (packet.duration or 0)) * tick
            self._end = end if self._end is None else max(self._end, end)

    def _has_jumped(self, index: int, time: float) -> bool:
        return not self._latest[index] - _SETBACK <= time <= (self._end or 0) + _LEAP
