"""A frame as callers have it, taken apart into the layers that are drawn, and put together again.

The first layer is the one that motion is measured on. The others move along with it.
"""

import dataclasses
from collections.abc import Callable, Sequence
from typing import TypeAlias

import av
import numpy as np

from fdtn_tf.media.colour import has_alpha, is_deep, subsampling

Frame: TypeAlias = np.ndarray | av.VideoFrame

_TAGS = "colorspace", "color_range", "color_primaries", "color_trc"
_WITH_ALPHA = 4  # Channels.
_PACKED_RGB = "rgb24", "bgr24", "rgba", "bgra"


@dataclasses.dataclass(frozen=True)
class Layers:
    """`arrays` `[H, W, C]`, which may differ in size, and the way to `join` such arrays."""

    arrays: Sequence[np.ndarray]
    join: Callable[[Sequence[np.ndarray]], Frame]


def of_array(frame: np.ndarray) -> Layers:
    """Of `[H, W]` grey, or of `[H, W, C]`, where a fourth channel is alpha."""
    if frame.ndim == 2:
        return Layers([frame[..., None]], lambda arrays: arrays[0][..., 0])
    if frame.ndim == 3 and frame.shape[2] == _WITH_ALPHA:
        return Layers([frame[..., :3], frame[..., 3:]], np.dstack)
    return Layers([frame], lambda arrays: arrays[0])


def of_video_frame(frame: av.VideoFrame, form: str | None = None) -> Layers:
    """The planes of YUV as they are stored, or else RGB. `form` forces "rgb24" or "gray"."""
    name, size, time_base = frame.format.name, (frame.width, frame.height), frame.time_base
    tags = {tag: getattr(frame, tag) for tag in _TAGS}
    form = form or _working_format(frame)
    working = frame if form == name else frame.reformat(format=form, dst_color_range=_range(frame))
    packed = of_array(working.to_ndarray()) if working.format.is_rgb else None

    def join(arrays: Sequence[np.ndarray]) -> av.VideoFrame:
        if packed:
            result = av.VideoFrame.from_ndarray(np.ascontiguousarray(packed.join(arrays)), form)
        else:
            result = av.VideoFrame(*size, form)
            for plane, array in zip(_planes(result), arrays, strict=True):
                plane[:] = _narrowed(array, _spare_bits(result))
        for tag, value in tags.items():
            setattr(result, tag, value)
        if form != name:
            result = result.reformat(format=name, dst_color_range=_range(result))
        if time_base:
            result.time_base = time_base
        return result

    if packed:
        return Layers(packed.arrays, join)
    spare = _spare_bits(working)
    return Layers([plane << spare if spare else plane for plane in _planes(working)], join)


def _range(frame: av.VideoFrame) -> int | None:
    return frame.color_range or None


def _working_format(frame: av.VideoFrame) -> str:
    """The frame's own pixel format if it can be drawn in, or else the nearest that can."""
    form, parts = frame.format, frame.format.components
    if form.is_rgb or form.has_palette:
        plain = ("rgba64le", "rgba") if has_alpha(frame) else ("rgb48le", "rgb24")
        return form.name if form.name in _PACKED_RGB else plain[not is_deep(frame)]
    if form.name.startswith(("yuv", "gray")) and not form.is_big_endian and parts[0].bits <= 16:
        return form.name
    return f"yuv{'a' * has_alpha(frame)}{subsampling(frame)}p{'16le' * is_deep(frame)}"


def _planes(frame: av.VideoFrame) -> list[np.ndarray]:
    """Views `[H, W, 1]` of the planes. A mirrored frame's rows may run backwards in memory."""
    kind = np.dtype("<u2" if is_deep(frame) else "u1")
    views = []
    for plane in frame.planes:
        rows = np.frombuffer(plane, kind).reshape(plane.height, -1)  # type: ignore[call-overload]
        views.append(rows[:: 1 if plane.line_size > 0 else -1, : plane.width, None])
    return views


def _spare_bits(frame: av.VideoFrame) -> int:
    """By how many bits the values fall short of their type's range: 6 for 10-bit video."""
    return -frame.format.components[0].bits % 8


def _narrowed(array: np.ndarray, bits: int) -> np.ndarray:
    """`array` without its lowest `bits`, rounded."""
    if not bits:
        return array
    half = 1 << (bits - 1)
    return (np.minimum(array, np.iinfo(array.dtype).max - half) + half) >> bits
