"""Scores models on a data set, beside the methods that need no model."""

import dataclasses
import functools
import itertools
import operator
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tqdm import tqdm

from fdtn_tf import catalog, effects
from fdtn_tf.config import DataConfig, EvaluationConfig
from fdtn_tf.data.arrays import Fields
from fdtn_tf.data.batches import open_sampler
from fdtn_tf.data.contract import Example, Sampler, Survey
from fdtn_tf.data.stored import StoredSampler
from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.evaluation import methods
from fdtn_tf.evaluation.methods import Method, ScoredModel, open_scored_model
from fdtn_tf.evaluation.scoreboard import Scoreboard
from fdtn_tf.runtime.description import Description
from fdtn_tf.seen import Seen


def evaluate(sources: Sequence[str], settings: EvaluationConfig, **given: Any) -> Scoreboard:
    """Scores all `sources` and the baselines on the same clips.

    Unless another split than `test` is asked for, no model has trained on any of those clips.

    Args:
        sources: Presets, run folders or exports: all predictors, or all interpolators.
        settings: The split, the number of clips and the seed.
        **given: `dataset`, and any other fields of `DataConfig` to replace its protocol.

    Raises:
        FdtnError: If the models differ in kind or in their fixed size, the data is unusable, or
            they have trained on all of it.
    """
    effects.check_data_flags(given)
    of_fields = catalog.dataset(given["dataset"]).has_fields
    models = {source: open_scored_model(source, settings.smooth, of_fields) for source in sources}
    descriptions = [model.description for model in models.values()]
    data = _data_config(descriptions, given)
    split, sampler = _open_split(models, data, settings.split)
    survey = _survey(descriptions, sampler, settings, given)
    split, survey, examples = _unseen(models, sampler, survey, split, settings.split)

    baselines: dict[str, Method] = {"copy": methods.copy_last}
    baselines |= {"mean": methods.mean_of_seen} if of_fields else {"black": methods.black}
    seen, wanted = slice(data.context), slice(data.context, None)
    if descriptions[0].interpolates:
        baselines, seen, wanted = {"average": methods.average}, slice(0, 3, 2), slice(1, 2)
    protocol = {"dataset": data.dataset, "split": split, "context": data.context}
    scale = sampler.scale() if isinstance(sampler, Fields) else None
    board = Scoreboard(protocol | {"steps": data.horizon}, models, baselines, scale)
    trained = 0
    for example in tqdm(examples, unit=" clips", disable=None, leave=False):
        board.add(example.name, example.frames[seen], example.frames[wanted], example.source)
        trained += example.was_trained_on
    board.left_out = survey.left_out
    if split == "all" and not settings.split and len(survey.left_out) > len(survey.unusable):
        board.protocol["split"] = "test"  # All that the models have not seen.
    board.notes = list(_notes(board, sampler, survey, trained))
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
    elif all(each.takes_fields for each in descriptions):
        # Sequences can be as short as the clips that the models trained on.
        values["context"] = max(each.context for each in descriptions)
    else:
        needed = [each.context for each in descriptions if each.frame_shape]
        values["context"] = max([values["context"], *needed])
    data = DataConfig.pick(values | given)
    row.check(data)
    if interpolates and data.clip_length != 3:
        received = data.context, data.horizon
        raise mismatch("An interpolator's context and steps", "2 and 1", received)
    return data


def _open_split(
    models: Mapping[str, ScoredModel], data: DataConfig, asked: str
) -> tuple[str, Sampler]:
    """The split that was `asked` for, else the official test split, else everything."""
    if asked:
        return asked, open_sampler(data, asked)
    if not catalog.dataset(data.dataset).fixed_test and not _unrecorded(models, data.dataset):
        everything = open_sampler(data, "all")
        if not everything.has_official_test:
            return "all", everything
    return "test", open_sampler(data, "test")


def _unrecorded(models: Mapping[str, ScoredModel], dataset: str) -> list[str]:
    """The models that trained on files of this kind before there were records of which."""
    if catalog.dataset(dataset).fixed_test:
        return []
    descriptions = {name: model.description for name, model in models.items()}
    return [name for name, d in descriptions.items() if d.trained_on == dataset and not d.seen]


def _survey(
    descriptions: Sequence[Description],
    sampler: Sampler,
    settings: EvaluationConfig,
    given: Mapping[str, Any],
) -> Survey:
    is_fixed = any(description.frame_shape for description in descriptions)
    crop = is_fixed or "height" in given or "width" in given
    if settings.seed and isinstance(sampler, StoredSampler) and not crop:
        raise FdtnError("--seed has no effect on stored clips that are scored whole.")
    if "channels" in given and isinstance(sampler, Fields):
        raise FdtnError("--channels has no effect on arrays, of which all channels are scored.")
    return Survey(settings.clips, settings.seed, crop, not is_fixed and "channels" not in given)


def _unseen(
    models: Mapping[str, ScoredModel], sampler: Sampler, survey: Survey, split: str, asked: str
) -> tuple[str, Survey, Iterator[Example]]:
    """The clips that no model has seen, or else those that only served in validation.

    Returns:
        The name of their split, the survey that is filled in as they are read, and the clips.
    """
    seen = functools.reduce(operator.or_, (model.seen for model in models.values()))
    trained = Seen(seen.training)
    if asked not in ("", "test"):
        survey = dataclasses.replace(survey, trained=trained)
        return split, survey, sampler.examples(survey)
    for name, skip in ((split, seen), ("validation", trained)):
        attempt = dataclasses.replace(survey, skip=skip, left_out={}, unusable=[])
        examples = sampler.examples(attempt)
        if first := next(examples, None):
            return name, attempt, itertools.chain([first], examples)
    source, reason = next(iter(attempt.left_out.items()))
    raise FdtnError(
        f"Nothing in {sampler.config.data_dir} is new to the model ({source}: {reason}). Give other"
        " data as --data_dir, or pass --split=all to score what it has trained on."
    )


def _notes(
    board: Scoreboard, sampler: Sampler, survey: Survey, trained_clips: int
) -> Iterator[str]:
    """What a reader must know before trusting the scores."""
    if isinstance(sampler, StoredSampler):
        total = f"{len(sampler.sources):,} {sampler.noun}{'s' * (len(sampler.sources) > 1)}"
        if sampler.has_official_test and sampler.split == "test":
            yield f"This is the data's own test split, of {total}. --split=all takes the rest too."
        if used := len(survey.left_out) - len(survey.unusable):
            yield f"What a model has seen was left out: all or part of {used:,} of {total}."
        if len({*board.sources, *survey.left_out}) < len(sampler.sources):
            yield f"--clips={survey.limit} reached {len(board.sources):,} of {total}."
    if trained_clips:
        yield f"A model has trained on {trained_clips:,} of the {board.clips:,} clips."
    if board.protocol["split"] == "validation" and not survey.trained:
        yield "These clips chose the best weights in validation, so scores are a little high."
    for name in _unrecorded(board.models, board.protocol["dataset"]):
        yield (
            f"{name} has no record of its training data. The test split is new to it only if the"
            " folder is as it was in training, and no --validation_dir was given."
        )
