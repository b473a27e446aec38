"""Batches of any data set as NumPy arrays."""

from collections.abc import Callable

import numpy as np

from fdtn_tf import catalog
from fdtn_tf.config import DataConfig
from fdtn_tf.data.contract import SPLITS, Sampler
from fdtn_tf.errors import check_name


def open_sampler(config: DataConfig, split: str) -> Sampler:
    """The `split` of the data set that `config` names.

    Raises:
        FdtnError: For an unknown name, missing files, or settings that the data set cannot meet.
    """
    check_name("split", split, SPLITS)
    sampler: Sampler = catalog.resolve(catalog.dataset(config.dataset).factory)(config, split)
    return sampler.with_scenes() if config.scenes_share else sampler


def batch_maker(
    config: DataConfig, split: str, seed: int = 0, rows: range | None = None
) -> Callable[[int], np.ndarray]:
    """The function from an index to a float32 batch `[B, context + horizon, H, W, C]` in [0, 1].

    A batch depends only on the seed, the split and the index, and no two share random numbers.
    Any number of threads may call the function at once. In distributed training, each machine
    passes the `rows` of each batch that are its own.
    """
    sampler = open_sampler(config, split)
    own_rows = rows or range(config.batch_size)
    return lambda index: sampler.batch(seed, int(index), own_rows)
