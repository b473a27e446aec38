"""The interpolator behind `Predictor.interpolate` and `fdtn retime`."""

import tensorflow as tf

from fdtn_tf.config import Settings
from fdtn_tf.drawing.between import maps, passes
from fdtn_tf.interpolators.base import Interpolator
from fdtn_tf.interpolators.fdtn_between.coarse import CoarsePass
from fdtn_tf.interpolators.fdtn_between.fine import FinePass
from fdtn_tf.layers.base import Tensors, serializable
from fdtn_tf.ops import channels, images
from fdtn_tf.ops.canvas import TensorCanvas

_CANVAS = TensorCanvas()
_NOISE = 0.003  # The difference below which a better alignment is worth little.
_ALIGNMENT_WEIGHT = 0.03


@serializable
class BetweenFDTN(Interpolator[Settings]):
    """Measures one flow by phase differences, and learns which frame to trust along it."""

    options_type = Settings

    def create_layers(self) -> None:
        """One network for all coarse levels, and one for the finest."""
        self.coarse = CoarsePass()
        self.fine = FinePass()

    def interpolate(self, before: tf.Tensor, after: tf.Tensor) -> Tensors:
        """The middle `frame`, the `Passage.flow`, and each level's moved pair: `met0` and so on."""
        earlier, later = (passes.pyramid(_CANVAS, images.grey(frame)) for frame in (before, after))
        passage = passes.measure(_CANVAS, earlier, later, self.coarse, self.fine)
        sources = maps.source(_CANVAS, before), maps.source(_CANVAS, after)
        frame = maps.draw(_CANVAS, maps.maps_at(_CANVAS, passage, 0.5), *sources)
        outputs = {"frame": frame, "flow": passage.flow}
        for level, pair in enumerate(passage.met):
            outputs[f"met{level}"] = tf.concat([channels.take(each, [0]) for each in pair], axis=3)
        return outputs


def alignment_loss(network: BetweenFDTN, outputs: Tensors, clips: tf.Tensor) -> tf.Tensor:
    """How far the frames are from the true middle one after each coarse pass.

    The error of the final frame says little about a flow that is off by more than a pixel or two.
    """
    truths = passes.pyramid(_CANVAS, images.grey(clips[:, 1]))
    costs = []
    for level, truth in enumerate(truths[:-1]):  # Nothing has moved on the coarsest level.
        miss = tf.abs(outputs[f"met{level}"][:, 0] - truth)
        # The root gives faint texture a say beside strong edges, and the logarithm calm clips.
        costs.append(tf.math.log(tf.reduce_mean(tf.sqrt(1 + miss / _NOISE), axis=[1, 2, 3])))
    return _ALIGNMENT_WEIGHT * tf.reduce_mean(costs)
