"""Sound and subtitles, carried from the input to the output. What can be copied is."""

import sys
from collections.abc import Callable

import av
from av.container import OutputContainer
from av.stream import Stream
from av.subtitles.codeccontext import SubtitleCodecContext

from fdtn_tf.media.containers import fraction

_IN_MP4 = "aac", "mp3", "ac3", "eac3", "alac"
_PCM = "pcm_s16le", "pcm_s24le", "pcm_s32le", "pcm_f32le", "pcm_s16be", "pcm_s24be"
_IN_NUT = *_IN_MP4, *_PCM, "mp2", "flac", "opus", "vorbis"
_BITMAPS = "dvb_subtitle", "dvd_subtitle", "hdmv_pgs_subtitle"
# The codecs that players expect in each container. Any other is converted to the first.
_CODECS = {
    "audio": {
        "mp4": (*_IN_MP4, "opus", "flac"),
        "mov": (*_IN_MP4, *_PCM),
        "matroska": (*_IN_NUT, "dts", "truehd"),
        "nut": _IN_NUT,
        "webm": ("opus", "vorbis"),
        "mpegts": ("aac", "mp2", "mp3", "ac3", "eac3", "opus"),
        "flv": ("aac", "mp3"),
        "avi": ("pcm_s16le", "mp3", "ac3"),
    },
    "subtitle": {
        "mp4": ("mov_text",),
        "mov": ("mov_text",),
        "matroska": ("subrip", "ass", "webvtt", *_BITMAPS),
        "webm": ("webvtt",),
        "mpegts": ("dvb_subtitle",),
    },
}
_PIPED_MKV = "pipe:1", "matroska"
_SAMPLE_RATE = 48000  # Every encoder takes it.
_BITS_PER_CHANNEL = 96_000
_LAYOUTS = {1: "mono", 6: "5.1", 8: "7.1"}  # Any other number of channels is mixed to stereo.
_PRIMING = 0.1  # Seconds before the start that a decoder of sound may need.


class Track:
    """One stream of the input as `stream` of the output. `convert` gives the latter's packets."""

    def __init__(self, stream: Stream, convert: Callable[[av.Packet], list[av.Packet]]) -> None:
        self.stream, self._convert = stream, convert
        self._latest: int | None = None

    def packets(self, packet: av.Packet, shift: float) -> list[av.Packet]:
        """The output's packets for one of the input, moved by `shift` seconds."""
        time = packet.pts if packet.dts is None else packet.dts
        if time is None:
            return []
        tick = fraction(packet.time_base)
        packet.pts = packet.dts = time = time + round(shift / tick)
        if (time + (packet.duration or 0)) * tick < -_PRIMING:
            return []
        # Muxers refuse times that go back. Two subtitles may begin at once, but no two sounds.
        if self._latest is not None and time < self._latest + (self.stream.type == "audio"):
            return []
        self._latest = time
        return self._convert(packet)

    def last_packets(self) -> list[av.Packet]:
        """Those that an encoder still holds."""
        is_encoded = (
            isinstance(self.stream, av.AudioStream) and self.stream.codec_context.is_encoder
        )
        return self.stream.encode(None) if is_encoded else []  # type: ignore[attr-defined]


def add_track(output: OutputContainer, original: Stream) -> Track | None:
    """The track for a stream of sound or subtitles. If `output` cannot hold it, that is said."""
    fitting = _CODECS[original.type].get(output.format.name, ())
    codec = original.codec_context.codec.canonical_name if original.codec_context else None
    # AAC from MPEG-TS comes with no header, and Matroska cannot go back in a pipe to add one.
    is_headless = codec == "aac" and not original.codec_context.extradata
    if codec in fitting and not (is_headless and (output.name, output.format.name) == _PIPED_MKV):
        track = _copied(output, original)
    elif codec and isinstance(original, av.AudioStream):
        track = _converted_sound(output, original, fitting[0])
    elif codec and fitting and not {codec, fitting[0]} & {*_BITMAPS, "dvb_teletext"}:
        track = _converted_text(output, original, fitting[0])
    else:
        advice = "Write .mkv to keep it." if codec in _CODECS[original.type]["matroska"] else ""
        name = f"{original.type} track {original.index} ({codec or 'unknown codec'})"
        print(f"Left out: {output.format.name} cannot hold {name}. {advice}", file=sys.stderr)
        return None
    names = ("language", "title")
    track.stream.metadata.update({k: v for k, v in original.metadata.items() if k in names})
    track.stream.disposition = original.disposition.value  # type: ignore[assignment]
    return track


def _copied(output: OutputContainer, original: Stream) -> Track:
    stream = output.add_stream_from_template(original)

    def convert(packet: av.Packet) -> list[av.Packet]:
        packet.stream = stream
        return [packet]

    return Track(stream, convert)


def _converted_sound(output: OutputContainer, original: av.AudioStream, codec: str) -> Track:
    layout = _LAYOUTS.get(original.codec_context.channels, "stereo")
    stream = output.add_stream("libopus" if codec == "opus" else codec, _SAMPLE_RATE, layout=layout)
    assert isinstance(stream, av.AudioStream)
    stream.codec_context.bit_rate = _BITS_PER_CHANNEL * stream.codec_context.channels

    def convert(packet: av.Packet) -> list[av.Packet]:
        try:
            frames = original.codec_context.decode(packet)
        except av.InvalidDataError:  # A damaged packet is a moment of silence.
            return []
        return [each for frame in frames for each in stream.encode(frame)]

    return Track(stream, convert)


def _converted_text(output: OutputContainer, original: Stream, codec: str) -> Track:
    stream = output.add_stream(codec, time_base=original.time_base)
    decoder, encoder = original.codec_context, stream.codec_context
    assert isinstance(decoder, SubtitleCodecContext) and isinstance(encoder, SubtitleCodecContext)
    decoder.open()
    encoder.subtitle_header = decoder.subtitle_header

    def convert(packet: av.Packet) -> list[av.Packet]:
        if not (subtitle := decoder.decode2(packet)):
            return []
        result = encoder.encode_subtitle(subtitle)
        result.stream, result.time_base = stream, packet.time_base
        result.pts, result.dts, result.duration = packet.pts, packet.dts, packet.duration
        return [result]

    return Track(stream, convert)
