"""Frames between two others, and `fdtn retime`, beside what people use for those jobs."""

import functools
import shutil
from collections.abc import Iterator
from pathlib import Path

import fdtn_tf
from benchmarks import inputs, looks, peers
from benchmarks.timing import fdtn, in_turns, process, table
from fdtn_tf.media.encoding import CODECS

_SIZES = (256, 448), (720, 1280), (2160, 3840)
_PEERS = "DIS medium", "DIS ultrafast"
_PAIRS = 4
_RATE, _SECONDS = 30, 10
_PEER_SECONDS = 2  # It takes no time to start, and is slow.
_RUN = "import subprocess, sys; subprocess.run(sys.argv[1:], check=True)"


def run(scratch: Path) -> None:
    header = "Size", "`interpolate`", "`onward`", *_PEERS
    table("One frame between two others (ms)", header, _interpolation())
    header = "Command", "Size", "Seconds per second of video", "Peak MB"
    table("Whole processes that go from 30 to 60 frames a second", header, _commands(scratch))


def _interpolation() -> Iterator[tuple]:
    video = fdtn_tf.load("video")

    def pair_by_pair(frames):
        return list(map(video.interpolate, frames[:-1], frames[1:]))

    fillers = pair_by_pair, looks.fill_by(video), *map(peers.fillers().get, _PEERS)
    for height, width in _SIZES:
        clip = inputs.frames(2 * _PAIRS + 1, height, width)[::2]
        times = in_turns([functools.partial(fill, clip) for fill in fillers])
        yield f"{height}×{width}", *(taken / _PAIRS for taken in times)


def _commands(scratch: Path) -> Iterator[tuple]:
    output = scratch / "retimed.mp4"
    for height in 360, 720:
        clip = inputs.video(scratch, _RATE * _SECONDS, height, _RATE)
        for command in "retime", "retime --live":
            flags = "--fps=60", f"--output={output}", "--overwrite"
            taken, peak = fdtn(*command.split(), clip, *flags)
            yield f"`fdtn {command}`", f"{height}p", taken / _SECONDS, peak
        if shutil.which("ffmpeg"):
            taken, peak = process("-c", _RUN, *_minterpolate(clip, output))
            yield "FFmpeg's `minterpolate`", f"{height}p", taken / _PEER_SECONDS, peak


def _minterpolate(clip: Path, output: Path) -> list[object]:
    """The command line, with the encoder's settings of `fdtn retime`."""
    codec = CODECS["mp4"]
    settings = [part for name, value in codec.options.items() for part in (f"-{name}", value)]
    reading = "-nostdin", "-v", "error", "-y", "-t", _PEER_SECONDS, "-i", clip
    return ["ffmpeg", *reading, "-vf", "minterpolate=fps=60", "-c:v", codec.name, *settings, output]
