"""The frames between two real ones, from the same motion stage that prediction uses."""

import functools
import numbers
from collections.abc import Callable

import numpy as np

from fdtn_tf.drawing import view
from fdtn_tf.drawing.between import Maps, Passage
from fdtn_tf.drawing.opencv import ArrayCanvas
from fdtn_tf.errors import mismatch
from fdtn_tf.media.frames import white
from fdtn_tf.media.layers import Frame
from fdtn_tf.runtime import fields
from fdtn_tf.runtime.checks import check_alike, checked_layers
from fdtn_tf.runtime.description import Description
from fdtn_tf.runtime.moment import Moment
from fdtn_tf.runtime.renderers import as_frame, as_image

_CANVAS = ArrayCanvas()


class Between:
    """Two frames and the motion from one to the other, which is measured once for all times.

    `Predictor.between` makes one. It copies the frames.
    """

    def __init__(
        self,
        description: Description,
        observe: Callable[[np.ndarray], Moment],
        before: Frame,
        after: Frame,
    ) -> None:
        fields.check_motion(description)
        first, second = (checked_layers(description, frame) for frame in (before, after))
        check_alike("Frames to interpolate", first, second, in_size=True)
        self._join, self._dtype = first.join, first.arrays[0].dtype
        self._images = [list(map(as_image, layers.arrays)) for layers in (first, second)]
        self._greys = [_small_grey(images[0]) for images in self._images]
        # A model for any frames sees no more of them than those greys.
        seen = [first.arrays[0], second.arrays[0]] if description.frame_shape else self._greys
        self._motion = observe(np.stack(np.atleast_3d(*seen))[None]).motion()[0]

    @property
    def is_related(self) -> bool:
        """False across a cut or a flash, and where nothing moves. Then nothing is blended."""
        return bool(self._motion.any())

    def at(self, share: float) -> Frame:
        """The frame at a `share` of the time from the first frame, 0, to the second, 1.

        Raises:
            FdtnError: `share` is not a number from 0 to 1.
        """
        if not (isinstance(share, numbers.Real) and 0 <= share <= 1):
            raise mismatch("at", "a number from 0 to 1", repr(share))
        if self.is_related and 0 < share < 1:
            images = list(map(Maps(self._passage, float(share)).draw, *self._images))
        else:
            images = [image.copy() for image in self._images[bool(share > 0.5)]]
        return self._join([as_frame(image, self._dtype) for image in images])

    @functools.cached_property
    def _passage(self) -> Passage:
        before, after = self._greys
        return Passage(_CANVAS, before, after, self._motion)


def _small_grey(image: np.ndarray) -> np.ndarray:
    """`[h, w]` in [0, 1] at the working size."""
    working = view.shrink(_CANVAS, _CANVAS.grey(image)).working
    return working / np.float32(white(image.dtype))
