"""Whole processes that need no TensorFlow, from a cold start, each on ten times the input too."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks import inputs
from benchmarks.timing import Cost, fdtn, process, table

_STREAM = """
import sys, numpy, fdtn_tf
frames, stream = numpy.load(sys.argv[1]), fdtn_tf.load("video").stream()
for number in range(int(sys.argv[2])):
    stream.push(frames[number % len(frames)])
    stream.predict()
"""
_FIRST_BATCH = """
import sys
from fdtn_tf import catalog
from fdtn_tf.data.batches import batch_maker
batch_maker(catalog.configure(dataset="videos", data_dir=sys.argv[1]).data, "train")(0)
"""
_WINDOWS_PER_VIDEO = 8
_RATE = 30


def run(scratch: Path) -> None:
    header = "Command", "N", "Seconds", "With 10 N", "Ratio", "Peak MB", "With 10 N"
    table("Whole processes without TensorFlow", header, _rows(scratch))


def _rows(scratch: Path) -> Iterator[tuple]:
    jobs: dict[str, tuple[int, Callable[[Path, int], Cost]]] = {
        "`predict` after N frames of 360p": (400, _predict_after),
        "`predict` of N steps at 720p": (10, _predict_steps),
        "`predict` on frames of N thousand pixels": (830, _predict_on_pixels),
        "`predict` after N frames of a 256×256 field": (400, _predict_field),
        "`retime` of N frames of 144p": (200, _retime),
        "`retime --live` of the same": (200, functools.partial(_retime, flags=["--live"])),
        "A stream of N frames of 720p": (50, _stream),
        "`evaluate` on N clips of 256×455": (_WINDOWS_PER_VIDEO, _evaluate),
        "`evaluate` on N clips of a 256×256 field": (8, _evaluate_field),
        "The first training batch of N videos": (10_000, _first_batch),
    }
    for name, (amount, job) in jobs.items():
        (seconds, peak), (longer, higher) = job(scratch, amount), job(scratch, 10 * amount)
        yield name, f"{amount:,}", seconds, longer, f"{longer / seconds:.1f}×", peak, higher
    seconds, peak = fdtn("train", "--help", repeats=5)
    yield "`train --help`", "", seconds, "", "", peak, ""


def _predict(source: Path, steps: int = 4) -> Cost:
    output = f"--output={source.with_stem('next')}"
    return fdtn("predict", source, output, f"--steps={steps}", "--overwrite", repeats=3)


def _predict_after(scratch: Path, count: int) -> Cost:
    return _predict(inputs.video(scratch, count, 360))


def _predict_steps(scratch: Path, steps: int) -> Cost:
    return _predict(inputs.video(scratch, 40, 720), steps)


def _predict_on_pixels(scratch: Path, thousands: int) -> Cost:
    return _predict(inputs.video(scratch, 10, inputs.height_for(1000 * thousands)))


def _predict_field(scratch: Path, count: int) -> Cost:
    np.save(file := scratch / "field.npy", inputs.field(count, 256, 256))
    return _predict(file)


def _retime(scratch: Path, count: int, flags: list[str] | None = None) -> Cost:
    output = f"--output={scratch}/retimed.mp4", "--overwrite"
    clip = inputs.video(scratch, count, 144, _RATE)
    return fdtn("retime", clip, f"--fps={2 * _RATE}", *output, *(flags or []))


def _stream(scratch: Path, count: int) -> Cost:
    np.save(frames := scratch / "frames.npy", inputs.frames(4, 720, 1280))
    return process("-c", _STREAM, frames, count)


def _evaluate(scratch: Path, clips: int) -> Cost:
    data = inputs.data_flags("videos", scratch, clips // _WINDOWS_PER_VIDEO)
    return fdtn("evaluate", "--model=video", *data)


def _evaluate_field(scratch: Path, clips: int) -> Cost:
    data = inputs.data_flags("arrays", scratch, 1)
    return fdtn("evaluate", "--model=video", *data, "--split=all", f"--clips={clips}")


def _first_batch(scratch: Path, videos: int) -> Cost:
    return process("-c", _FIRST_BATCH, inputs.data_dir("videos", scratch, videos))
