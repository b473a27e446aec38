"""The motion of the last few pairs, along the trajectory of each point of the newest frame."""

from typing import NamedTuple, Self

import tensorflow as tf

from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.models.local_fdtn.motion import Pair
from fdtn_tf.ops import channels, vectors
from fdtn_tf.ops.images import mean, zeros_like
from fdtn_tf.ops.warp import warp


class History(NamedTuple):
    """Each field lists the newest pair first. Pairs that were not seen, or before a cut, are 0."""

    motions: tf.Tensor  # `[B, h, w, 2 pairs]`, in pixels per frame time.
    errors: tf.Tensor  # `[B, h, w, 2 pairs]`: the two `Pair.errors`.
    known: tf.Tensor  # `[B, 1, 1, pairs]`: 1 for each pair that has been seen.

    @classmethod
    def empty(cls, cells: tf.Tensor, pairs: int) -> Self:
        """The history of a first frame. `cells` is any tensor on the grid of cells."""
        nothing = zeros_like(cells, 2 * pairs)
        return cls(nothing, nothing, zeros_like(mean(cells), pairs))

    @property
    def velocity(self) -> tf.Tensor:
        """The newest motion, `[B, h, w, 2]`."""
        return vectors.take(self.motions, [0])

    @property
    def changes(self) -> tf.Tensor:
        """Each motion minus the one after it, `[B, h, w, 2 (pairs - 1)]`, or 0 if it is unknown."""
        pairs = vectors.count(self.motions)
        newer, older = range(pairs - 1), range(1, pairs)
        changes = vectors.take(self.motions, older) - vectors.take(self.motions, newer)
        return vectors.scale(changes, channels.take(self.known, older))

    def after(self, pair: Pair, gap: tf.Tensor | float = 1.0) -> "History":
        """The history on the grid of `pair`'s later frame, which came `gap` frame times on."""
        flow = pair.related * pair.flow
        kept = tf.concat([self.motions[..., :-2], self.errors[..., :-2]], axis=3)
        motions, errors = tf.split(tf.stop_gradient(pair.related * warp(kept, flow / CELL)), 2, 3)
        return History(
            tf.concat([flow / gap, motions], axis=3),
            tf.concat([pair.related * pair.errors, errors], axis=3),
            tf.concat([pair.related, pair.related * self.known[..., :-1]], axis=3),
        )
