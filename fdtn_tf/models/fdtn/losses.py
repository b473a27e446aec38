"""The global FDTN's own loss. Its targets come from the clip's frames alone."""

import numpy as np
import tensorflow as tf

from fdtn_tf.layers.base import Tensors
from fdtn_tf.models.fdtn import FDTN
from fdtn_tf.models.fdtn.margin import MarginModel
from fdtn_tf.models.fdtn.transform import MIRROR_SIGNS
from fdtn_tf.ops import fourier
from fdtn_tf.ops.replicas import across_replicas

# An untrained Transform Model has a cross-entropy of log 4. At this weight that is a few times
# the pixel error, so it leads at first.
_MIRROR_WEIGHT = 0.1
# The margin is a small part of a mostly empty frame, so the error over the whole frame is small.
_MARGIN_WEIGHT = 10
_TINY = 1e-12  # Under a root, it keeps the gradient at zero finite.


def fdtn_loss(network: FDTN, outputs: Tensors, clips: tf.Tensor) -> tf.Tensor:
    """Teaches the Transform Model which mirror was right, and the margin what an edge hides.

    Pixel error alone does neither well: it favours a mix of mirrors that fades to black.
    `outputs` is the network's rollout on `clips` `[B, T, H, W, C]`.
    """
    loss = tf.constant(0.0)
    if "mirror_logits" in outputs:
        labels = _true_mirrors(clips[:, network.context - 2 :])
        loss += _MIRROR_WEIGHT * _mirror_loss(outputs["mirror_logits"], labels)
    if network.extend:
        loss += _MARGIN_WEIGHT * _margin_loss(network.extend, network.options.margin, clips)
    return loss


def _true_mirrors(clips: tf.Tensor) -> tf.Tensor:
    """The number of the mirror that leads to each frame but the first two: `[B, T - 2]`.

    The motion along an axis reverses where the phase difference of its lowest frequency does.
    """
    _, length, height, width, _ = clips.shape
    y, x, _ = np.indices(clips.shape[2:]).reshape(3, -1)
    angles = 2 * np.pi * np.stack([y / height, x / width], axis=1)
    waves = np.concatenate([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)
    lowest = tf.reshape(tf.reshape(clips, [-1, len(waves)]) @ waves, [-1, length, 4])
    earlier, later = tf.split(lowest[:, :-1], 2, axis=2), tf.split(lowest[:, 1:], 2, axis=2)
    _, direction = fourier.cross_power(earlier, later)
    reverses = direction[:, :-1] * direction[:, 1:] < 0
    return tf.argmax(tf.where(reverses, -1.0, 1.0) @ MIRROR_SIGNS.T, axis=-1)


def _mirror_loss(logits: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    """The cross-entropy of `logits` `[B, steps, 4]`, up to each clip's first wrong choice."""
    # After a wrong choice the rollout has left the clip, whose later turns no longer apply.
    wrong = tf.cast(tf.argmax(logits, axis=-1) != labels, tf.float32)
    on_track = tf.cast(tf.cumsum(wrong, axis=1, exclusive=True) == 0, tf.float32)
    entropy = tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits)
    return tf.reduce_sum(entropy * on_track) / across_replicas(tf.reduce_sum(on_track))


def _margin_loss(extend: MarginModel, margin: int, clips: tf.Tensor) -> tf.Tensor:
    """The RMS error of restoring each clip's first and last frame, cut down by the margin."""
    frames = tf.concat([clips[:, 0], clips[:, -1]], axis=0)
    restored = extend(frames[:, margin:-margin, margin:-margin])
    return tf.sqrt(across_replicas(tf.reduce_mean(tf.square(restored - frames))) + _TINY)
