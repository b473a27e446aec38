"""A store of tracks, so that each one that separation finds is learned from many times."""

import keras
import tensorflow as tf

from fdtn_tf.layers.base import Block

_CAPACITY_BYTES = 2**26  # 840,000 tracks of 20 frames. Every checkpoint holds them.
_PLACE = tf.int16  # It holds any side of a frame.


class TrackMemory(Block):
    """The newest tracks `[2, length]`. All replicas of a training hold the same ones."""

    def __init__(self, length: int) -> None:
        super().__init__()
        self.capacity = _CAPACITY_BYTES // (2 * length * _PLACE.size)
        self.tracks = self._zeros("tracks", (self.capacity, 2, length), _PLACE.name)
        self.added = self._zeros("added", (), "int64")
        self.built = True

    def add(self, tracks: tf.Tensor, is_kept: tf.Tensor) -> None:
        """Stores those of `tracks` `[N, 2, length]` for which `is_kept` `[N]` is 1, not 0."""
        context = tf.distribute.get_replica_context()
        if context.num_replicas_in_sync > 1:
            tracks, is_kept = context.all_gather((tracks, is_kept), axis=0)
        tracks = tf.cast(tf.boolean_mask(tracks, is_kept > 0), _PLACE)
        count = tf.shape(tracks, tf.int64)[0]
        slots = (self.added.value + tf.range(count)) % self.capacity
        self.tracks.value.scatter_update(tf.IndexedSlices(tracks, slots))
        self.added.value.assign_add(count)

    def sample(self, count: int) -> tf.Tensor:
        """`count` tracks at random, or zeros if there are none yet."""
        stored = tf.clip_by_value(self.added.value, 1, self.capacity)
        seed = tf.tile(self.added.value[None], [2])  # A resumed run has the same one.
        slots = tf.random.stateless_uniform([count], seed, 0, stored, tf.int64)
        return tf.cast(tf.gather(self.tracks.value, slots), tf.float32)

    def _zeros(self, name: str, shape: tuple[int, ...], dtype: str) -> keras.Variable:
        return self.add_weight(
            shape, "zeros", dtype, trainable=False, aggregation="only_first_replica", name=name
        )
