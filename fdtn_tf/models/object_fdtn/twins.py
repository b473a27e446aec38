"""Objects that look the same, which phase correlation takes for each other at random."""

import itertools
import math

import numpy as np
import tensorflow as tf

_ALIKE = 0.01  # The squared difference of twins is below this share of their own squares.


def untangled(tracks: tf.Tensor, looks: tf.Tensor) -> tf.Tensor:
    """`tracks` `[B, K, 2, T]`, with twins swapped wherever that shortens their steps.

    `looks` `[B, K, ...]` are the objects' centred images, or their spectra. Twins that pass right
    through each other come out as if they had bounced apart.
    """
    _, count, _, length = tracks.shape
    each_track = tf.unstack(tracks, axis=1)
    each_look = tf.unstack(tf.reshape(looks, [-1, count, 1, math.prod(looks.shape[2:])]), axis=1)
    up_to_frame = np.triu(np.ones((length - 1, length), np.float32), 1)
    for a, b in itertools.combinations(range(count), 2):
        difference = _squares(each_look[a] - each_look[b])
        are_twins = difference < _ALIKE * (_squares(each_look[a]) + _squares(each_look[b]))
        # A swap reverses the line from one to the other.
        line = each_track[b] - each_track[a]
        reverses = tf.reduce_sum(line[:, :, 1:] * line[:, :, :-1], axis=1) < 0
        is_swapped = (tf.cast(reverses, tf.float32) @ up_to_frame) % 2
        move = tf.cast(are_twins, tf.float32) * is_swapped[:, None] * line
        each_track[a], each_track[b] = each_track[a] + move, each_track[b] - move
    return tf.stack(each_track, axis=1)


def _squares(values: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(tf.square(values), axis=2, keepdims=True)
