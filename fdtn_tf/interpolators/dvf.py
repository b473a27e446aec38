"""Deep Voxel Flow (Liu et al., 2017)."""

import tensorflow as tf

from fdtn_tf.config import ScaleOptions
from fdtn_tf.interpolators.base import Interpolator
from fdtn_tf.layers.base import Tensors, conv, serializable
from fdtn_tf.models.backbone import Backbone
from fdtn_tf.ops import images
from fdtn_tf.ops.shapes import shape_of
from fdtn_tf.ops.warp import warp


@serializable
class DeepVoxelFlow(Interpolator[ScaleOptions]):
    """One flow and one blend weight per pixel; the frames are sampled at opposite offsets."""

    def create_layers(self) -> None:
        """An encoder-decoder with three poolings, and a head for the blend weight."""
        levels = [(64, 5), (128, 5), (256, 3), (256, 3)]
        self.backbone = Backbone(self.options, levels, repeats=(1, 1), flows=1)
        self.blend = conv(1, 1, last=True)

    def interpolate(self, before: tf.Tensor, after: tf.Tensor) -> Tensors:
        """The middle `frame`, and the `flow` `[B, H, W, 2]` in pixels from `before` to it."""
        size = shape_of(before)[1:3]
        hidden, flow = self.backbone(images.grey(before), images.grey(after))
        flow = images.resize(flow, size)
        weight = images.resize(tf.sigmoid(self.blend(hidden)), size)
        frame = weight * warp(before, flow) + (1 - weight) * warp(after, -flow)
        return {"frame": frame, "flow": flow}
