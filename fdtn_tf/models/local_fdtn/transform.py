"""Stage 2 of the local FDTN: the Transform Model, which turns past motion into future motion."""

import itertools
from typing import NamedTuple

import keras
import tensorflow as tf

from fdtn_tf.layers.base import Block, conv
from fdtn_tf.models.local_fdtn.features import log_error, log_size
from fdtn_tf.models.local_fdtn.history import History
from fdtn_tf.ops import channels, images, vectors

PERIODS = 3  # The motion is predicted for the first frame, the second, and all later ones.
HINTS = 8  # Learned channels by which this stage tells the Refine Model what it saw in the history.
_MIX_GAIN = 0.3  # Lets the mix learn more slowly than the layers before it.


class Forecast(NamedTuple):
    """What the Transform Model expects. Fields are per cell of the newest frame."""

    changes: tf.Tensor  # Of the newest motion, in each of the `PERIODS`.
    hints: tf.Tensor  # The `HINTS`, and then how likely a point is to be in front, in [-1, 1].
    hidden: tf.Tensor  # The last layer of the network.


class LocalTransform(Block):
    """Mixes the recent motion fields, with weights per position, into the coming ones.

    History is what reveals acceleration, camera shake and repeated frames. Every term of the mix
    vanishes for a steady motion, which is therefore continued exactly.
    """

    def __init__(self, pairs: int) -> None:
        super().__init__()
        self.pairs = pairs
        self.entry = conv(32, 1)
        self.near = conv(32, 3)
        self.down = conv(48, 3, strides=2)
        self.wide = conv(48, 3)
        self.overall = [conv(64, 1), conv(48, 1, last=True)]
        self.up = conv(4 * 32, 1)
        self.exit = conv(32, 3)
        self.mix = conv(PERIODS * (2 * pairs + 1), 1, last=True)
        self.hints = keras.layers.Conv2D(HINTS + 1, 1, activation="tanh")

    def call(self, history: History, texture: tf.Tensor) -> Forecast:
        """Takes the `history` and the newest `Pair.texture`."""
        motions, velocity, pairs = history.motions, history.velocity, self.pairs
        changes = history.changes
        camera_changes = images.spread(images.mean(changes), motions)
        to_neighbours = [images.box(velocity, width) - velocity for width in (3, 7)]
        terms = tf.concat([changes, camera_changes, *to_neighbours], axis=3)

        sizes = vectors.lengths(tf.concat([motions, terms], axis=3))
        squashed = vectors.squash(tf.concat([velocity, terms], axis=3))
        features = [
            squashed,
            _agreement(squashed, pairs),
            log_size(sizes),
            log_error(history.errors),
            log_size(texture),
            images.spread(history.known, motions),
        ]
        hidden = self._network(tf.stop_gradient(tf.concat(features, axis=3)))

        # The velocity itself is a term, to slow down by, only as far as the motion is unsteady.
        unsteady = tf.tanh(channels.sums(sizes, [range(pairs, sizes.shape[3])]))
        terms = tf.concat([terms, tf.stop_gradient(unsteady) * velocity], axis=3)
        changes = vectors.weighted_sums(terms, _MIX_GAIN * self.mix(hidden))
        return Forecast(changes, self.hints(hidden), hidden)

    def _network(self, features: tf.Tensor) -> tf.Tensor:
        """A U-Net of two levels, whose lower one also sees the mean over the frame."""
        near = self.near(self.entry(features))
        coarse = self.down(near)
        overall = self.overall[1](self.overall[0](images.mean(coarse)))
        coarse += self.wide(images.pool(coarse, 3) + overall)
        return near + self.exit(near + tf.nn.depth_to_space(self.up(coarse), 2))


def _agreement(fields: tf.Tensor, count: int) -> tf.Tensor:
    """The dot products among the first `count` vectors, which no rotation of the frame changes."""
    first, second = zip(*itertools.combinations(range(count), 2), strict=True)
    return vectors.squash(vectors.dots(vectors.take(fields, first), vectors.take(fields, second)))
