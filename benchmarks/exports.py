"""Exports that several sections use. Each is made once, by a whole process that is timed."""

import functools
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import fdtn

APP_SIZE = 256, 448
SERVED = ("--format=saved_model",)
FOR_AN_APP = f"--height={APP_SIZE[0]}", f"--width={APP_SIZE[1]}", "--steps=1"


class Export(NamedTuple):
    """Where an export is, and what it cost."""

    path: Path
    seconds: float
    peak_megabytes: int

    @property
    def kilobytes(self) -> int:
        files = (file for file in (self.path, *self.path.rglob("*")) if file.is_file())
        return sum(file.stat().st_size for file in files) // 1000


@functools.cache
def exported(scratch: Path, model: str, *flags: str) -> Export:
    """The result of `fdtn export` for a preset."""
    path = scratch / "".join([model, *flags])
    return Export(path, *fdtn("export", f"--model={model}", f"--output={path}", *flags))
