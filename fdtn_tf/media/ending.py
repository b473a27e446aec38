"""Tells whether a video file is whole. FFmpeg takes the end of a file for the end of its video."""

import collections
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer

from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.media.containers import fraction

_SLACK = 4  # Frames by which a header may overstate the length of a whole file.
_TRANSPORT_PACKETS = 188, 192, 204  # The sizes in bytes that the packets of MPEG-TS come in.


class Ending:
    """Watches the picture `stream` of the file at `path` being read, at `rate` frames a second."""

    def __init__(self, path: Path, stream: av.VideoStream, rate: Fraction) -> None:
        self._path = path
        self._is_transport = stream.container.format.name == "mpegts"
        self._tick = float(fraction(stream.time_base))
        self._promised = _promised_seconds(stream)
        self._slack = float(_SLACK / rate)
        self._reached = 0.0
        self._last_packet: tuple[int | None, bool] = None, False  # Its time; whether it is short.
        self._damaged: collections.deque[int | None] = collections.deque(maxlen=16)  # Times.

    def note_packet(self, packet: av.Packet) -> av.Packet:
        """Takes each packet as it was read, and hands it back."""
        if packet.size:
            self._last_packet = packet.pts, packet.is_corrupt
            end = (packet.pts or packet.dts or 0) + (packet.duration or 0)
            self._reached = max(self._reached, end * self._tick)
        return packet

    def note_frame(self, frame: av.VideoFrame) -> None:
        """Takes each frame as it was decoded."""
        if frame.is_corrupt:
            self._damaged.append(frame.pts)

    def check(self) -> None:
        """Once all is read, raises an `FdtnError` if the file is cut off."""
        time, is_short = self._last_packet
        if self._is_transport:  # It states no length, not even that of a frame.
            size = self._path.stat().st_size
            is_short = time in self._damaged or all(size % each for each in _TRANSPORT_PACKETS)
        if is_short:
            raise FdtnError(f"{self._path} is cut off: it ends in the middle of a packet.")
        if self._promised > self._reached + self._slack:
            lengths = f"{self._promised:.2f} s", f"{self._reached:.2f} s"
            raise mismatch(f"{self._path} is cut off", *lengths)


def _promised_seconds(stream: av.VideoStream) -> float:
    """When the header says that the picture ends, or 0 if it does not say."""
    container, tick = stream.container, fraction(stream.time_base)
    assert isinstance(container, InputContainer)
    if clock := stream.metadata.get("DURATION"):  # Matroska's, as hours:minutes:seconds.
        return sum(float(part) * 60**place for place, part in enumerate(clock.split(":")[::-1]))
    if container.format.name == "avi":
        return float(stream.frames * tick)
    if container.format.name == "flv" and len(container.streams) == 1:
        return (container.duration or 0) / av.time_base
    return float((stream.duration or 0) * tick) if stream.frames else 0
