"""The global FDTN's own loss. Its targets come from the clip's frames alone."""

import numpy as np
import tensorflow as tf

from fdtn_tf.layers.base import Tensors
from fdtn_tf.models.fdtn import FDTN
from fdtn_tf.models.fdtn.transform import MIRROR_SIGNS
from fdtn_tf.ops.replicas import across_replicas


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
