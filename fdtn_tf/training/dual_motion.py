"""Dual Motion GAN's own loss. Its targets come from the clip's frames alone."""

import tensorflow as tf

from fdtn_tf.layers.base import Tensors
from fdtn_tf.models.network import Network
from fdtn_tf.training.flow_targets import future_flows


def dual_motion_loss(network: Network, outputs: Tensors, clips: tf.Tensor) -> tf.Tensor:
    """Dual Motion GAN's variational terms: L1 of both frames, endpoint error of both flows, KL."""
    _, truth = network.split(clips)
    target = future_flows(clips, truth.shape[1])
    frames = [tf.reduce_mean(tf.abs(outputs[name] - truth)) for name in ("generated", "warped")]
    flows = [
        tf.reduce_mean(tf.sqrt(tf.reduce_sum(tf.square(outputs[name] - target), axis=4) + 1e-4))
        for name in ("flow", "estimated_flow")
    ]
    return 0.5 * sum(frames) + 0.002 * sum(flows) + 1e-4 * tf.reduce_mean(outputs["divergence"])
