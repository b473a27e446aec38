"""Which video files can be written, and their encoders."""

import math
import sys
from collections.abc import Mapping
from typing import NamedTuple

import av
from av.container import OutputContainer
from av.video.frame import PictureType

from fdtn_tf.errors import FdtnError
from fdtn_tf.media import colour
from fdtn_tf.media.filters import Filter
from fdtn_tf.media.footage import Playback


class Codec(NamedTuple):
    """An encoder with its options, and those that replace them when no frame may wait."""

    name: str
    options: Mapping[str, str]
    live_options: Mapping[str, str]


_RIVALS_OF_CRF = {"qp", "b"}  # A fixed quantiser and a bit rate, which `crf` would overrule.
_KEY_FRAME_SECONDS = 2  # How long a viewer who joins a live stream may have to wait.
_H264 = Codec(
    "libx264",
    {"crf": "14", "preset": "veryfast"},
    {"crf": "18", "preset": "ultrafast", "tune": "zerolatency"},
)
_VP9 = Codec(
    "libvpx-vp9",
    {"crf": "16", "b": "0", "cpu-used": "5"},
    {"crf": "24", "cpu-used": "8", "deadline": "realtime", "lag-in-frames": "0"},
)
CODECS = {  # By FFmpeg's name of the container.
    **dict.fromkeys(("mp4", "mov", "matroska", "mpegts", "flv", "nut"), _H264),
    "avi": _H264._replace(options={**_H264.options, "bf": "0"}),  # AVI cannot reorder frames.
    "webm": _VP9,
}
CONTAINERS = {
    **{f".{name}": name for name in ("mp4", "mov", "avi", "webm", "flv", "nut")},
    **{".m4v": "mp4", ".mkv": "matroska", ".ts": "mpegts"},
}


def square_width(width: int, playback: Playback) -> int:
    """The width at which frames with square pixels have the shape that is to be shown."""
    return max(1, round(width * playback.pixel_aspect))


def check_standard_range(playback: Playback, name: str) -> None:
    """Refuses HDR for an output, called `name`, that has only 8 bits."""
    if playback.colour.is_hdr:
        raise FdtnError(f"HDR video needs 10 bits, and {name} gets 8. Write .mp4, .mov or .mkv.")


class Encoder:
    """A video stream of `container`, for frames that `conform` has made of any others.

    Args:
        container: An output whose format is among `CODECS`.
        size: The height and width of the frames.
        playback: Their rate, pixel aspect and colour.
        subsampling: Of the colour: "420", "422" or "444". Odd sides always get "444".
        live: Whether each frame is to come out as it goes in.
        options: FFmpeg's options for the encoder, which replace the defaults.
    """

    def __init__(
        self,
        container: OutputContainer,
        size: tuple[int, int],
        playback: Playback,
        subsampling: str = "420",
        live: bool = False,
        options: Mapping[str, str] | None = None,
    ) -> None:
        codec, (height, width) = CODECS[container.format.name], size
        settings = {**codec.options, **(codec.live_options if live else {})}
        if options and options.keys() & _RIVALS_OF_CRF:
            del settings["crf"]
        settings |= options or {}
        stream = container.add_stream(
            codec.name, playback.rate, settings, time_base=1 / playback.rate
        )
        assert isinstance(stream, av.VideoStream)
        context, tags, is_deep = stream.codec_context, playback.colour, playback.colour.is_deep
        if codec is _VP9:  # PyAV's build of it has 8 bits, and players see no pixel aspect.
            check_standard_range(playback, "WebM")
            if is_deep:
                print("WebM gets 8 bits per value. Other containers keep 10.", file=sys.stderr)
            width, is_deep = square_width(width, playback), False
        else:
            context.sample_aspect_ratio = playback.pixel_aspect
        context.height, context.width = height, width
        subsampling = "444" if height % 2 or width % 2 else subsampling
        context.pix_fmt = f"yuv{subsampling}p{'10le' if is_deep else ''}"
        context.colorspace, context.color_range = tags.matrix, tags.range
        context.color_primaries, context.color_trc = tags.primaries, tags.transfer
        context.thread_type = "SLICE" if live else "AUTO"
        if live:
            context.gop_size = math.ceil(_KEY_FRAME_SECONDS * playback.rate)
        self.stream, self._container, self._playback = stream, container, playback
        self._open(settings)

    def _open(self, settings: Mapping[str, str]) -> None:
        context = self.stream.codec_context
        try:
            context.open()
        except av.FFmpegError as error:
            given = " ".join(f"{name}={value}" for name, value in settings.items())
            raise FdtnError(
                f"{context.name} does not start with {given}: {error.strerror}."
            ) from error
        if context.options:  # Those that it has not used.
            raise FdtnError(f"{context.name} has no option {', '.join(context.options)}.")

    def conform(self, frame: av.VideoFrame) -> list[Filter]:
        """Filters that give frames of this form the size, pixel format and colour of the stream."""
        context = self.stream.codec_context
        size = f"w={context.width}:h={context.height}"
        return colour.to_yuv(frame, str(context.pix_fmt), self._playback.colour, size)

    def write(self, frame: av.VideoFrame, number: int) -> None:
        """Encodes a frame of the stream's own form, to be shown after `number` frame times."""
        frame.pts, frame.time_base, frame.duration = number, 1 / self._playback.rate, 1
        frame.pict_type = PictureType.NONE  # A decoded frame's own type would bind the encoder.
        self._container.mux(self.stream.encode(frame))

    def finish(self) -> None:
        """Writes the frames that the encoder still holds."""
        self._container.mux(self.stream.encode())
