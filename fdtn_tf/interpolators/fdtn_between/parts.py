"""What the coarse and the fine pass share."""

import tensorflow as tf

from fdtn_tf.layers.base import Block, conv
from fdtn_tf.models.local_fdtn import windows
from fdtn_tf.ops.warp import Flow

_WIDTH = 32


class Judge(Block):
    """Three convolutions over what was measured in each cell."""

    def __init__(self) -> None:
        super().__init__()
        self.entry = conv(_WIDTH, 1)
        self.near = conv(_WIDTH, 3)
        self.far = conv(_WIDTH, 3)

    def call(self, evidence: list[tf.Tensor]) -> tf.Tensor:
        """Features `[B, h, w, 32]` from fields `[B, h, w, any]`."""
        hidden = self.entry(tf.concat(evidence, axis=3))
        return hidden + self.far(self.near(hidden))


def moments_of(early: tf.Tensor, late: tf.Tensor, stride: int) -> tf.Tensor:
    """The `windows.phase_moments` of the motion that remains between two greys `[B, H, W, 1]`."""
    return windows.phase_moments(windows.local_spectrum(late, stride), late - early, stride)


def inside_both(flow: tf.Tensor) -> tf.Tensor:
    """`[B, h, w, 1]`: 1 where both frames are read within their edges. `flow` is in cells."""
    dy, dx = Flow.of(flow / 2)
    return Flow(dy, dx).inside() * Flow(-dy, -dx).inside()
