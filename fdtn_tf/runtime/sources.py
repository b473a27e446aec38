"""Finds out what kind of model a source is, and opens it."""

import numbers
import os
from pathlib import Path

from fdtn_tf import catalog, presets
from fdtn_tf.errors import FdtnError, check_name, mismatch
from fdtn_tf.runs import Run
from fdtn_tf.runtime.converted import converted
from fdtn_tf.runtime.description import SAVED_MODEL_ASSET, Description
from fdtn_tf.runtime.litert import open_tflite
from fdtn_tf.runtime.predictor import Predictor

Source = str | os.PathLike[str]


def open_predictor(source: Source, threads: int | None = None, device: str = "cpu") -> Predictor:
    """See `fdtn_tf.load`."""
    if threads is not None and not (isinstance(threads, numbers.Integral) and threads > 0):
        raise mismatch("threads", "a positive whole number", repr(threads))
    check_name("device", device, presets.TFLITE)
    path = find_model(source)
    if source in presets.PREDICTORS and (path / presets.TFLITE[device]).exists():
        path /= presets.TFLITE[device]
    if path.is_file():
        return open_tflite(path.read_bytes(), path, threads, device)
    if interpolates(path):
        raise FdtnError(f"{source} is an interpolator, which predicts no future frames.")
    if Run(path).exists():
        return open_tflite(converted(Run(path), device), path, threads, device)
    if device == "gpu":
        raise FdtnError(f"{source} runs on TensorFlow. For LiteRT's GPU, export it: --target=gpu.")
    return catalog.resolve(catalog.SAVED_MODEL_OPENER)(path)


def find_model(source: Source) -> Path:
    """The file, the run folder or the one SavedModel version that `source` means."""
    path = presets.locate(source)
    if path.is_file() or Run(path).exists():
        return path
    if folder := find_saved_model(path):
        return folder
    kinds = f"a preset ({', '.join(presets.PREDICTORS)}), a run folder, a SavedModel or a .tflite"
    state = "none of these" if path.exists() else "missing"
    raise mismatch("Model", f"{kinds} file", f"{source}, which is {state}")


def interpolates(path: Path) -> bool:
    """Whether a result of `find_model` is one of this package's interpolators."""
    if Run(path).exists():
        return catalog.architecture(Run(path).read_config().arch).interpolates
    return (path / SAVED_MODEL_ASSET).is_file() and Description.of_saved_model(path).interpolates


def find_saved_model(path: Path) -> Path | None:
    """`path` if it is a SavedModel, else its highest version, as TF Serving chooses."""
    folders = [path, *(folder for _, folder in reversed(versions(path)))]
    return next((folder for folder in folders if (folder / "saved_model.pb").is_file()), None)


def versions(path: Path) -> list[tuple[int, Path]]:
    """The numbered folders below `path` with their numbers, the lowest first."""
    return sorted((int(each.name), each) for each in path.glob("*/") if each.name.isdecimal())
