"""Ways to make the frames to score: predictors, interpolators and baselines, all called alike."""

import dataclasses
import functools
from collections.abc import Callable

import numpy as np

from fdtn_tf import catalog
from fdtn_tf.data import usage
from fdtn_tf.errors import FdtnError
from fdtn_tf.runs import Run
from fdtn_tf.runtime.description import Description
from fdtn_tf.runtime.predictor import Predictor
from fdtn_tf.runtime.sources import find_model, interpolates, open_predictor
from fdtn_tf.seen import Seen

Method = Callable[[np.ndarray, int], np.ndarray]  # (the frames seen, steps) -> the frames to score.


def copy_last(frames: np.ndarray, steps: int) -> np.ndarray:
    """The baseline that assumes no motion: the last of `frames` `[T, H, W, C]`, `steps` times.

    Where that frame has a gap, it takes the newest value that there is.
    """
    last = frames[-1]
    for earlier in frames[-2::-1] if np.isnan(last).any() else ():
        last = np.where(np.isnan(last), earlier, last)
    return last[None].repeat(steps, axis=0)


def mean_of_seen(frames: np.ndarray, steps: int) -> np.ndarray:
    """The baseline for fields that vary at random: each place's mean over `frames`."""
    count = np.count_nonzero(~np.isnan(frames), axis=0)
    mean = np.nansum(frames, axis=0, dtype=np.float64) / np.where(count, count, np.nan)
    return mean[None].repeat(steps, axis=0)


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
        seen: What it has trained and validated on, as far as that is known.
        motion: From the frames seen to the motion `[H, W, 2]`, if the model measures one.
    """

    description: Description
    method: Method
    seen: Seen
    motion: Callable[[np.ndarray], np.ndarray] | None = None


def open_scored_model(
    source: str, smooth: bool | None = None, of_fields: bool = False
) -> ScoredModel:
    """Opens a preset, a run folder, a SavedModel or a `.tflite` file of either kind.

    Raises:
        FdtnError: If it cannot be opened, or cannot be scored on fields if `of_fields` is set and
            on pictures if not.
    """
    path = find_model(source)
    config = Run(path).read_config() if Run(path).exists() else None
    if not interpolates(path):
        predictor = open_predictor(source)
        predictor = predictor.smoothed(smooth)
        description = predictor.description
        if description.takes_fields and not of_fields:
            raise FdtnError(f"{source} was trained on arrays. Score it with --dataset=arrays.")
        method: Method = functools.partial(_predict_field if of_fields else _predict, predictor)
        motion = functools.partial(predictor.motion, field=of_fields)
        seen = usage.seen_by(config) if config else description.seen
        return ScoredModel(
            description, method, seen, motion if description.measures_motion else None
        )
    if of_fields:
        raise FdtnError(f"{source} is an interpolator, and arrays are scored with predictors only.")
    if config:
        description = Description(
            config.arch, 2, None, interpolates=True, trained_on=config.trained_on, seen=config.seen
        )
    else:
        description = Description.of_saved_model(path)
    interpolate = catalog.resolve("fdtn_tf.interpolators.frozen:load_interpolator")(source)

    def between(pair: np.ndarray, steps: int) -> np.ndarray:
        return interpolate(pair[:1], pair[1:]).numpy().clip(0, 1)

    return ScoredModel(description, between, usage.seen_by(config) if config else description.seen)


def _predict(predictor: Predictor, frames: np.ndarray, steps: int) -> np.ndarray:
    return predictor.predict(frames, steps, field=False)


def _predict_field(predictor: Predictor, frames: np.ndarray, steps: int) -> np.ndarray:
    """A model with a short context may have seen no value at a place. There it copies."""
    copied = copy_last(frames, steps)
    if np.isnan(frames[-predictor.description.context :]).all():
        return copied
    future = predictor.predict(frames, steps, field=True)
    return np.where(np.isnan(future), copied, future)
