"""The local FDTN's own loss. Its targets come from the clip's frames alone."""

import tensorflow as tf

from fdtn_tf.drawing import sharp
from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.layers.base import Tensors
from fdtn_tf.models.local_fdtn.model import LocalFDTN
from fdtn_tf.ops import images
from fdtn_tf.ops.canvas import TensorCanvas
from fdtn_tf.ops.warp import Flow

_NOISE = 0.003  # The mean absolute change below which a better alignment is worth little.
# What comes next is partly chance, so the error term is a noisy teacher of the motion stage. With
# this weight the alignment of frames that were seen outweighs it there.
_WEIGHT = 0.1
_CONFIDENCE_WEIGHT = 0.01  # Any would do, since no other weights learn from it.
_RIGHT_WITHIN = 8 / 255  # The confidence is the chance that a pixel's brightness is this close.


def local_loss(network: LocalFDTN, outputs: Tensors, clips: tf.Tensor) -> tf.Tensor:
    """Teaches the motion stage to align frames, and the Sharp Model how often it is right."""
    loss = _photometric_loss(network, outputs, clips)
    if "sharp" in outputs:
        loss += _CONFIDENCE_WEIGHT * _confidence_loss(outputs, network.split(clips)[1])
    return loss


def _confidence_loss(outputs: Tensors, truth: tf.Tensor) -> tf.Tensor:
    """The squared error of the confidence, against the share of a cell's pixels that is right."""
    error, confidence = (
        tf.reshape(values, [-1, *values.shape[2:]])
        for values in (tf.stop_gradient(outputs["sharp"]) - truth, outputs["confidence"])
    )
    right = tf.cast(tf.abs(images.grey(error)) <= _RIGHT_WITHIN, tf.float32)
    # Between neighbours, bilinear resizing averages. The rest is noise that the mean forgives.
    return tf.reduce_mean(tf.square(images.resize(right, confidence.shape[1:3]) - confidence))


def _photometric_loss(network: LocalFDTN, outputs: Tensors, clips: tf.Tensor) -> tf.Tensor:
    """How badly the newest motion explains its own pair, after each pass and in the end."""
    earlier, later = (network.encode(clips[:, network.context - age]) for age in (2, 1))
    velocity = outputs["velocity"][:, 0]
    cell = later.shape[1] // velocity.shape[1]  # In pixels of the network's input.
    flow = Flow.of(velocity * (cell / CELL), cell)
    # Bilinear sampling blurs most at half a pixel, which would draw the motion towards it.
    change = (later - flow.move_doubled(sharp.fine_luma(TensorCanvas(), earlier))) * flow.inside()
    errors = tf.concat([outputs["mismatch"][:, 0], images.mean(tf.abs(change))], axis=3)
    return _WEIGHT * tf.reduce_mean(tf.math.log1p(errors / _NOISE))
