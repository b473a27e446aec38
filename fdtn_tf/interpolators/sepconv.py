"""Adaptive separable convolution (Niklaus, Mai and Liu, 2017)."""

import numpy as np
import tensorflow as tf

from fdtn_tf.config import ScaleOptions
from fdtn_tf.interpolators.base import Interpolator
from fdtn_tf.layers.base import Tensors, conv, serializable
from fdtn_tf.models.backbone import Backbone
from fdtn_tf.ops import channels, images
from fdtn_tf.ops.shapes import shape_of

_PUBLISHED_REACH = 25  # Pixels from a kernel's centre to its end.
_LEAST_REACH = 4  # However narrow the network, a kernel follows a motion of twice this.
_FREE_TAP_GAIN = 0.1  # Free taps change slowly, so that the centre is learned first.


@serializable
class SepConv(Interpolator[ScaleOptions]):
    """Four heads give each pixel a vertical and a horizontal kernel for each frame.

    Kernels have 51 taps at the published width, fewer below it. Each head adds free taps to a
    linear interpolation kernel at a learned centre, which trains far faster than free taps alone.
    """

    def create_layers(self) -> None:
        """An encoder-decoder, the four heads, and one for the share of each frame."""
        self.reach = max(_LEAST_REACH, round(_PUBLISHED_REACH * self.options.width_scale))
        levels = [(32, 3), (64, 3), (128, 3), (256, 3), (512, 3), (512, 3)]
        self.backbone = Backbone(self.options, levels, repeats=(3, 1), flows=1)
        self.heads = [conv(2 * self.reach + 1, 3, last=True) for _ in range(4)]
        self.share = conv(1, 1, last=True)

    def interpolate(self, before: tf.Tensor, after: tf.Tensor) -> Tensors:
        """The middle `frame`: both frames filtered with their kernels, and blended."""
        size = shape_of(before)[1:3]
        hidden, flow = self.backbone(images.grey(before), images.grey(after))
        dy, dx = tf.split(tf.clip_by_value(flow, -self.reach, self.reach), 2, axis=3)
        taps = np.arange(-self.reach, self.reach + 1, dtype=np.float32)
        without_mean = np.eye(len(taps)) - 1 / len(taps)  # So that each kernel sums to 1.
        kernels = []
        for head, centre in zip(self.heads, (-dy, -dx, dy, dx), strict=True):
            free = channels.mix(_FREE_TAP_GAIN * head(hidden), without_mean)
            kernels.append(images.resize(_tent(centre - taps) + free, size))
        share = images.resize(tf.sigmoid(self.share(hidden)), size)
        early, late = separable_filter(before, *kernels[:2]), separable_filter(after, *kernels[2:])
        return {"frame": share * early + (1 - share) * late}


def _tent(distance: tf.Tensor) -> tf.Tensor:
    # As ramps, since `abs` has no gradient at 0, where training starts.
    return tf.nn.relu(distance + 1) - 2 * tf.nn.relu(distance) + tf.nn.relu(distance - 1)


def separable_filter(frames: tf.Tensor, vertical: tf.Tensor, horizontal: tf.Tensor) -> tf.Tensor:
    """Correlates `frames` `[B, H, W, C]` with per-pixel kernels `[B, H, W, K]`; edges repeat."""
    taps = vertical.shape[3]
    _, height, width, _ = shape_of(frames)
    padded = tf.transpose(images.pad_edges(frames, taps // 2), [0, 3, 1, 2])
    rows, columns = (tf.unstack(kernel[:, None], axis=4) for kernel in (vertical, horizontal))
    shifted = [padded[..., x : x + width] for x in range(taps)]
    total = 0.0
    for y, row in enumerate(rows):
        terms = [
            part[:, :, y : y + height] * tap for part, tap in zip(shifted, columns, strict=True)
        ]
        total += row * tf.add_n(terms)
    return tf.transpose(total, [0, 2, 3, 1])
