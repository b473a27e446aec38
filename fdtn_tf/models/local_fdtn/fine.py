"""What the fine texture of a frame adds to the last pass of the motion stage.

At 128 pixels, fine texture aliases into an error of a tenth of a pixel. That is half a pixel at
720p, and as large as the accelerations that the Transform Model looks for.
"""

import numpy as np
import tensorflow as tf

from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.layers.base import Block, conv
from fdtn_tf.models.local_fdtn import windows
from fdtn_tf.models.local_fdtn.features import log_size
from fdtn_tf.ops import images

# The moments count in pixels of the halved frame, each of which turns a phase twice as far.
_TO_HALVED_PIXELS = np.repeat(np.array([4, 2, 4], np.float32), windows.MOMENTS)
_LARGEST_WEIGHT = 2  # An untrained model takes half of it.


class FineDetail(Block):
    """Measures the phase differences of twice as high frequencies, and judges what they are worth.

    They are more precise, but their phases wrap once the remaining motion passes a pixel.
    """

    def __init__(self) -> None:
        super().__init__()
        self.hidden = conv(16, 3)
        self.worth = conv(1, 1, last=True)

    def call(self, moments: tf.Tensor, later: tf.Tensor, change: tf.Tensor) -> tf.Tensor:
        """What to add to `moments`, from a frame and its `aligned_change` at twice their size."""
        fine = windows.phase_moments(windows.local_spectrum(later, CELL), change, CELL)
        fine = images.box(fine, 2, 2) * _TO_HALVED_PIXELS
        powers = [
            power(each)
            for each in (moments, fine)
            for power in (windows.texture, windows.unexplained)
        ]
        logit = self.worth(self.hidden(log_size(tf.concat(powers, axis=3))))
        return _LARGEST_WEIGHT * tf.sigmoid(logit) * fine
