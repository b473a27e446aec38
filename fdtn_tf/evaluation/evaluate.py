"""Scores a model on a data set, beside the method that needs no model."""

import collections
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from fdtn_tf import catalog
from fdtn_tf.config import DataConfig, EvaluationConfig
from fdtn_tf.errors import mismatch
from fdtn_tf.evaluation import metrics
from fdtn_tf.evaluation.examples import examples
from fdtn_tf.runs import Run
from fdtn_tf.runtime.description import Description
from fdtn_tf.runtime.sources import find_model, interpolates, open_predictor

Method = Callable[[np.ndarray], np.ndarray]  # The frames seen -> the frames to score.


def evaluate(source: str, settings: EvaluationConfig, **given: Any) -> dict[str, Any]:
    """Mean scores per step. `given` has the fields of `DataConfig` that the user has set."""
    predictor = None if interpolates(path := find_model(source)) else open_predictor(source)
    description = predictor.description if predictor else _describe_interpolator(path)
    data = _data_config(description, given)
    split = settings.split or _unseen_split(description, data)
    if predictor is None:
        seen, wanted = slice(0, 3, 2), slice(1, 2)
        methods = {"model": _interpolator(source, data), "average": lambda x: x.mean(0)[None]}
    else:
        seen, wanted = slice(data.context), slice(data.context, None)
        methods = {
            "model": lambda frames: predictor.predict(frames, data.horizon),
            "copy": lambda frames: frames[-1:].repeat(data.horizon, axis=0),
        }
    totals: dict[str, Any] = {name: collections.defaultdict(float) for name in methods}
    clips = examples(data, split, settings.clips, settings.seed, bool(description.frame_shape))
    count = 0
    for _, clip in tqdm(clips, unit=" clips", disable=None):
        count += 1
        for name, method in methods.items():
            for metric, values in metrics.score(method(clip[seen]), clip[wanted]).items():
                totals[name][metric] += values
    protocol = {"dataset": data.dataset, "split": split, "clips": count}
    protocol |= {"context": data.context, "steps": data.horizon}
    return protocol | {name: _summary(sums, count) for name, sums in totals.items()}


def _describe_interpolator(path: Path) -> Description:
    if not (run := Run(path)).exists():
        return Description.of_saved_model(path)
    config = run.read_config()
    return Description(config.arch, 2, None, interpolates=True, trained_on=config.trained_on)


def _data_config(description: Description, given: dict[str, Any]) -> DataConfig:
    """The data set's protocol, in the size and with the context that the model needs."""
    row = catalog.dataset(given["dataset"])
    values = dict(row.defaults)
    if row.natural:
        values["channels"] = 3
    if description.frame_shape:
        values |= zip(("height", "width", "channels"), description.frame_shape, strict=True)
    if description.interpolates:
        values |= {"context": 2, "horizon": 1}
    elif not description.leaps:
        values["context"] = description.context
    data = DataConfig.pick(values | given)
    if description.interpolates and data.clip_length != 3:
        raise mismatch(
            "An interpolator's context and steps", "2 and 1", (data.context, data.horizon)
        )
    return data


def _unseen_split(description: Description, data: DataConfig) -> str:
    if catalog.dataset(data.dataset).fixed_test or description.trained_on == data.dataset:
        return "test"
    return "all"


def _interpolator(source: str, data: DataConfig) -> Method:
    load = catalog.resolve("fdtn_tf.interpolators.frozen:load_interpolator")
    interpolate = load(source, (64, 64, data.channels))
    return lambda pair: interpolate(pair[:1], pair[1:]).numpy().clip(0, 1)


def _summary(sums: dict[str, np.ndarray], count: int) -> dict[str, Any]:
    steps = {metric: (total / count).tolist() for metric, total in sums.items()}
    return steps | {"mean": {metric: float(np.mean(values)) for metric, values in steps.items()}}
