"""Video files and GIFs, decoded by FFmpeg."""

import contextlib
import itertools
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.media.footage import Footage, Playback
from fdtn_tf.media.frames import check_size

_SLACK = 4  # Frames by which a header may overstate the length of a whole file.
_SEEK_LEAD = 64  # Frames by which a seek that landed too late is tried earlier, before the start.


class Video(Footage):
    """A file's first video stream that is not cover art, as upright uint8 RGB frames."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        with self._open() as (container, stream):
            check_size(stream.height or 1, stream.width or 1)
            first = next(container.decode(stream), None)
            if first is None:
                raise FdtnError(f"{path} has no frames.")
            self.turns = round(first.rotation / 90) % 4
            aspect = Fraction(stream.sample_aspect_ratio or 1)
            self.playback = Playback(
                Fraction(stream.guessed_rate or stream.average_rate or Playback.rate),
                1 / aspect if self.turns % 2 else aspect,
                stream.codec_context.color_primaries,
                stream.codec_context.color_trc,
            )
            # A GIF's frames build on each other, and a bare stream has no times to seek to.
            self.origin = first.time if container.format.name != "gif" else None
            if self.origin is not None and container.duration:
                seconds = container.duration / av.time_base
                if stream.duration and stream.time_base:  # The sound may last longer.
                    seconds = float(stream.duration * stream.time_base)
                self.length = round(seconds * self.playback.rate)
                return
        self.origin = None
        with self._open() as (container, stream):
            self.length = sum(1 for packet in container.demux(stream) if packet.size)

    @contextlib.contextmanager
    def _open(self) -> Iterator[tuple[av.container.InputContainer, av.VideoStream]]:
        try:
            # An absolute path keeps FFmpeg from taking a name with a colon for a protocol.
            with av.open(str(self.path.resolve()), "r", metadata_errors="ignore") as container:
                cover = av.stream.Disposition.attached_pic
                streams = [s for s in container.streams.video if not s.disposition & cover]
                if not streams:
                    raise FdtnError(f"{self.path} has no video stream.")
                yield container, streams[0]
        except av.FFmpegError as error:
            raise FdtnError(
                f"{self.path} is empty, cut off, or not a video: {error.strerror}."
            ) from error

    def _read(self, start: int, stop: float) -> Iterator[np.ndarray]:
        with self._open() as (container, stream):
            stream.thread_type = "AUTO"
            frame = None
            for position, frame in self._decode(container, stream, start):
                if position >= stop:
                    return
                if position >= start:
                    upright = np.rot90(frame.to_ndarray(format="rgb24"), self.turns)
                    yield np.ascontiguousarray(upright)

            if frame and self.origin is not None:
                # FFmpeg takes the end of a file for the end of its video.
                end = frame.time + float(frame.duration * (stream.time_base or 0))
                promised = _promised_seconds(container, stream)
                if promised > end + _SLACK / self.playback.rate:
                    raise mismatch(f"{self.path} is cut off", f"{promised:.2f} s", f"{end:.2f} s")

    def _decode(
        self, container: av.container.InputContainer, stream: av.VideoStream, start: int
    ) -> Iterator[tuple[int, av.VideoFrame]]:
        """Frames with their positions, from a key frame at or before `start`."""
        if self.origin is None:
            yield from enumerate(container.decode(stream))
            return
        assert stream.time_base
        rate, origin = float(self.playback.rate), self.origin
        if start and stream.codec_context.name == "h264":
            # The first packet names the encoder. Without it, FFmpeg does not allow for the faults
            # of old x264 versions, and decodes their 4:4:4 video to noise after a seek.
            next(container.demux(stream)).decode()
        for lead in (0, _SEEK_LEAD, start):
            if start:
                seconds = origin + max(0, start - lead) / rate
                container.seek(int(seconds / stream.time_base), stream=stream)
            timed = (
                (round((frame.time - origin) * rate), frame) for frame in container.decode(stream)
            )
            first = list(itertools.islice(timed, 1))
            # Containers without an index, such as MPEG-TS, land after the wanted frame.
            if lead >= start or (first and first[0][0] <= start):
                yield from itertools.chain(first, timed)
                return


def _promised_seconds(container: av.container.InputContainer, stream: av.VideoStream) -> float:
    """When the header says that the picture ends, or 0 if it does not say."""
    if clock := stream.metadata.get("DURATION"):  # Matroska's, as hours:minutes:seconds.
        return sum(float(part) * 60**place for place, part in enumerate(clock.split(":")[::-1]))
    if container.format.name == "avi":
        return float(stream.frames * (stream.time_base or 0))
    return float((stream.duration or 0) * (stream.time_base or 0)) if stream.frames else 0
