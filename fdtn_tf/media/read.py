"""Footage: a video or GIF, a folder of images, or a `.npy` file, read as upright frames."""

import collections
import contextlib
import dataclasses
import itertools
import math
import os
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import cv2
import natsort
import numpy as np

from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.media.frames import check_frames, check_size

IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
VIDEO_SUFFIXES = {
    *(".264", ".265", ".3gp", ".avi", ".flv", ".gif", ".h264", ".hevc", ".m2ts", ".m4v", ".mkv"),
    *(".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".webm", ".wmv", ".y4m"),
}


@dataclasses.dataclass(frozen=True)
class Playback:
    """How frames are to be shown."""

    rate: Fraction = Fraction(25)
    pixel_aspect: Fraction = Fraction(1)
    primaries: int = 2  # FFmpeg's codes; 2 is unspecified.
    transfer: int = 2


class Footage:
    """Frames `[H, W, C]`, grey or RGB. Positions count frames at the nominal rate."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.playback = Playback()
        self.length = 0  # For a video, estimated from its duration.

    def frames(self, start: int = 0, stop: float = math.inf) -> Iterator[np.ndarray]:
        return self._uniform(self._read(start, stop))

    def tail(self, count: int) -> np.ndarray:
        """The last `count` frames, or all if there are fewer. Memory holds no others."""
        reach = count + 2
        while True:
            start = max(0, self.length - reach)
            last = collections.deque(self._read(start, math.inf), maxlen=count)
            if len(last) == count or start == 0:
                break
            reach *= 8
        if not last:
            raise FdtnError(f"{self.path} has no frames.")
        return np.stack(list(self._uniform(last)))

    def _read(self, start: int, stop: float) -> Iterator[np.ndarray]:
        raise NotImplementedError

    def _uniform(self, frames: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        first = None
        for frame in frames:
            form = f"{frame.dtype} {list(frame.shape)}"
            if form != (first := first or form):
                raise mismatch(f"Frames of {self.path}", f"all to be {first}", form)
            yield frame


def open_footage(path: Path) -> Footage:
    if path.is_dir():
        return _Folder(path)
    if not path.exists():
        raise mismatch("Input", "a video, a folder of images or a .npy file", f"missing {path}")
    return _Array(path) if path.suffix.lower() == ".npy" else _Video(path)


def find_footage(root: Path) -> list[str]:
    """The videos, `.npy` files and folders of two or more images, relative to `root`.

    `root` itself, as a file or a folder of images, is "". Links to one folder count once.
    """
    found, seen = [], set()

    def is_new(path: str) -> bool:
        status = os.stat(path)  # noqa: PTH116 (strings are several times faster)
        known = (key := (status.st_dev, status.st_ino)) in seen
        seen.add(key)
        return not known

    for folder, subfolders, names in os.walk(root, followlinks=True):
        visible = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX")))
        if not is_new(folder):
            subfolders.clear()
            continue
        subfolders[:] = visible
        inside = folder[len(str(root)) + 1 :].replace(os.sep, "/")
        videos = sorted(_with_suffix(names, VIDEO_SUFFIXES | {".npy"}))
        found += [f"{inside}/{name}".lstrip("/") for name in videos]
        if len(_with_suffix(names, IMAGE_SUFFIXES)) > 1:
            found.append(inside)
    return [""] if root.is_file() else found


def list_images(folder: Path) -> list[Path]:
    """In natural order, so that `frame2` comes before `frame10`."""
    images = _with_suffix((file.name for file in folder.iterdir()), IMAGE_SUFFIXES)
    if not images:
        raise mismatch(str(folder), f"images ({', '.join(sorted(IMAGE_SUFFIXES))})", "none")
    return [folder / name for name in natsort.natsorted(images, alg=natsort.ns.IGNORECASE)]


def read_image(file: Path) -> np.ndarray:
    """`[H, W, C]`, turned as its EXIF data says, in its own bit depth and without alpha."""
    data = np.fromfile(file, np.uint8)
    image = cv2.imdecode(data, cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH) if data.size else None
    if image is None:
        raise FdtnError(f"{file} is empty, cut off, or not an image.")
    image = np.ascontiguousarray(np.atleast_3d(image)[..., ::-1])
    check_frames(image, "HWC")
    return image


def _with_suffix(names: Iterable[str], suffixes: set[str]) -> list[str]:
    return [
        name for name in names if name[0] != "." and name[name.rfind(".") :].lower() in suffixes
    ]


class _Folder(Footage):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.files = list_images(path)
        self.length = len(self.files)

    def _read(self, start: int, stop: float) -> Iterator[np.ndarray]:
        return map(read_image, self.files[start : int(min(stop, len(self.files)))])


class _Array(Footage):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        try:
            self.array = np.lib.format.open_memmap(path, "r")
        except ValueError as error:
            raise FdtnError(f"{path} is empty, cut off, or not an array: {error}") from error
        check_frames(self.array[-1:] if self.array.ndim == 4 else self.array, "THWC")
        self.length = len(self.array)

    def _read(self, start: int, stop: float) -> Iterator[np.ndarray]:
        for frame in self.array[start : int(min(stop, len(self.array)))]:
            check_frames(frame, "HWC")
            yield np.array(frame)


class _Video(Footage):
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
            for position, frame in self._decode(container, stream, start):
                if position >= stop:
                    return
                if position >= start:
                    yield np.ascontiguousarray(
                        np.rot90(frame.to_ndarray(format="rgb24"), self.turns)
                    )

    def _decode(
        self, container: av.container.InputContainer, stream: av.VideoStream, start: int
    ) -> Iterator[tuple[int, av.VideoFrame]]:
        """Frames with their positions, from a key frame at or before `start`."""
        if self.origin is None:
            yield from enumerate(container.decode(stream))
            return
        assert stream.time_base
        rate, origin = self.playback.rate, self.origin
        for lead in (0, 64, start):
            if start:
                container.seek(
                    int((origin + max(0, start - lead) / rate) / stream.time_base), stream=stream
                )
            timed = (
                (round((frame.time - origin) * rate), frame) for frame in container.decode(stream)
            )
            first = list(itertools.islice(timed, 1))
            # Containers without an index, such as MPEG-TS, land after the wanted frame.
            if lead >= start or (first and first[0][0] <= start):
                yield from itertools.chain(first, timed)
                return
