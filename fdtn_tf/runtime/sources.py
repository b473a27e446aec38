"""Finds out what kind of model a source is, and opens it."""

import numbers
import os
from pathlib import Path

from fdtn_tf import catalog, presets
from fdtn_tf.errors import mismatch
from fdtn_tf.runs import Run
from fdtn_tf.runtime.litert import open_tflite
from fdtn_tf.runtime.predictor import Predictor


def open_predictor(source: str | os.PathLike[str], threads: int | None = None) -> Predictor:
    if threads is not None and not (isinstance(threads, numbers.Integral) and threads > 0):
        raise mismatch("threads", "a positive whole number", repr(threads))
    path = presets.locate(source)
    if source in presets.PREDICTORS:
        path /= presets.TFLITE
    if path.is_file():
        return open_tflite(path, threads)
    if Run(path).exists():
        return catalog.resolve(catalog.RUN_OPENER)(Run(path))
    if folder := find_saved_model(path):
        return catalog.resolve(catalog.SAVED_MODEL_OPENER)(folder)
    kinds = (
        f"a preset ({', '.join(presets.PREDICTORS)}), a run folder, a SavedModel or a .tflite file"
    )
    raise mismatch(
        "Model", kinds, f"{source}, which " + ("is none" if path.exists() else "is missing")
    )


def find_saved_model(path: Path) -> Path | None:
    """`path` if it is a SavedModel, else its highest version, as TF Serving chooses."""
    folders = [path, *(path / str(number) for number in reversed(versions(path)))]
    return next((folder for folder in folders if (folder / "saved_model.pb").is_file()), None)


def versions(path: Path) -> list[int]:
    return sorted(int(folder.name) for folder in path.glob("*/") if folder.name.isdecimal())
