"""Ways to make the frames to score: predictors, interpolators and baselines, all called alike."""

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
    """The baseline that assumes no motion: the last of `frames` `[T, H, W, C]`, `steps` times."""
    return frames[-1:].repeat(steps, axis=0)


def black(frames: np.ndarray, steps: int) -> np.ndarray:
    """The baseline of `steps` black frames, which is hard to beat on sparse data."""
    return np.zeros_like(frames, shape=(steps, *frames.shape[1:]))


def average(frames: np.ndarray, steps: int) -> np.ndarray:
    """The baseline for interpolators: the mean of the two `frames`, as `[1, H, W, C]`."""
    return frames.mean(axis=0, keepdims=True)


@dataclasses.dataclass(frozen=True)
class ScoredModel:
    """A predictor or an interpolator, in the one form that an evaluation needs.

    Attributes:
        description: Its kind, context and frame size.
        method: From the frames seen `[T, H, W, C]` and a number of steps to the frames to score.
        predictor: For a report to draw the measured motion. An interpolator has none.
    """

    description: Description
    method: Method
    predictor: Predictor | None = None


def open_scored_model(source: str, smooth: bool = False) -> ScoredModel:
    """Opens a preset, a run folder, a SavedModel or a `.tflite` file of either kind."""
    path = find_model(source)
    if not interpolates(path):
        predictor = open_predictor(source)
        predictor = predictor.smoothed() if smooth else predictor
        return ScoredModel(predictor.description, predictor.predict, predictor)
    run = Run(path)
    if run.exists():
        config = run.read_config()
        kind = Description(config.arch, 2, None, interpolates=True, trained_on=config.trained_on)
    else:
        kind = Description.of_saved_model(path)
    interpolate = catalog.resolve("fdtn_tf.interpolators.frozen:load_interpolator")(source)
    return ScoredModel(kind, lambda pair, _: interpolate(pair[:1], pair[1:]).numpy().clip(0, 1))
