"""What a video's values mean, as a player takes them, and the filters that convert them."""

import dataclasses
from typing import Self

import av

from fdtn_tf.errors import FdtnError
from fdtn_tf.media.filters import Filter

# The codes of FFmpeg, which are those of ITU-T H.273.
UNSPECIFIED = 2
LIMITED_RANGE, FULL_RANGE = 1, 2
_BT709, _BT601, _YCGCO = 1, 6, 8
_CONVERTIBLE = {_BT709, 4, 5, _BT601, 7, 9}
_INCONVERTIBLE = {10: "BT.2020 constant luminance", 11: "YDzDx", 14: "ICtCp", 15: "IPT-C2"}
_HDR_TRANSFERS = {16, 18}  # PQ and HLG.

_HD_WIDTH, _SD_HEIGHT = 1280, 576  # Players take untagged video for BT.709 by these sizes.
# The scaler's default rounds down, which makes 4:2:0 video a level darker.
_EXACT = "bilinear+accurate_rnd+full_chroma_int"


@dataclasses.dataclass(frozen=True)
class Colour:
    """The tags of YUV video, as FFmpeg's codes, and whether it has more than 8 bits."""

    matrix: int = _BT709
    range: int = LIMITED_RANGE
    primaries: int = UNSPECIFIED
    transfer: int = UNSPECIFIED
    is_deep: bool = False

    @classmethod
    def of(cls, frame: av.VideoFrame) -> Self:
        """The colour in which to store frames that are to look like `frame`."""
        is_yuv = _is_yuv(frame)
        is_full = frame.color_range == FULL_RANGE or frame.format.name.startswith("yuvj")
        return cls(
            _shown_matrix(frame) if is_yuv else _BT709,
            FULL_RANGE if is_yuv and is_full else LIMITED_RANGE,
            frame.color_primaries or UNSPECIFIED,
            frame.color_trc or UNSPECIFIED,
            is_deep(frame),
        )

    @property
    def is_hdr(self) -> bool:
        """Whether the values are those of a high dynamic range, which 8 bits cannot hold."""
        return self.is_deep and self.transfer in _HDR_TRANSFERS


def is_deep(frame: av.VideoFrame) -> bool:
    """Whether the frame has more than 8 bits per value."""
    return frame.format.components[0].bits > 8


def has_alpha(frame: av.VideoFrame) -> bool:
    """Whether the frame can be transparent."""
    return frame.format.has_palette or any(part.is_alpha for part in frame.format.components)


def subsampling(frame: av.VideoFrame) -> str:
    """How much of its colour the frame has: "420", "422" or "444". RGB and grey count as "420"."""
    if not _is_yuv(frame) or frame.format.chroma_height(2) == 1:
        return "420"
    return "422" if frame.format.chroma_width(2) == 1 else "444"


def to_rgb(frame: av.VideoFrame) -> list[Filter]:
    """Filters that give frames of this form as shown on black: RGB with 8 or 16 bits."""
    chain, matrix = _as_shown(frame)
    # The scaler gets the colours of 4:2:0 wrong in packed 16-bit RGB, so that one is planar.
    return [*chain, *_scale(matrix, "gbrp16le" if is_deep(frame) else "rgb24")]


def to_yuv(frame: av.VideoFrame, form: str, colour: Colour, size: str = "") -> list[Filter]:
    """Filters that give frames of this form in the pixel format `form`, with these tags.

    `size` has the scale filter's arguments for another size, such as `"w=640:h=360"`.
    """
    chain, matrix = _as_shown(frame)
    target = f"out_color_matrix={colour.matrix}:out_range={colour.range}"
    return [*chain, *_scale(matrix, form, target, size)]


def _scale(matrix: int, form: str, *arguments: str) -> list[Filter]:
    given = f"flags={_EXACT}", f"in_color_matrix={matrix}", *filter(None, arguments)
    return [("scale", ":".join(given)), ("format", form)]


def _as_shown(frame: av.VideoFrame) -> tuple[list[Filter], int]:
    """Filters that see to what the scaler cannot, and the matrix of their result."""
    chain: list[Filter] = []
    matrix = _shown_matrix(frame)
    if _is_yuv(frame) and frame.colorspace == _YCGCO:
        same_light = "iprimaries=bt709:primaries=bt709:itrc=bt709:trc=bt709"
        chain.append(("colorspace", f"ispace=ycgco:space=bt709:{same_light}"))
    if has_alpha(frame):
        chain += _scale(matrix, "gbrap16le" if is_deep(frame) else "gbrap")
        # Premultiplied and then made opaque, the picture is the one over black.
        chain += [("premultiply", "inplace=1"), ("lutrgb", "a=maxval")]
    return chain, matrix


def _is_yuv(frame: av.VideoFrame) -> bool:
    return not frame.format.is_rgb and len(frame.format.components) >= 3


def _shown_matrix(frame: av.VideoFrame) -> int:
    if frame.colorspace in _INCONVERTIBLE:
        name = _INCONVERTIBLE[frame.colorspace]
        raise FdtnError(f"The video's colours are stored as {name}, which FFmpeg cannot convert.")
    if frame.colorspace in _CONVERTIBLE:
        return frame.colorspace
    is_hd = frame.width >= _HD_WIDTH or frame.height > _SD_HEIGHT
    return _BT709 if is_hd or frame.colorspace == _YCGCO else _BT601
