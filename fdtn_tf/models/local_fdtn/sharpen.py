"""A part of the Refine Model: the one flow of the sharp frame, and how far to trust it."""

import tensorflow as tf

from fdtn_tf.layers.base import Block, conv
from fdtn_tf.models.local_fdtn.features import log_size
from fdtn_tf.models.local_fdtn.refine import Refined
from fdtn_tf.ops import channels, images, vectors

_NEIGHBOURHOODS = 3, 9  # Cells.
_MIX_GAIN = 0.3  # Lets the mix learn more slowly than the layers before it.


class SharpModel(Block):
    """Corrects the mean of the flows that the smooth frame blends.

    Each correction vanishes for a uniform motion, which therefore stays exact.
    """

    def __init__(self) -> None:
        super().__init__()
        self.entry = conv(32, 1)
        self.around = conv(16, 3)
        self.mix = conv(len(_NEIGHBOURHOODS) + 3, 1, last=True)
        self.judge = [conv(16, 1), conv(1, 1, last=True)]

    def call(self, refined: Refined, flow: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The corrected `flow` `[B, H, W, 2]`, and its confidence `[B, H, W, 1]`."""
        first, second = channels.split(refined.flows, [2, 2])
        unmoved = channels.take(refined.blends, [1])
        to_neighbours = [images.box(flow, width) - flow for width in _NEIGHBOURHOODS]
        ways = [*to_neighbours, second - first, refined.doubt * flow, unmoved * flow]
        corrections = tf.concat(ways, axis=3)
        sizes = log_size(tf.stop_gradient(vectors.lengths(corrections)))
        hidden = self.around(self.entry(tf.concat([refined.hidden, sizes], axis=3)))
        flow += vectors.weighted_sums(corrections, _MIX_GAIN * self.mix(hidden))

        # The confidence only watches: learning it must not change the frame.
        judged = tf.stop_gradient(tf.concat([refined.hidden, refined.blends, sizes], axis=3))
        for layer in self.judge:
            judged = layer(judged)
        return flow, tf.sigmoid(judged)
