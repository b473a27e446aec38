"""Wasserstein critics: the generative term of the EIC paper's Eq. 3."""

from collections.abc import Sequence

import keras
import tensorflow as tf

from fdtn_tf.layers.base import Block, Tensors
from fdtn_tf.models.backbone import scaled
from fdtn_tf.models.network import Network
from fdtn_tf.ops.shapes import shape_of
from fdtn_tf.training.flow_targets import future_flows

_FLOW_WEIGHT = 0.1  # Brings flows in pixels to the scale of frames.


class BoundedConv(keras.layers.Conv2D):
    """A convolution that amplifies no patch, which keeps a critic Lipschitz as WGAN requires.

    Bounding each weight on its own, as WGAN's clipping does, is not enough: a critic then learns to
    amplify ten-thousandfold, and throws the generator off in bursts.
    """

    def convolution_op(self, inputs: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
        """Convolves with the kernel divided by a bound on its largest singular value."""
        matrix = tf.reshape(kernel, [-1, self.filters])
        # The fourth root of the sum of the singular values' fourth powers. Unlike the power
        # iteration of spectral normalisation, it keeps no state between steps.
        bound = tf.sqrt(tf.norm(tf.matmul(matrix, matrix, transpose_a=True)))
        return super().convolution_op(inputs, kernel / bound)


class Critic(Block):
    """Scores patches of `[B, steps, H, W, C]`: the more real they look, the higher."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        hidden = [
            BoundedConv(width << level, 4, 2, "same", activation="leaky_relu") for level in range(3)
        ]
        inputs, score = keras.Input((None, None, channels)), BoundedConv(1, 1, use_bias=False)
        self.network = keras.Sequential([inputs, *hidden, score])

    def call(self, clips: tf.Tensor) -> tf.Tensor:
        """The mean score of all patches."""
        return tf.reduce_mean(self.network(tf.reshape(clips, [-1, *shape_of(clips)[2:]])))

    def distance(self, real: tf.Tensor, fakes: Sequence[tf.Tensor]) -> tf.Tensor:
        """How much higher `real` scores than `fakes` do on average."""
        return self(real) - tf.add_n([self(fake) for fake in fakes]) / len(fakes)


class FrameAdversary(Block):
    """The Wasserstein distance from the true frames to the predicted ones.

    The network learns to shorten it, and the adversary's own weights learn to lengthen it.
    """

    def __init__(self, network: Network, width: int = 16) -> None:
        super().__init__()
        self.frames = Critic(network.frame_shape[2], width)

    def distance(self, outputs: Tensors, clips: tf.Tensor, truth: tf.Tensor) -> tf.Tensor:
        """A scalar, for the network's `outputs` on `clips`, whose last frames are `truth`."""
        return self.frames.distance(truth, [outputs["frame"]])


class DualAdversary(FrameAdversary):
    """Dual Motion GAN's two critics. Each judges the work of both generators."""

    def __init__(self, network: Network) -> None:
        width = scaled(network.options, 128)
        super().__init__(network, width)
        self.flows = Critic(2, width)

    def distance(self, outputs: Tensors, clips: tf.Tensor, truth: tf.Tensor) -> tf.Tensor:
        """The sum of both critics' distances. The true flows are from `future_flows`."""
        frames = self.frames.distance(truth, [outputs["generated"], outputs["warped"]])
        true_flows = future_flows(clips, truth.shape[1])
        flows = [outputs["flow"], outputs["estimated_flow"]]
        return frames + _FLOW_WEIGHT * self.flows.distance(true_flows, flows)
