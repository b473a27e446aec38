"""The local FDTN's own loss. Its targets come from the clip's frames alone."""

import tensorflow as tf

from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.layers.base import Tensors
from fdtn_tf.models.local_fdtn.model import LocalFDTN
from fdtn_tf.models.local_fdtn.motion import aligned_change
from fdtn_tf.ops import images
from fdtn_tf.ops.warp import Flow

_NOISE = 0.003  # The mean absolute change below which a better alignment is worth little.
_WEIGHT = 0.02  # Brings the loss to the scale of the error term.


def photometric_loss(network: LocalFDTN, outputs: Tensors, clips: tf.Tensor) -> tf.Tensor:
    """How badly the newest motion explains its own pair, after each pass, and the next pair."""
    earlier, later, coming = (network.encode(clips[:, network.context - age]) for age in (2, 1, 0))
    flow = Flow.of(outputs["velocity"][:, 0], CELL)
    back = Flow(-flow.dy, -flow.dx)
    changes = aligned_change(earlier, later, flow), aligned_change(coming, later, back)
    errors = [outputs["mismatch"][:, 0], *(images.mean(tf.abs(change)) for change in changes)]
    return _WEIGHT * tf.reduce_mean(tf.math.log1p(tf.concat(errors, axis=3) / _NOISE))
