"""Whole processes from a cold start, with their peak memory."""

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


def run(scratch: Path) -> None:
    table("Whole processes", ("Command", "Seconds", "Peak MB"), _rows(scratch))


def _rows(scratch: Path) -> Iterator[tuple]:
    def fdtn(*arguments: object, repeats: int = 1) -> tuple[float, int]:
        return process("-m", "fdtn_tf", *arguments, "--overwrite", repeats=repeats)

    yield "`train --help`", *fdtn("train", "--help", repeats=5)
    for count, height, steps in ((40, 720, 4), (4000, 720, 4), (40, 720, 50), (10, 2160, 4)):
        clip = inputs.footage(scratch / f"{count}-{height}.mp4", count, height, height * 16 // 9)
        flags = f"--output={scratch}/next.mp4", f"--steps={steps}"
        name = f"`predict`, {steps} steps after {count:,} frames of {height}p"
        yield name, *fdtn("predict", clip, *flags, repeats=3)
    np.save(frames := scratch / "frames.npy", inputs.frames(4, 720, 1280))
    for count in (100, 1000):
        yield f"a stream of {count:,} frames of 720p", *process("-c", _STREAM, frames, count)

    def videos(clips: int) -> tuple[str, str]:
        return "--dataset=videos", f"--data_dir={inputs.data_dir('videos', scratch, clips)}"

    for clips in (1, 10):
        name = f"`evaluate` on {8 * clips} clips of 256×455"
        yield name, *fdtn("evaluate", "--model=video", *videos(clips))
    for model in ("bouncing_ball", "video"):
        for kind in ("tflite", "saved_model"):
            flags = f"--model={model}", f"--format={kind}", f"--output={scratch}/{model}-{kind}"
            yield f"`export` of {model} as {kind}", *fdtn("export", *flags)
    short = "train", f"--run_dir={scratch}/run", "--train_steps=10", "--validation_batches=1"
    for clips, eic in ((1000, "none"), (1000, "default"), (100_000, "default")):
        name = f"`train`, 10 steps on {clips:,} videos, interpolator {eic}"
        yield name, *fdtn(*short, *videos(clips), f"--interpolator={eic}")
