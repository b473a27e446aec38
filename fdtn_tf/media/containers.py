"""Opens what FFmpeg reads, and finds the picture in it."""

from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from fdtn_tf.errors import FdtnError

# Ordinary AVI files have tags that are not UTF-8. PyAV 19 takes them unasked, and has no argument.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__ < "19" else {}


def open_input(
    source: Path | str, form: str | None = None, options: Mapping[str, str] | None = None
) -> InputContainer:
    """Opens a file, or a URL or device given as a string, with FFmpeg's `-f form` and `options`."""
    # An absolute path keeps FFmpeg from taking a name with a colon for a protocol.
    name = str(source.absolute() if isinstance(source, Path) else source)
    return av.open(name, "r", form, container_options=dict(options or {}), **_ANY_TAGS)


def unreadable(name: object, error: av.FFmpegError) -> FdtnError:
    """The error for a source that FFmpeg gave up on, for the caller to raise."""
    if isinstance(error, av.InvalidDataError | av.EOFError):
        return FdtnError(f"{name} is empty, cut off, or not a video: {error.strerror}.")
    return FdtnError(f"{name} cannot be read: {error.strerror}.")


def picture_stream(container: InputContainer, name: object) -> av.VideoStream:
    """The first video stream that is not cover art. `name` is the source's, for messages."""
    cover = av.stream.Disposition.attached_pic
    streams = [stream for stream in container.streams.video if not stream.disposition & cover]
    if not streams:
        raise FdtnError(f"{name} has no video stream.")
    if streams[0].codec_context is None:
        raise FdtnError(f"{name} is in a codec that FFmpeg cannot decode.")
    return streams[0]


def decoder_of(stream: av.VideoStream) -> av.VideoCodecContext:
    """The decoder for the packets of `stream`."""
    if {key.lower(): value for key, value in stream.metadata.items()}.get("alpha_mode") == "1":
        # FFmpeg's own decoders leave out the transparency of WebM.
        name = {"vp8": "libvpx", "vp9": "libvpx-vp9"}.get(stream.codec_context.name)
        decoder = av.CodecContext.create(name, "r") if name else None
        if isinstance(decoder, av.VideoCodecContext):
            return decoder
    return stream.codec_context


def fraction(ratio: Fraction | None, default: Fraction | int = 0) -> Fraction:
    """One of PyAV's ratios, which are None or 0 where unknown, and of its own type from 19 on."""
    return Fraction(ratio.numerator, ratio.denominator) if ratio else Fraction(default)


def clock_may_jump(container: InputContainer) -> bool:
    """Whether files of this form can be joined end to end, as MPEG-TS can."""
    return bool(container.format.flags & av.format.Flags.ts_discont.value)  # type: ignore[operator]
