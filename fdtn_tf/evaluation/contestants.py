"""Predictors and interpolators, opened so that they are scored alike."""

import dataclasses
from collections.abc import Callable

import numpy as np

from fdtn_tf import catalog
from fdtn_tf.runs import Run
from fdtn_tf.runtime.description import Description
from fdtn_tf.runtime.predictor import Predictor
from fdtn_tf.runtime.sources import find_model, interpolates, open_predictor

Method = Callable[[np.ndarray, int], np.ndarray]  # (the frames seen, steps) -> the frames to score.


def copy_last(frames: np.ndarray, steps: int) -> np.ndarray:
    return frames[-1:].repeat(steps, axis=0)


@dataclasses.dataclass(frozen=True)
class Contestant:
    description: Description
    method: Method
    predictor: Predictor | None = None


def open_contestant(source: str) -> Contestant:
    if not interpolates(path := find_model(source)):
        predictor = open_predictor(source)
        return Contestant(predictor.description, predictor.predict, predictor)
    if (run := Run(path)).exists():
        config = run.read_config()
        kind = Description(config.arch, 2, None, interpolates=True, trained_on=config.trained_on)
    else:
        kind = Description.of_saved_model(path)
    interpolate = catalog.resolve("fdtn_tf.interpolators.frozen:load_interpolator")(source)
    return Contestant(kind, lambda pair, _: interpolate(pair[:1], pair[1:]).numpy().clip(0, 1))
