"""A part of the Transform Model: what the camera does next."""

import itertools

import tensorflow as tf

from fdtn_tf.layers.base import Block, conv
from fdtn_tf.models.local_fdtn.features import log_size
from fdtn_tf.models.local_fdtn.history import History
from fdtn_tf.models.local_fdtn.transform import PERIODS
from fdtn_tf.ops import channels, images, vectors

_ATTENTION_RANGE = 3  # A cell counts up to e to this power more, or less, than the usual one.
_NOISE = 0.02  # Pixels. Smaller changes of the camera's motion are within the error of measuring.
_REGION = 7  # Cells. Over this width a turn or a zoom is uniform, and the noise averages out.
_REGIONAL_CHANGES = 2
_MIX_GAIN = 0.3  # Lets the mixes learn more slowly than the layers before them.


class CameraModel(Block):
    """Continues the changes of motion that a whole frame, or a whole region of it, shares.

    One cell's change is mostly noise, but the mean over the cells that can be trusted is precise.
    The course of that mean tells a camera that accelerates smoothly from one that shakes.
    """

    def __init__(self, pairs: int) -> None:
        super().__init__()
        self.regional_count = min(_REGIONAL_CHANGES, pairs - 1)
        self.roles = conv(2, 1, last=True)
        self.course = [conv(64, 1), conv(64, 1)]
        self.shared_mix = conv(PERIODS * (pairs - 1), 1, last=True)
        self.regional_mix = conv(PERIODS * self.regional_count, 1, last=True)

    def call(self, history: History, hidden: tf.Tensor) -> tf.Tensor:
        """What to add to the result of `LocalTransform`, whose last layer is `hidden`."""
        trust, follows = channels.split(tf.tanh(self.roles(hidden)))
        weight = tf.exp(_ATTENTION_RANGE * trust)
        weight /= images.mean(weight)
        changes = history.changes
        shared = images.mean(weight * changes)

        scatter = images.mean(weight * vectors.lengths(changes - shared))
        velocity = images.mean(weight * history.velocity)
        course = tf.stop_gradient(_describe(shared, velocity, scatter))
        course = tf.concat([course, history.known, images.mean(weight * hidden)], axis=3)
        for layer in self.course:
            course = layer(course)
        everywhere = vectors.weighted_sums(shared, _MIX_GAIN * self.shared_mix(course))

        regional = images.box(vectors.take(changes, range(self.regional_count)), _REGION)
        nearby = vectors.weighted_sums(regional, _MIX_GAIN * self.regional_mix(hidden))
        return (1 + follows) * everywhere + nearby


def _describe(changes: tf.Tensor, velocity: tf.Tensor, scatter: tf.Tensor) -> tf.Tensor:
    """The shape of the camera's path, whatever its size and direction, and then its sizes."""
    sizes, speed = vectors.lengths(changes), vectors.lengths(velocity)
    typical = channels.total(sizes) / vectors.count(changes) + _NOISE
    path = tf.concat([changes / typical, velocity / (speed + _NOISE)], axis=3)
    partners = itertools.combinations_with_replacement(range(vectors.count(path)), 2)
    first, second = zip(*partners, strict=True)
    shape = vectors.dots(vectors.take(path, first), vectors.take(path, second))
    return tf.concat([shape, log_size(tf.concat([sizes, speed, scatter], axis=3))], axis=3)
