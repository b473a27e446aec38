"""`export` and `train` as whole processes, with their peak memory."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.exports import FOR_AN_APP, SERVED, exported
from benchmarks.timing import fdtn, table

_EXPORTS = {
    "`bouncing_ball` as TFLite": ("bouncing_ball",),
    "`bouncing_ball` as a SavedModel": ("bouncing_ball", *SERVED),
    "`video` as TFLite, for Python": ("video",),
    "`video` as TFLite, for an app": ("video", *FOR_AN_APP),
    "`video` as a SavedModel": ("video", *SERVED),
}


def run(scratch: Path) -> None:
    header = "Command", "Seconds", "Peak MB", "KB written"
    table("Whole processes with TensorFlow", header, _rows(scratch))


def _rows(scratch: Path) -> Iterator[tuple]:
    for name, arguments in _EXPORTS.items():
        export = exported(scratch, *arguments)
        yield f"`export` of {name}", export.seconds, export.peak_megabytes, export.kilobytes
    short = "train", f"--run_dir={scratch}/run", "--train_steps=10", "--validation_batches=1"
    for dataset in "videos", "arrays":
        data = inputs.data_flags(dataset, scratch, 10)
        yield f"`train`, 10 steps on {dataset}", *fdtn(*short, *data, "--overwrite"), ""
