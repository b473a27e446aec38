"""The one `tf.data` pipeline, for every data set."""

import os

import numpy as np
import tensorflow as tf

from fdtn_tf.config import DataConfig
from fdtn_tf.data.batches import open_sampler

# Workers are threads. Decoding and OpenCV run side by side, but the Python between them does not.
_MOST_WORKERS = 4
_BATCHES_AHEAD = 2


def dataset(
    config: DataConfig,
    split: str,
    seed: int = 0,
    start: int = 0,
    rows: range | None = None,
    workers: int | None = None,
) -> tf.data.Dataset:
    """The endless batches of `batch_maker`, made in parallel and ahead of their use.

    Args:
        config: The data set and the size of its batches.
        split: One of `SPLITS`.
        seed: With the split and a batch's index, it fixes the batch.
        start: The index of the first batch.
        rows: The rows of each batch to make. The default is all.
        workers: How many batches are made at once; it changes neither them nor their order.
            The default is one per core, up to four.

    Returns:
        float32 batches `[len(rows), context + horizon, H, W, C]` in [0, 1].

    Raises:
        FdtnError: If the data is missing or none of it can be read.
    """
    sampler = open_sampler(config, split)
    own_rows = rows or range(config.batch_size)
    workers = workers or min(_MOST_WORKERS, os.cpu_count() or 1)
    # One clip is made here, so that unusable data raises its own error and not TensorFlow's.
    clip_shape = sampler.batch(seed, start, own_rows[:1]).shape[1:]

    @tf.numpy_function(Tout=tf.float32, stateful=False)
    def make(index: np.int64) -> np.ndarray:
        return sampler.batch(seed, int(index), own_rows)

    @tf.autograph.experimental.do_not_convert
    def load(index: tf.Tensor) -> tf.Tensor:
        return tf.ensure_shape(make(index), (len(own_rows), *clip_shape))

    # In TensorFlow's shared pool, workers would hold the threads that the training step runs on.
    options = tf.data.Options()
    options.threading.private_threadpool_size = workers
    batches = tf.data.Dataset.counter(start).map(load, workers, deterministic=True)
    return batches.prefetch(_BATCHES_AHEAD).with_options(options)
