"""Batches of any data set as NumPy arrays: sampled, cropped and augmented."""

import dataclasses
import functools
from collections.abc import Callable, Sequence

import numpy as np

from fdtn_tf import catalog
from fdtn_tf.config import DataConfig
from fdtn_tf.data import augment
from fdtn_tf.data.contract import SPLITS, Sampler
from fdtn_tf.errors import FdtnError, check_name

Parts = Sequence[tuple[Sampler, int]]  # Samplers, each with its number of clips per batch.


def open_sampler(config: DataConfig, split: str) -> Sampler:
    check_name("split", split, SPLITS)
    return catalog.resolve(catalog.dataset(config.dataset).factory)(config, split)


def batch_maker(
    config: DataConfig, split: str, seed: int = 0, rows: range | None = None
) -> Callable[[int], np.ndarray]:
    """The function from an index to a float32 batch `[B, context + horizon, H, W, C]` in [0, 1].

    A batch depends only on the seed, the split and the index, and no two share random numbers.
    A worker passes the `rows` of each batch that are its own.
    """
    if config.scenes_share and not catalog.dataset(config.dataset).natural:
        raise FdtnError(f"scenes_share mixes with footage only, not with {config.dataset}.")
    generated = round(config.scenes_share * config.batch_size) if split == "train" else 0
    parts = [(open_sampler(config, split), config.batch_size - generated)]
    if generated:
        scenes = dataclasses.replace(config, dataset="scenes", data_dir=config.stills_dir)
        parts.append((open_sampler(scenes, split), generated))

    return functools.partial(make_batch, config, split, parts, seed, rows=rows)


def make_batch(
    config: DataConfig, split: str, parts: Parts, seed: int, index: int, rows: range | None = None
) -> np.ndarray:
    """Footage is cropped and, for training, augmented."""
    rng = np.random.default_rng([seed, SPLITS.index(split), index])
    rows = rows or range(config.batch_size)
    if not catalog.dataset(config.dataset).natural:
        clips = np.asarray(parts[0][0](rng, config.batch_size, config.clip_length, index))
        return np.broadcast_to(clips, (*clips.shape[:-1], config.channels))[rows.start : rows.stop]
    draws = [(sample, index * count + at) for sample, count in parts for at in range(count)]
    batch = []
    for (sample, number), own in list(zip(draws, rng.spawn(len(draws)), strict=True))[
        rows.start : rows.stop
    ]:
        (clip,) = sample(own, 1, config.clip_length, number)
        if split == "train":
            batch.append(augment.edit(own, augment.vary(own, clip, config), config.context))
        else:
            batch.append(augment.crop(own, clip, config))
    return np.stack(batch) / np.float32(255)
