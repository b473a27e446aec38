"""Stage 2 of the local FDTN: the Transform Model, which turns past motion into future motion."""

import keras
import numpy as np
import tensorflow as tf

from fdtn_tf.layers.base import Block, conv
from fdtn_tf.ops import channels, images, vectors

PERIODS = 3  # The motion is predicted for the first frame, the second, and all later ones.
HINTS = 8  # Channels passed on to the Refine Model.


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

    def call(
        self, motions: tf.Tensor, errors: tf.Tensor, known: tf.Tensor, texture: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """All inputs are on the newest frame's grid, and list the newest pair first.

        Args:
            motions: `[B, H, W, 2 pairs]`, along each point's trajectory.
            errors: `[B, H, W, 2 pairs]`, as from `LocalMotion`.
            known: `[B, 1, 1, pairs]`, 1 for each pair that has been seen.
            texture: `[B, H, W, 1]`, as from `LocalMotion`.

        Returns:
            The change of the newest motion in each period, `[B, H, W, 2 PERIODS]`; and
            `[B, H, W, HINTS + 1]`, the hints and then how likely a point is to be in front.
        """
        newest = motions[..., :2]
        steps = np.eye(self.pairs) - np.eye(self.pairs, k=1)
        changes = channels.mix(motions, np.kron(steps[:, 1:], np.eye(2)))
        changes *= channels.mix(known, np.kron(np.eye(self.pairs)[:, 1:], np.ones((1, 2))))
        shared = images.spread(images.mean(changes), motions)
        details = [images.box(newest, width) - newest for width in (3, 7)]
        terms = tf.concat([changes, shared, *details], axis=3)
        sizes = vectors.lengths(tf.concat([motions, terms], axis=3))
        squashed = vectors.squash(tf.concat([newest, terms], axis=3))
        features = [
            squashed,
            _agreement(squashed[..., : 2 * self.pairs]),
            0.5 * tf.math.log(tf.concat([sizes, 30 * errors, texture], axis=3) + 0.03),
            images.spread(known, motions),
        ]
        hidden = self._network(tf.concat([tf.stop_gradient(part) for part in features], axis=3))
        unsteady = tf.tanh(channels.mix(sizes[..., self.pairs :], np.ones((2 * self.pairs, 1))))
        terms = tf.concat([terms, tf.stop_gradient(unsteady) * newest], axis=3)
        return vectors.weighted_sums(terms, 0.3 * self.mix(hidden)), self.hints(hidden)

    def _network(self, features: tf.Tensor) -> tf.Tensor:
        near = self.near(self.entry(features))
        coarse = self.down(near)
        overall = self.overall[1](self.overall[0](images.mean(coarse)))
        coarse += self.wide(images.pool(coarse, 3) + overall)
        return near + self.exit(near + tf.nn.depth_to_space(self.up(coarse), 2))


def _agreement(fields: tf.Tensor) -> tf.Tensor:
    """The dot product of each pair of vectors, which does not depend on their direction."""
    count = fields.shape[3] // 2
    first, second = (
        np.kron(np.eye(count)[:, ends], np.eye(2)) for ends in np.triu_indices(count, 1)
    )
    products = channels.mix(fields, first) * channels.mix(fields, second)
    sums = np.kron(np.eye(first.shape[1] // 2), np.ones((2, 1)))
    return vectors.squash(channels.mix(products, sums))
