"""Scores models on a data set, beside the methods that need no model."""

from collections.abc import Sequence
from typing import Any

from tqdm import tqdm

from fdtn_tf import catalog
from fdtn_tf.config import DataConfig, EvaluationConfig
from fdtn_tf.data.batches import open_sampler
from fdtn_tf.errors import mismatch
from fdtn_tf.evaluation.methods import Method, average, black, copy_last, open_scored_model
from fdtn_tf.evaluation.scoreboard import Scoreboard
from fdtn_tf.runtime.description import Description


def evaluate(sources: Sequence[str], settings: EvaluationConfig, **given: Any) -> Scoreboard:
    """Scores all `sources` and the baselines on the same clips.

    Args:
        sources: Presets, run folders or exports: all predictors, or all interpolators.
        settings: The split, the number of clips and the seed.
        **given: `dataset`, and any other fields of `DataConfig` to replace its protocol.

    Raises:
        FdtnError: If the models differ in kind or in their fixed size, or the data is unusable.
    """
    models = {source: open_scored_model(source, settings.smooth) for source in sources}
    descriptions = [model.description for model in models.values()]
    data = _data_config(descriptions, given)
    split = settings.split or _unseen_split(descriptions, data)
    if descriptions[0].interpolates:
        seen, wanted = slice(0, 3, 2), slice(1, 2)
        baselines: dict[str, Method] = {"average": average}
    else:
        seen, wanted = slice(data.context), slice(data.context, None)
        baselines = {"copy": copy_last, "black": black}
    protocol = {"dataset": data.dataset, "split": split, "context": data.context}
    board = Scoreboard(protocol | {"steps": data.horizon}, models, baselines)
    crop = any(description.frame_shape for description in descriptions)
    clips = open_sampler(data, split).examples(settings.clips, settings.seed, crop)
    for name, clip in tqdm(clips, unit=" clips", disable=None):
        board.add(name, clip[seen], clip[wanted])
    return board


def _data_config(descriptions: Sequence[Description], given: dict[str, Any]) -> DataConfig:
    """The data set's protocol, in the size and with the context that the models need."""
    if len({description.interpolates for description in descriptions}) > 1:
        raise mismatch("Models to compare", "all predictors or all interpolators", "both kinds")
    shapes = sorted({each.frame_shape for each in descriptions if each.frame_shape})
    if len(shapes) > 1:
        raise mismatch("Models to compare", "one frame size", " and ".join(map(str, shapes)))
    row = catalog.dataset(given["dataset"])
    values = {"context": DataConfig.context, **row.defaults, **row.evaluation_defaults}
    if shapes:
        values |= zip(("height", "width", "channels"), shapes[0], strict=True)
    if interpolates := descriptions[0].interpolates:
        values |= {"context": 2, "horizon": 1}
    else:
        needed = [each.context for each in descriptions if each.frame_shape]
        values["context"] = max([values["context"], *needed])
    data = DataConfig.pick(values | given)
    if interpolates and data.clip_length != 3:
        received = data.context, data.horizon
        raise mismatch("An interpolator's context and steps", "2 and 1", received)
    return data


def _unseen_split(descriptions: Sequence[Description], data: DataConfig) -> str:
    trained = any(description.trained_on == data.dataset for description in descriptions)
    return "test" if trained or catalog.dataset(data.dataset).fixed_test else "all"
