"""Video files and GIFs, decoded by FFmpeg."""

import bisect
import collections
import contextlib
import dataclasses
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from fdtn_tf.errors import FdtnError
from fdtn_tf.media import colour, containers, rates
from fdtn_tf.media.containers import fraction
from fdtn_tf.media.ending import Ending
from fdtn_tf.media.filters import Filters
from fdtn_tf.media.footage import Footage, Playback
from fdtn_tf.media.frames import check_size
from fdtn_tf.media.orientation import Orientation

_SEEK_LEAD = 64  # Frames by which a seek that landed too late is tried earlier, before the start.
_CUMULATIVE = "gif", "apng"  # Their frames build on each other, so they are read from the first.
_ENDING = 16  # The packets that the rate at the end is measured on.


class Video(Footage):
    """A file's first video stream that is not cover art, as a player shows it.

    Frames are RGB: uint8, or uint16 if the video has more than 8 bits.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.origin: float | None = None  # The first frame's time, if positions follow from times.
        self.key_frames: list[tuple[int, int]] = []  # Otherwise their positions and byte offsets.
        with self._open() as (container, stream):
            check_size(stream.codec_context.height or 1, stream.codec_context.width or 1)
            packets = container.demux(stream)
            head = list(itertools.islice(packets, rates.PACKETS_TO_MEASURE))
            first = next(_decoded(stream, itertools.chain(head, packets)), None)
            if first is None:
                raise FdtnError(f"{path} has no frames.")
            self.orientation = Orientation.of_frame(first)
            self.playback = Playback.of(stream, first, rates.measured_rate(stream, head))
            has_one_clock = not containers.clock_may_jump(container) and first.pts is not None
            if has_one_clock and container.duration and container.format.name not in _CUMULATIVE:
                self.origin, seconds = _seconds(first, stream), container.duration / av.time_base
                if stream.duration:  # The sound may last longer.
                    seconds = float(stream.duration * fraction(stream.time_base))
                self.length = round(seconds * self.playback.rate)
                return
        self._count_packets()

    def final_playback(self) -> Playback:
        """`playback` with the rate of the last frames, which differs if the rate varies."""
        with self._open() as (container, stream):
            _, packets = self._seek(container, stream, max(0, self.length - _ENDING))
            last = collections.deque(packets, maxlen=_ENDING)
            return dataclasses.replace(self.playback, rate=rates.measured_rate(stream, last))

    def _count_packets(self) -> None:
        with self._open() as (container, stream):
            can_seek = containers.clock_may_jump(container)
            for packet in container.demux(stream):
                if can_seek and packet.is_keyframe and packet.pos is not None:
                    self.key_frames.append((self.length, packet.pos))
                self.length += packet.size > 0

    @contextlib.contextmanager
    def _open(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        try:
            with containers.open_input(self.path) as container:
                yield container, containers.picture_stream(container, self.path)
        except av.FFmpegError as error:
            raise containers.unreadable(self.path, error) from error

    def _read(self, start: int, stop: float) -> Iterator[np.ndarray]:
        to_rgb = Filters(colour.to_rgb)
        with self._open() as (container, stream):
            stream.codec_context.thread_type = "AUTO"
            for position, frame in self._decode(container, stream, start):
                if position >= stop:
                    return
                if position >= start:
                    yield self.orientation.upright(to_rgb(frame).to_ndarray())

    def _decode(
        self, container: InputContainer, stream: av.VideoStream, start: int
    ) -> Iterator[tuple[int, av.VideoFrame]]:
        """Frames with their positions, from a key frame at or before `start`."""
        if start and stream.codec_context.name == "h264" and self.origin is not None:
            # The first packet names the encoder. Without it, FFmpeg does not allow for the faults
            # of old x264 versions, and decodes their 4:4:4 video to noise after a seek.
            next(container.demux(stream)).decode()
        first, packets = self._seek(container, stream, start)
        ending = Ending(self.path, stream, self.playback.rate)
        for count, frame in enumerate(_decoded(stream, map(ending.note_packet, packets)), first):
            ending.note_frame(frame)
            yield count if self.origin is None else self._position(frame, stream), frame
        ending.check()

    def _seek(
        self, container: InputContainer, stream: av.VideoStream, start: int
    ) -> tuple[int, Iterator[av.Packet]]:
        """The position of a key frame at or before `start`, and the packets from there on."""
        if self.origin is None:
            passed = bisect.bisect(self.key_frames, start, key=lambda entry: entry[0])
            position, offset = self.key_frames[passed - 1] if passed else (0, 0)
            if position:
                container.seek(offset, unsupported_byte_offset=True)
            return position, container.demux(stream)
        if not start:
            return 0, container.demux(stream)
        for lead in (0, _SEEK_LEAD, start):
            seconds = self.origin + max(0, start - lead) / self.playback.rate
            container.seek(int(seconds / fraction(stream.time_base)), stream=stream)
            packets = container.demux(stream)
            first = next(packets)
            # Containers without an index land after the wanted frame.
            if first.pts is not None and self._position(first, stream) <= start:
                break
        return start, itertools.chain([first], packets)

    def _position(self, timed: av.VideoFrame | av.Packet, stream: av.VideoStream) -> int:
        assert self.origin is not None
        return round((_seconds(timed, stream) - self.origin) * self.playback.rate)


def _decoded(stream: av.VideoStream, packets: Iterable[av.Packet]) -> Iterator[av.VideoFrame]:
    return itertools.chain.from_iterable(map(containers.decoder_of(stream).decode, packets))


def _seconds(timed: av.VideoFrame | av.Packet, stream: av.VideoStream) -> float:
    return float((timed.pts or 0) * fraction(stream.time_base))
