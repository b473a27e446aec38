"""Losses that belong to one architecture. Their targets come from the clip's frames alone."""

import numpy as np
import tensorflow as tf

from fdtn_tf.layers.base import Network, Tensors
from fdtn_tf.layers.transform import MIRROR_SIGNS
from fdtn_tf.models.fdtn import FDTN
from fdtn_tf.models.local_fdtn import LocalFDTN
from fdtn_tf.ops import images
from fdtn_tf.ops.warp import inside, warp
from fdtn_tf.runtime.rendering import CELL
from fdtn_tf.training.distribute import across_replicas
from fdtn_tf.training.flow_targets import future_flows


def fdtn_loss(network: FDTN, outputs: Tensors, clips: tf.Tensor) -> tf.Tensor:
    """Teaches the Transform Model which mirror was right, and the margin what an edge hides.

    Pixel error alone does neither well: it favours a mix of mirrors that fades to black.
    """
    loss = tf.constant(0.0)
    if "mirror_logits" in outputs:
        loss += 0.1 * _mirror_loss(outputs["mirror_logits"], clips[:, network.context - 2 :])
    if network.extend:
        margin = network.options.margin
        frames = tf.concat([clips[:, 0], clips[:, -1]], axis=0)
        extended = network.extend(frames[:, margin:-margin, margin:-margin])
        loss += 10 * tf.sqrt(across_replicas(tf.reduce_mean(tf.square(extended - frames))) + 1e-12)
    return loss


def photometric_loss(network: LocalFDTN, outputs: Tensors, clips: tf.Tensor) -> tf.Tensor:
    """How badly the newest motion explains its own pair, after each pass, and the next pair."""
    earlier, later, coming = (network.encode(clips[:, network.context - age]) for age in (2, 1, 0))
    flow = images.enlarge(outputs["velocity"][:, 0], CELL)
    errors = [outputs["mismatch"][:, 0]]
    for frame, shift in ((earlier, flow), (coming, -flow)):
        visible = tf.stop_gradient(inside(shift))
        errors.append(images.mean(tf.abs(later - warp(frame, shift)) * visible))
    return 0.02 * tf.reduce_mean(tf.math.log1p(tf.concat(errors, axis=3) / 0.003))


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


def _mirror_loss(logits: tf.Tensor, clips: tf.Tensor) -> tf.Tensor:
    """Cross-entropy of `logits` `[B, steps, 4]`; `clips` start at the last two seeds."""
    turns = tf.stack([_turns(clips, axis) for axis in (0, 1)], axis=-1)
    labels = tf.argmax(tf.where(turns, -1.0, 1.0) @ MIRROR_SIGNS.T, axis=-1)
    # After a wrong choice the rollout has left the clip, whose later turns no longer apply.
    wrong = tf.cast(tf.argmax(logits, axis=-1) != labels, tf.float32)
    on_track = tf.cast(tf.cumsum(wrong, axis=1, exclusive=True) == 0, tf.float32)
    entropy = tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits)
    return tf.reduce_sum(entropy * on_track) / across_replicas(tf.reduce_sum(on_track))


def _turns(clips: tf.Tensor, axis: int) -> tf.Tensor:
    """Where the phase difference of an axis's lowest frequency changes sign: `[B, T - 2]`."""
    profiles = tf.reduce_sum(clips, axis=[3 - axis, 4])
    angle = np.linspace(0, 2 * np.pi, profiles.shape[-1], endpoint=False, dtype=np.float32)
    real, imag = tf.unstack(profiles @ np.stack([np.cos(angle), np.sin(angle)], 1), axis=-1)
    direction = real[:, :-1] * imag[:, 1:] - imag[:, :-1] * real[:, 1:]
    return direction[:, :-1] * direction[:, 1:] < 0
