"""Whole processes that need no TensorFlow, from a cold start, with their peak memory."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import inputs
from benchmarks.timing import process, table

_STREAM = """
import sys, numpy, fdtn_tf
frames, stream = numpy.load(sys.argv[1]), fdtn_tf.load("video").stream()
for number in range(int(sys.argv[2])):
    stream.push(frames[number % len(frames)])
    stream.predict()
"""
_FIRST_BATCHES = """
import sys
from fdtn_tf import catalog
from fdtn_tf.data.batches import batch_maker
batch_maker(catalog.configure(dataset="videos", data_dir=sys.argv[1]).data, "train")(0)
"""
HEADER = "Command", "Seconds", "Peak MB"


def run(scratch: Path) -> None:
    table("Whole processes without TensorFlow", HEADER, _rows(scratch))


def fdtn(*arguments: object, repeats: int = 1) -> tuple[float, int]:
    return process("-m", "fdtn_tf", *arguments, "--overwrite", repeats=repeats)


def videos(scratch: Path, clips: int) -> tuple[str, str]:
    return "--dataset=videos", f"--data_dir={inputs.data_dir('videos', scratch, clips)}"


def _rows(scratch: Path) -> Iterator[tuple]:
    yield "`train --help`", *fdtn("train", "--help", repeats=5)
    for count, height, steps in (
        (40, 720, 4),
        (4000, 360, 4),
        (40, 360, 4),
        (40, 720, 50),
        (10, 2160, 4),
    ):
        clip = inputs.footage(scratch / f"{count}-{height}.mp4", count, height, height * 16 // 9)
        flags = f"--output={scratch}/next.mp4", f"--steps={steps}"
        name = f"`predict`, {steps} steps after {count:,} frames of {height}p"
        yield name, *fdtn("predict", clip, *flags, repeats=3)
    np.save(frames := scratch / "frames.npy", inputs.frames(4, 720, 1280))
    for count in (100, 1000):
        yield f"a stream of {count:,} frames of 720p", *process("-c", _STREAM, frames, count)
    for clips in (1, 10):
        name = f"`evaluate` on {8 * clips} clips of 256×455"
        yield name, *process("-m", "fdtn_tf", "evaluate", "--model=video", *videos(scratch, clips))
    for clips in (1000, 100_000):
        folder = inputs.data_dir("videos", scratch, clips)
        yield (
            f"the first training batch of {clips:,} videos",
            *process("-c", _FIRST_BATCHES, folder),
        )
