"""Frames to a video, a GIF, a folder of PNG files, or a `.npy` file."""

import itertools
import re
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from fdtn_tf import files
from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.media.encoding import CONTAINERS, Encoder, check_standard_range, square_width
from fdtn_tf.media.filters import Filters
from fdtn_tf.media.footage import Playback
from fdtn_tf.media.frames import to_bytes

_FASTEST_GIF = Fraction(50)  # Browsers show a frame of less than 20 ms for 100 ms.
_FRAME_NAME = re.compile(r"\d{4}\.png")


def check_output(path: Path, overwrite: bool, source: Path) -> None:
    """Refuses a path that `write_frames` should not write, before any work is done."""
    files.check_apart(path, source)
    kinds = [*CONTAINERS, ".gif", ".npy"]
    if path.is_dir():
        for file in path.iterdir():
            if not (file.name.startswith(".") or _FRAME_NAME.fullmatch(file.name)):
                raise FdtnError(f"{path} holds more than frames ({file.name}): choose another.")
    elif path.suffix and path.suffix.lower() not in kinds:
        raise mismatch("Output", f"a folder or a name ending in {', '.join(kinds)}", path)
    files.check_free(path, overwrite)


def write_frames(
    path: Path, frames: Iterable[np.ndarray], count: int, playback: Playback | None = None
) -> None:
    """Writes `count` frames `[H, W, C]` as they come, in the form that the suffix names."""
    if path.is_dir():
        outdated = [file for file in path.iterdir() if _FRAME_NAME.fullmatch(file.name)]
        with files.staged_in(path, outdated) as draft:
            _write_images(draft, frames)
        return
    suffix, rest = path.suffix.lower(), iter(frames)
    first = next(rest)
    frames = itertools.chain([first], rest)
    with files.staged(path) as draft:
        if suffix == ".npy":
            _write_array(draft, frames, (count, *first.shape), first.dtype)
        elif suffix == ".gif":
            _write_gif(draft, frames, first.shape[:2], playback or Playback())
        elif suffix:
            _write_video(draft, frames, first.shape[:2], playback or Playback())
        else:
            _write_images(draft, frames)


def _write_array(
    file: Path, frames: Iterable[np.ndarray], shape: tuple[int, ...], dtype: np.dtype
) -> None:
    header = {"descr": dtype.str, "fortran_order": False, "shape": shape}
    with file.open("wb") as stream:
        np.lib.format.write_array_header_1_0(stream, header)
        stream.writelines(frame.tobytes() for frame in frames)


def _write_images(folder: Path, frames: Iterable[np.ndarray]) -> None:
    folder.mkdir(exist_ok=True)
    for number, frame in enumerate(frames, 1):
        pixels = frame if frame.dtype == np.uint16 else to_bytes(frame)
        (folder / f"{number:04}.png").write_bytes(cv2.imencode(".png", pixels[..., ::-1])[1].data)


def _write_video(
    file: Path, frames: Iterable[np.ndarray], size: tuple[int, int], playback: Playback
) -> None:
    with av.open(str(file), "w", format=CONTAINERS[file.suffix.lower()]) as container:
        encoder = Encoder(container, size, playback)
        conform = Filters(encoder.conform)
        for number, frame in enumerate(frames):
            encoder.write(conform(_picture(frame, playback.colour.is_deep)), number)
        encoder.finish()


def _write_gif(
    file: Path, frames: Iterable[np.ndarray], size: tuple[int, int], playback: Playback
) -> None:
    check_standard_range(playback, "a GIF")
    rate, width = min(playback.rate, _FASTEST_GIF), square_width(size[1], playback)
    with av.open(str(file), "w", format="gif") as container:
        stream = container.add_stream("gif", rate, height=size[0], width=width, pix_fmt="pal8")
        assert isinstance(stream, av.VideoStream)
        for number, frame in enumerate(frames):
            picture = _with_palette(_picture(frame).reformat(width))
            picture.pts, picture.time_base = number, 1 / rate
            container.mux(stream.encode(picture))
        container.mux(stream.encode())


def _picture(frame: np.ndarray, is_deep: bool = False) -> av.VideoFrame:
    keeps_depth = is_deep and frame.dtype == np.uint16
    rgb = np.broadcast_to(frame if keeps_depth else to_bytes(frame), (*frame.shape[:2], 3))
    return av.VideoFrame.from_ndarray(rgb.copy(), "rgb48le" if keeps_depth else "rgb24")


def _with_palette(picture: av.VideoFrame) -> av.VideoFrame:
    """The picture in its own best 256 colours."""
    graph = av.filter.Graph()
    source = graph.add_buffer(
        width=picture.width, height=picture.height, format=picture.format, time_base=_FASTEST_GIF
    )
    split, use = graph.add("split"), graph.add("paletteuse", "dither=none")
    palette = graph.add("palettegen", "stats_mode=single:reserve_transparent=0")
    graph.link_nodes(source, split, use, graph.add("buffersink"))
    split.link_to(palette, 1)
    palette.link_to(use, 0, 1)
    graph.configure()
    picture.pts = 0
    graph.push(picture)
    graph.push(None)
    result = graph.pull()
    assert isinstance(result, av.VideoFrame)
    return result
