"""The one `tf.data` pipeline, for every data set."""

import tensorflow as tf

from fdtn_tf.config import DataConfig
from fdtn_tf.data.batches import batch_maker


def dataset(
    config: DataConfig, split: str, seed: int = 0, start: int = 0, rows: range | None = None
) -> tf.data.Dataset:
    """The endless batches of `batch_maker`, from index `start`, made ahead of their use."""
    make = batch_maker(config, split, seed, rows)
    # Made here, so that unusable data raises its own error and not one of TensorFlow's.
    shape = make(start).shape

    def load(index: tf.Tensor) -> tf.Tensor:
        return tf.ensure_shape(tf.numpy_function(make, [index], tf.float32), shape)

    return tf.data.Dataset.counter(start).map(load).prefetch(2)
