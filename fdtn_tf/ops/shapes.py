"""Shapes that may be unknown while a graph is traced."""

from collections.abc import Iterable
from typing import TypeAlias, TypeVar

import tensorflow as tf

Side: TypeAlias = int | tf.Tensor  # A length: an int where it is known, and a tensor otherwise.
Nested = TypeVar("Nested")  # A tensor, or any tuples and dicts of them.


def shape_of(values: tf.Tensor) -> list[Side]:
    """The length of each axis."""
    if None not in list(values.shape):
        return list(values.shape)
    # Indexing would add four operations per axis, which is half of a graph for any size.
    measured = tf.unstack(tf.shape(values), values.shape.rank)
    return [measured[axis] if n is None else n for axis, n in enumerate(values.shape)]


def are_known(sides: Iterable[Side]) -> bool:
    """Whether all `sides` are plain numbers."""
    return not any(map(tf.is_tensor, sides))


def shaped_like(values: Nested, model: Nested) -> Nested:
    """Gives `values` the lengths that are known of `model`, which tracing tends to lose."""
    return tf.nest.map_structure(lambda a, b: tf.ensure_shape(a, b.shape), values, model)
