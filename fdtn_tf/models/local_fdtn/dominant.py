"""Tries the motion of most of the frame, usually the camera's, in every window.

A road behind a car has no detail on the coarse levels, so it takes on the car's motion there. The
fine levels see its grain, but reach only a pixel or two and could not find the way back.
"""

import tensorflow as tf

from fdtn_tf.layers.base import Block, conv
from fdtn_tf.models.local_fdtn import windows
from fdtn_tf.models.local_fdtn.features import log_size
from fdtn_tf.ops import images, vectors

_NOISE_POWER = 0.003  # What noise alone leaves unexplained in a window.
_ROUNDS = 3
_SAME_MOTION = 0.5  # Pixels. Flows that are closer count about alike towards the dominant one.
# An untrained model takes the dominant motion where that leaves clearly less unexplained.
_DECISIVENESS, _RELUCTANCE = 10.0, 2.0


def dominant_motion(flow: tf.Tensor, moments: tf.Tensor) -> tf.Tensor:
    """`[B, 1, 1, 2]`: the commonest `flow` among the windows that it explains well."""
    texture = windows.texture(moments)
    weight = trust = (texture + _NOISE_POWER) / (texture + 10 * windows.unexplained(moments) + 1)
    for _ in range(_ROUNDS):
        centre = images.mean(weight * flow) / images.mean(weight)
        weight = trust / (1 + vectors.lengths(flow - centre) / _SAME_MOTION) ** 2
    return images.mean(weight * flow) / images.mean(weight)


class DominantChoice(Block):
    """Decides per window between its own flow and the dominant one."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden = conv(16, 3)
        self.verdict = conv(1, 1, last=True)

    def call(self, own: tf.Tensor, dominant: tf.Tensor, apart: tf.Tensor) -> tf.Tensor:
        """The share `[B, H, W, 1]` of the dominant flow.

        Args:
            own: The moments that each window's own flow leaves.
            dominant: Those that the dominant flow leaves.
            apart: The difference between the two flows.
        """
        left = [windows.unexplained(own), windows.unexplained(dominant)]
        own_left, dominant_left = (tf.math.log(images.box(each, 3) + _NOISE_POWER) for each in left)
        advantage = own_left - dominant_left
        sizes = tf.concat([*left, windows.texture(own), vectors.lengths(apart)], axis=3)
        hidden = self.hidden(tf.stop_gradient(tf.concat([advantage, log_size(sizes)], axis=3)))
        return tf.sigmoid(_DECISIVENESS * advantage - _RELUCTANCE + self.verdict(hidden))
