"""Shapes that may be unknown while a graph is traced."""

from collections.abc import Iterable
from typing import TypeAlias

import tensorflow as tf

Side: TypeAlias = int | tf.Tensor  # A length: an int where it is known, and a tensor otherwise.


def shape_of(values: tf.Tensor) -> list[Side]:
    """The length of each axis."""
    return [tf.shape(values)[axis] if n is None else n for axis, n in enumerate(values.shape)]


def are_known(sides: Iterable[Side]) -> bool:
    """Whether all `sides` are plain numbers."""
    return not any(map(tf.is_tensor, sides))
