"""The shipped models. Each is a run folder with a card and, for a predictor, its TFLite file."""

import os
from pathlib import Path

FOLDER = Path(__file__).parent
PREDICTORS = ("video", "moving_mnist", "bouncing_ball", "morse")
INTERPOLATOR = FOLDER / "interpolator"
TFLITE = "model.tflite"


def locate(source: str | os.PathLike[str]) -> Path:
    """The folder of a preset's name. Anything else, such as `./video`, is a path."""
    return FOLDER / source if source in PREDICTORS else Path(source).expanduser()
