"""The local FDTN's own loss. Its targets come from the clip's frames alone."""

import tensorflow as tf

from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.layers.base import Tensors
from fdtn_tf.models.local_fdtn import LocalFDTN
from fdtn_tf.ops import images
from fdtn_tf.ops.warp import inside, warp


def photometric_loss(network: LocalFDTN, outputs: Tensors, clips: tf.Tensor) -> tf.Tensor:
    """How badly the newest motion explains its own pair, after each pass, and the next pair."""
    earlier, later, coming = (network.encode(clips[:, network.context - age]) for age in (2, 1, 0))
    flow = images.enlarge(outputs["velocity"][:, 0], CELL)
    errors = [outputs["mismatch"][:, 0]]
    for frame, shift in ((earlier, flow), (coming, -flow)):
        visible = tf.stop_gradient(inside(shift))
        errors.append(images.mean(tf.abs(later - warp(frame, shift)) * visible))
    return 0.02 * tf.reduce_mean(tf.math.log1p(tf.concat(errors, axis=3) / 0.003))
