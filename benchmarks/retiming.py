"""Frames between two others, and `fdtn retime`, beside what people use for those jobs."""

import functools
import shutil
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

import fdtn_tf
from benchmarks import inputs
from benchmarks.commands import fdtn
from benchmarks.peers import dis_between
from benchmarks.timing import milliseconds, process, table
from fdtn_tf.media.encoding import CODECS

_SIZES = (256, 448), (720, 1280), (1080, 1920)
_RUN = "import subprocess, sys; subprocess.run(sys.argv[1:], check=True)"


def run(scratch: Path) -> None:
    header = "Size", "fdtn-tf (ms)", "PSNR", "DIS medium both ways (ms)", "PSNR"
    table("`interpolate` on a generated scene", header, _interpolation())
    header = "Command", "Seconds per second of video", "Peak MB"
    table("Whole processes that double the frame rate", header, _commands(scratch))


def _interpolation() -> Iterator[tuple]:
    methods = fdtn_tf.load("video").interpolate, dis_between
    for height, width in _SIZES:
        clip, row = inputs.frames(11, height, width), []
        for method in methods:
            made = np.stack(list(map(method, clip[:-2:2], clip[2::2])))
            row += [
                milliseconds(functools.partial(method, *clip[:3:2])),
                cv2.PSNR(made, clip[1::2]),
            ]
        yield f"{height}×{width}", *row


def _commands(scratch: Path) -> Iterator[tuple]:
    output = scratch / "retimed.mp4"
    cases = ("", 720, 10), ("--live", 720, 10), ("", 144, 10), ("", 144, 200)
    for flag, height, seconds in cases:
        clip = _clip(scratch, height, seconds)
        taken, peak = fdtn("retime", clip, "--fps=60", f"--output={output}", *flag.split())
        yield f"`{f'retime {flag}'.strip()}`, {seconds} s of {height}p", taken / seconds, peak
    if shutil.which("ffmpeg"):
        codec, seconds = CODECS["mp4"], 10
        settings = [part for name, value in codec.options.items() for part in (f"-{name}", value)]
        command = "ffmpeg", "-nostdin", "-v", "error", "-y", "-i", _clip(scratch, 720, seconds)
        rest = "-vf", "minterpolate=fps=60", "-c:v", codec.name, *settings, output
        taken, peak = process("-c", _RUN, *command, *rest)
        yield f"FFmpeg's `minterpolate`, {seconds} s of 720p", taken / seconds, peak


def _clip(scratch: Path, height: int, seconds: int) -> Path:
    """At 30 frames a second."""
    file = scratch / f"retime-{height}-{seconds}.mp4"
    return inputs.footage(file, 30 * seconds, height, height * 16 // 9, rate=30)
