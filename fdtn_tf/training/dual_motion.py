"""Dual Motion GAN's own loss. Its targets come from the clip's frames alone."""

import tensorflow as tf

from fdtn_tf.layers.base import Tensors
from fdtn_tf.models.network import Network
from fdtn_tf.training.flow_targets import future_flows

_FRAME_WEIGHT = 0.5  # The two frames together weigh as much as the error of the fused one.
_FLOW_WEIGHT = 0.002  # Endpoint errors are in pixels, and their targets only estimates.
_KL_WEIGHT = 1e-4  # Small, so that the code keeps the motion and does not collapse to noise.
_TINY = 1e-4  # Under a root, it keeps the gradient at zero finite.


def dual_motion_loss(network: Network, outputs: Tensors, clips: tf.Tensor) -> tf.Tensor:
    """Dual Motion GAN's variational terms: L1 of both frames, endpoint error of both flows, KL."""
    _, truth = network.split(clips)
    target = future_flows(clips, truth.shape[1])
    frames = sum(tf.reduce_mean(tf.abs(outputs[name] - truth)) for name in ("generated", "warped"))
    flows = sum(_endpoint_error(outputs[name], target) for name in ("flow", "estimated_flow"))
    divergence = tf.reduce_mean(outputs["divergence"])
    return _FRAME_WEIGHT * frames + _FLOW_WEIGHT * flows + _KL_WEIGHT * divergence


def _endpoint_error(flow: tf.Tensor, target: tf.Tensor) -> tf.Tensor:
    return tf.reduce_mean(tf.sqrt(tf.reduce_sum(tf.square(flow - target), axis=4) + _TINY))
