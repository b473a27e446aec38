"""Many named tensors as one, so that an app has a single state to hand back."""

import itertools
import math
from collections.abc import Mapping

import tensorflow as tf

from fdtn_tf.layers.base import Tensors

# GPUs hold tensors as images of four channels with sides of some thousand pixels, so one long axis
# would not do.
_ROW = 256, 4
_ROW_VALUES = math.prod(_ROW)


class Packing:
    """Lays tensors of these fixed `shapes` below each other. Each starts a new row."""

    def __init__(self, shapes: Mapping[str, tf.TensorShape]) -> None:
        self._shapes = shapes
        self._rows = {
            name: math.ceil(shape.num_elements() / _ROW_VALUES) for name, shape in shapes.items()
        }
        *first_rows, all_rows = itertools.accumulate(self._rows.values(), initial=0)
        self._first_rows = dict(zip(shapes, first_rows, strict=True))
        self.shape = [1, all_rows, *_ROW]

    def pack(self, entries: Tensors) -> tf.Tensor:
        """One tensor of `shape`. Entries that `shapes` does not name are left out."""
        parts = []
        for name, rows in self._rows.items():
            values = tf.reshape(entries[name], [1, 1, 1, -1])
            if spare := rows * _ROW_VALUES - values.shape[3]:
                values = tf.pad(values, [(0, 0), (0, 0), (0, 0), (0, spare)])
            parts.append(tf.reshape(values, [1, rows, *_ROW]))
        return tf.concat(parts, axis=1)

    def entry(self, packed: tf.Tensor, name: str) -> tf.Tensor:
        """One of the entries that `pack` was given."""
        shape, first = self._shapes[name], self._first_rows[name]
        values = tf.reshape(packed[:, first : first + self._rows[name]], [1, 1, 1, -1])
        if shape.num_elements() < values.shape[3]:
            values = values[:, :, :, : shape.num_elements()]
        return tf.reshape(values, shape)
