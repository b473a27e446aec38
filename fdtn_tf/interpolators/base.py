"""The contract of an interpolator."""

import tensorflow as tf

from fdtn_tf.config import ScaleOptions
from fdtn_tf.layers.base import Tensors
from fdtn_tf.models.network import Network, Options


class Interpolator(Network[Options]):
    """Makes the frame between two grey or colour frames of any size, differentiably.

    Called on `[B, 2, H, W, C]` in [0, 1], it gives the middle frame `[B, 1, H, W, C]`. Its options
    are those of `ScaleOptions`, unless it sets another `options_type`.
    """

    options_type: type[Options] = ScaleOptions  # type: ignore[assignment]
    any_size = True

    def interpolate(self, before: tf.Tensor, after: tf.Tensor) -> Tensors:
        """Outputs for `before` and `after` `[B, H, W, C]`; `"frame"` is the middle frame."""
        raise NotImplementedError

    def split(self, clips: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The outer frames of triplets `[B, 3, H, W, C]`, and the middle one as the target."""
        return clips[:, ::2], clips[:, 1:2]

    def rollout(self, frames: tf.Tensor, steps: int, seed: tf.Tensor | None = None) -> Tensors:
        """`interpolate` between `frames` `[B, 2, H, W, C]`, with a time axis of length 1."""
        outputs = self.interpolate(frames[:, 0], frames[:, 1])
        return {name: value[:, None] for name, value in outputs.items()}
