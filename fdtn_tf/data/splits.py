"""Divides footage into train, validation and test, so that no source video is in two of them."""

import hashlib
import os
from collections.abc import Callable, Sequence

from fdtn_tf import files
from fdtn_tf.config import DataConfig
from fdtn_tf.data.library import Library
from fdtn_tf.errors import FdtnError


def library(
    config: DataConfig,
    split: str,
    names: Sequence[str],
    source_of: Callable[[str], str] = str,
    official_test: Sequence[str] | None = None,
) -> Library:
    """The clips of `split`. A tenth of the sources is held out for each of validation and test.

    With too few sources for that, every video is cut in three: of 1,000 frames, the first 800
    train, the next 100 validate and the last 100 test. The result depends only on the names.

    Args:
        config: Its `data_dir` is the folder that the names are relative to.
        split: One of `SPLITS`.
        names: Of the clips.
        source_of: From a clip's name to its source video.
        official_test: The test split, if there is one beside `names`.
    """
    held_out = ["validation", "test"] if official_test is None else ["validation"]
    sources, part = set(map(source_of, names)), "all"
    if split == "all":
        chosen = [*names, *(official_test or ())]
    elif split == "test" and official_test is not None:
        chosen = list(official_test)
    elif len(sources) > len(held_out):
        split_of = _hold_out(sources, held_out)
        chosen = [name for name in names if split_of.get(source_of(name), "train") == split]
    elif official_test is not None and len(names) > 1:
        # Short clips of a single source cannot be split by time, so each counts as a source.
        return library(config, split, names, str, official_test)
    else:
        chosen, part = list(names), split
    if not chosen:
        raise FdtnError(f"{config.data_dir} has no clips in the {split} split of {config.dataset}.")
    result = whole(config, split, config.data_dir, chosen, part)
    result.has_official_test = bool(official_test)
    return result


def whole(
    config: DataConfig, split: str, folder: str, names: Sequence[str], part: str = "all"
) -> Library:
    """All of `names`, which are relative to `folder`."""
    root = os.path.expanduser(folder)  # noqa: PTH111 (strings are several times faster)
    paths = [root + os.sep + name if name else root for name in _shuffled(set(names))]
    return Library(config, split, paths, part)


def outside(
    validation_dir: str, data_dir: str, names: Sequence[str], held_out: Sequence[str]
) -> list[str]:
    """Those of `names` in `data_dir` that are not among the `held_out` of `validation_dir`.

    One folder may lie inside the other, or link to its files.

    Raises:
        FdtnError: If none is left.
    """
    held_out_paths = {files.user_path(validation_dir, name).resolve() for name in held_out}
    kept = [n for n in names if files.user_path(data_dir, n).resolve() not in held_out_paths]
    if not kept:
        raise FdtnError(
            f"All of {data_dir} is in the validation_dir {validation_dir}, which leaves nothing to"
            " train on. Without --validation_dir, a part of data_dir is held out."
        )
    return kept


def _hold_out(sources: set[str], splits: Sequence[str]) -> dict[str, str]:
    """The split of each source that is held out: a tenth, and at least one, for each split."""
    order, size = _shuffled(sources), max(1, len(sources) // 10)
    return {
        source: split
        for number, split in enumerate(splits)
        for source in order[number * size : (number + 1) * size]
    }


def _shuffled(names: set[str]) -> list[str]:
    return sorted(names, key=lambda name: hashlib.sha256(os.fsencode(name)).digest())
