"""Frames to a video, a GIF, a folder of PNG files, or a `.npy` file."""

import itertools
from collections.abc import Iterable
from pathlib import Path

import av
import cv2
import numpy as np

from fdtn_tf import files
from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.media.footage import Playback
from fdtn_tf.media.frames import to_bytes
from fdtn_tf.media.read import IMAGE_SUFFIXES

_H264 = "libx264", {"crf": "14", "preset": "veryfast"}
_CODECS = {
    ".mp4": _H264,
    ".m4v": _H264,
    ".mov": _H264,
    ".mkv": _H264,
    ".avi": ("libx264", _H264[1] | {"bf": "0"}),
    ".webm": ("libvpx-vp9", {"crf": "16", "b": "0", "cpu-used": "5"}),
}
_CONTAINERS = {".mkv": "matroska", ".m4v": "mp4"}  # FFmpeg names the others by their suffix.
_BT709, _LIMITED_RANGE = 1, 1  # FFmpeg's codes.


def check_output(path: Path, overwrite: bool, source: Path) -> None:
    """Refuses a path that `write_frames` should not write, before any work is done."""
    holders = source.resolve(), *source.resolve().parents
    if path.exists() and any(map(path.samefile, holders)):
        raise FdtnError(f"The output {path} would replace the input. Choose another path.")
    kinds = [*_CODECS, ".gif", ".npy"]
    if path.is_dir():
        for file in path.iterdir():
            is_hidden_file = file.name.startswith(".") and not file.is_dir()
            if file.suffix.lower() not in IMAGE_SUFFIXES and not is_hidden_file:
                raise FdtnError(f"{path} holds more than frames ({file.name}): choose another.")
    elif path.suffix and path.suffix.lower() not in kinds:
        raise mismatch("Output", f"a folder or a name ending in {', '.join(kinds)}", path)
    files.check_free(path, overwrite)


def write_frames(
    path: Path, frames: Iterable[np.ndarray], count: int, playback: Playback | None = None
) -> None:
    """Writes `count` frames `[H, W, C]` as they come, in the form that the suffix names."""
    suffix = "" if path.is_dir() else path.suffix.lower()
    rest = iter(frames)
    first = next(rest)
    frames = itertools.chain([first], rest)
    with files.staged(path) as draft:
        if suffix == ".npy":
            _write_array(draft, frames, (count, *first.shape), first.dtype)
        elif suffix:
            _write_video(draft, suffix, frames, first.shape, playback or Playback())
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
    folder.mkdir()
    for number, frame in enumerate(frames, 1):
        pixels = frame if frame.dtype == np.uint16 else to_bytes(frame)
        (folder / f"{number:04}.png").write_bytes(cv2.imencode(".png", pixels[..., ::-1])[1].data)


def _write_video(
    file: Path,
    suffix: str,
    frames: Iterable[np.ndarray],
    shape: tuple[int, ...],
    playback: Playback,
) -> None:
    pictures: Iterable[av.VideoFrame] = (
        av.VideoFrame.from_ndarray(
            np.broadcast_to(to_bytes(frame), (*shape[:2], 3)).copy(), "rgb24"
        )
        for frame in frames
    )
    with av.open(str(file), "w", format=_CONTAINERS.get(suffix, suffix[1:])) as container:
        codec, options = _CODECS.get(suffix, ("gif", {}))
        stream = container.add_stream(codec, playback.rate, options)
        assert isinstance(stream, av.VideoStream)
        stream.height, stream.width = shape[:2]
        context = stream.codec_context
        if codec == _H264[0]:
            context.sample_aspect_ratio = playback.pixel_aspect
        else:  # Players see no pixel aspect in the others, so their pixels are made square.
            stream.width = max(1, round(shape[1] * playback.pixel_aspect))
            pictures = (picture.reformat(stream.width) for picture in pictures)
        if codec == "gif":
            stream.pix_fmt = "pal8"
            pictures = map(_with_palette, pictures)
        else:
            # Subsampled colour plays everywhere, but needs even sides.
            stream.pix_fmt = "yuv444p" if stream.height % 2 or stream.width % 2 else "yuv420p"
            context.colorspace, context.color_range = _BT709, _LIMITED_RANGE
            context.color_primaries, context.color_trc = playback.primaries, playback.transfer
            pictures = (
                picture.reformat(
                    format=stream.pix_fmt, dst_colorspace="itu709", dst_color_range="MPEG"
                )
                for picture in pictures
            )
        for number, picture in enumerate(pictures):
            picture.pts, picture.time_base = number, 1 / playback.rate
            container.mux(stream.encode(picture))
        container.mux(stream.encode())


def _with_palette(picture: av.VideoFrame) -> av.VideoFrame:
    """The picture in its own best 256 colours."""
    graph = av.filter.Graph()
    source = graph.add_buffer(
        width=picture.width, height=picture.height, format=picture.format, time_base=Playback.rate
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
