"""The shipped models. Each is a run folder with a card and, for a predictor, its TFLite files."""

import os
from pathlib import Path

from fdtn_tf.files import user_path

FOLDER = Path(__file__).parent
PREDICTORS = ("video", "moving_mnist", "moving_mnist_64", "bouncing_ball", "morse")
INTERPOLATOR = FOLDER / "interpolator"
BETWEEN = FOLDER / "between"  # The network of `Predictor.interpolate`.
TFLITE = {"cpu": "cpu.tflite", "gpu": "gpu.tflite"}


def locate(source: str | os.PathLike[str]) -> Path:
    """The folder of a preset's name, or of `default`, the interpolator. `./video` is a path."""
    if source == "default":
        return INTERPOLATOR
    return FOLDER / source if source in PREDICTORS else user_path(source)
