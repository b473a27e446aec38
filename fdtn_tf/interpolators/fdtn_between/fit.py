"""Fits each cell's flow to the phase differences of the windows around it."""

import numpy as np
import tensorflow as tf

from fdtn_tf.layers.base import Block, conv
from fdtn_tf.models.local_fdtn import windows
from fdtn_tf.ops import channels, fourier, images

_FAINTEST_TEXTURE = 0.002  # Keeps noise in a flat window from counting as motion.
# What a window says for its present flow, even along a straight edge or with no texture.
_INERTIA = np.array([0.02, 0, 0.02], np.float32)
_FIRST_GAIN = 1.3  # Inertia and the windows' taper make the measured step too short.
_FIRST_WEIGHTS = np.array([[0, 1, 0], [1, 2, 1], [0, 1, 0]], np.float32).ravel()
_WORTH_RANGE = 3  # The weights of windows span e to this power, both ways.
_TERMS = 5  # Of a problem: three for its symmetric matrix, and two for its right-hand side.


class JointFit(Block):
    """Each window's moments M and b state a least squares problem: M new = M flow + b.

    A cell solves the sum of its neighbours' problems. So a plain window follows a textured one, and
    two edges of different direction settle both axes. A network weighs the neighbours.
    """

    def __init__(self) -> None:
        super().__init__()
        self.own = conv(2, 1, last=True)
        self.others = conv(len(_FIRST_WEIGHTS), 1, last=True)

    def call(self, flow: tf.Tensor, moments: tf.Tensor, hidden: tf.Tensor) -> tf.Tensor:
        """The new flow `[B, h, w, 2]` in pixels, from the `moments` that `flow` left."""
        gain, worth = channels.split(self.own(hidden))
        scale = windows.texture(moments) + windows.unexplained(moments) + _FAINTEST_TEXTURE
        matrix, step, _ = channels.split(moments / scale, windows.MOMENTS)
        matrix += _INERTIA
        products = channels.take(matrix, [0, 1, 1, 2]) * channels.tile(flow, 2)
        target = channels.sums(products, [(0, 1), (2, 3)]) + (_FIRST_GAIN + gain) * step
        problem = tf.concat([matrix, target], axis=3) * tf.exp(_WORTH_RANGE * tf.tanh(worth))

        weights = channels.softmax(self.others(hidden) + _FIRST_WEIGHTS)
        around = channels.repeat(weights, _TERMS) * images.neighbours(problem)
        like_terms = [range(term, around.shape[3], _TERMS) for term in range(_TERMS)]
        matrix, target = channels.split(channels.sums(around, like_terms), [3, 2])
        return fourier.solve(matrix, target, 0.0)
