"""The one `tf.data` pipeline: it samples, crops, augments and batches any data set."""

import dataclasses
from collections.abc import Callable

import numpy as np
import tensorflow as tf

from fdtn_tf import catalog
from fdtn_tf.config import DataConfig
from fdtn_tf.data import augment
from fdtn_tf.data.contract import SPLITS, Sampler
from fdtn_tf.errors import FdtnError, check_name


def open_sampler(config: DataConfig, split: str) -> Sampler:
    check_name("split", split, SPLITS)
    return catalog.resolve(catalog.dataset(config.dataset).factory)(config, split)


def generator(seed: int, split: str, index: int) -> np.random.Generator:
    """The random numbers of one batch. No two splits or batches share any."""
    return np.random.default_rng([seed, SPLITS.index(split), index])


def batches(config: DataConfig, split: str, seed: int = 0, start: int = 0) -> tf.data.Dataset:
    """Endless float32 batches `[B, context + horizon, H, W, C]` in [0, 1].

    Batch `i` depends only on the seed, the split and `i`, so a resumed run passes `start`.
    """
    make = batch_maker(config, split, seed)
    shape = [config.batch_size, config.clip_length, *config.frame_shape]

    def load(index: tf.Tensor) -> tf.Tensor:
        return tf.ensure_shape(tf.numpy_function(make, [index], tf.float32), shape)

    return tf.data.Dataset.counter(start).map(load).prefetch(2)


def batch_maker(config: DataConfig, split: str, seed: int) -> Callable[[int], np.ndarray]:
    """The function from a batch's index to the batch."""
    sample = open_sampler(config, split)
    count, length = config.batch_size, config.clip_length
    natural = catalog.dataset(config.dataset).natural
    if config.scenes_share and not natural:
        raise FdtnError(f"scenes_share mixes with footage only, not with {config.dataset}.")
    generated = round(config.scenes_share * count) if split == "train" else 0
    parts = [(sample, count - generated)]
    if generated:
        scenes = dataclasses.replace(config, dataset="scenes", data_dir=config.stills_dir)
        parts.append((open_sampler(scenes, split), generated))

    def synthetic(index: int) -> np.ndarray:
        clips = np.asarray(sample(generator(seed, split, index), count, length))
        return np.broadcast_to(clips, (*clips.shape[:-1], config.channels))

    def footage(index: int) -> np.ndarray:
        rng = generator(seed, split, index)
        training = split == "train"
        clips = [clip for source, share in parts for clip in source(rng, share, length)]
        prepare = augment.vary if training else augment.crop
        batch = np.stack([prepare(rng, clip, config) for clip in clips])
        if training:
            augment.edit(rng, batch, config.context)
        return batch / np.float32(255)

    return footage if natural else synthetic
