"""Super SloMo (Jiang et al., 2018)."""

import numpy as np
import tensorflow as tf

from fdtn_tf.config import ScaleOptions
from fdtn_tf.interpolators.base import Interpolator
from fdtn_tf.layers.base import Tensors, conv, serializable
from fdtn_tf.models.backbone import Backbone
from fdtn_tf.ops import channels, images, vectors
from fdtn_tf.ops.shapes import shape_of
from fdtn_tf.ops.warp import warp

_TINY = 1e-9  # Keeps the blend finite at either end, if the nearer frame is judged hidden.


@serializable
class SuperSloMo(Interpolator[ScaleOptions]):
    """One U-Net finds the flow both ways; a second refines it for a time and adds visibility."""

    def create_layers(self) -> None:
        """The flow computation network, the refining one, and its head for visibility."""
        levels = [(32, 7), (64, 5), (128, 3), (256, 3), (512, 3), (512, 3)]
        self.computation = Backbone(self.options, levels, repeats=(2, 2), flows=2)
        self.refinement = Backbone(self.options, levels, repeats=(2, 2), flows=2)
        self.visibility = conv(1, 1, last=True)

    def interpolate(self, before: tf.Tensor, after: tf.Tensor, time: float = 0.5) -> Tensors:
        """The frame at `time`, from 0 at `before` to 1 at `after`.

        `flow` `[B, h, w, 4]` has the two flows, in pixels, by which `warp` brings `before` and
        `after` to that time.
        """
        size = shape_of(before)[1:3]
        greys = images.grey(before), images.grey(after)
        _, both = self.computation(*greys)
        # `both` is half the flow from `before` to `after`, and minus half the flow back. The two
        # are then alike in a steady motion. Rows below are these two, and columns the results.
        rest = 1 - time
        quadratic = np.array([[rest * time, -rest * rest], [time * time, -rest * time]])
        flows = channels.mix(2 * both, np.kron(quadratic, np.eye(2)))

        def moved(frames: tuple[tf.Tensor, tf.Tensor], flows: tf.Tensor) -> list[tf.Tensor]:
            parts = zip(frames, tf.split(flows, 2, axis=3), strict=True)
            return [warp(frame, images.resize(flow, size)) for frame, flow in parts]

        hidden, steps = self.refinement(*moved(greys, flows), vectors.squash(flows))
        flows += steps * np.array([time, time, -rest, -rest], np.float32) * 2
        visible = images.resize(tf.sigmoid(self.visibility(hidden)), size)
        weight = rest * visible / (rest * visible + time * (1 - visible) + _TINY)
        early, late = moved((before, after), flows)
        return {"frame": weight * early + (1 - weight) * late, "flow": flows}
