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


def batch_maker(config: DataConfig, split: str, seed: int = 0) -> Callable[[int], np.ndarray]:
    """The function from an index to a float32 batch `[B, context + horizon, H, W, C]` in [0, 1].

    A batch depends only on the seed, the split and the index, and no two share random numbers.
    """
    if config.scenes_share and not catalog.dataset(config.dataset).natural:
        raise FdtnError(f"scenes_share mixes with footage only, not with {config.dataset}.")
    generated = round(config.scenes_share * config.batch_size) if split == "train" else 0
    parts = [(open_sampler(config, split), config.batch_size - generated)]
    if generated:
        scenes = dataclasses.replace(config, dataset="scenes", data_dir=config.stills_dir)
        parts.append((open_sampler(scenes, split), generated))

    return functools.partial(make_batch, config, split, parts, seed)


def make_batch(config: DataConfig, split: str, parts: Parts, seed: int, index: int) -> np.ndarray:
    """Footage is cropped and, for training, augmented."""
    rng = np.random.default_rng([seed, SPLITS.index(split), index])
    drawn = [sample(rng, count, config.clip_length, index) for sample, count in parts if count]
    if not catalog.dataset(config.dataset).natural:
        clips = np.asarray(drawn[0])
        return np.broadcast_to(clips, (*clips.shape[:-1], config.channels))
    fit = augment.vary if split == "train" else augment.crop
    batch = np.stack([fit(rng, clip, config) for part in drawn for clip in part])
    if split == "train":
        augment.edit(rng, batch, config.context)
    return batch / np.float32(255)
