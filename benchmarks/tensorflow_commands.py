"""`export` and `train` as whole processes, with their peak memory."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.commands import HEADER, fdtn, videos
from benchmarks.timing import table


def run(scratch: Path) -> None:
    table("Whole processes with TensorFlow", HEADER, _rows(scratch))


def _rows(scratch: Path) -> Iterator[tuple]:
    for model in ("bouncing_ball", "video"):
        for kind in ("tflite", "saved_model"):
            flags = f"--model={model}", f"--format={kind}", f"--output={scratch}/{model}-{kind}"
            yield f"`export` of {model} as {kind}", *fdtn("export", *flags)
    short = "train", f"--run_dir={scratch}/run", "--train_steps=10", "--validation_batches=1"
    for eic in ("none", "default"):
        name = f"`train`, 10 steps on videos, interpolator {eic}"
        yield name, *fdtn(*short, *videos(scratch, 10), f"--interpolator={eic}")
