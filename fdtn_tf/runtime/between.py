"""The frames between two real ones, by the shipped `fdtn_between` on LiteRT."""

import functools
import numbers

import cv2
import numpy as np

from fdtn_tf import presets
from fdtn_tf.drawing.between import maps, marks, passes
from fdtn_tf.drawing.opencv import ArrayCanvas
from fdtn_tf.errors import mismatch
from fdtn_tf.media.frames import white
from fdtn_tf.media.layers import Frame
from fdtn_tf.runtime.checks import check_alike, checked_layers
from fdtn_tf.runtime.description import Description
from fdtn_tf.runtime.interpreters import PerThread
from fdtn_tf.runtime.open_model import OpenModel
from fdtn_tf.runtime.renderers import as_frame, as_image
from fdtn_tf.runtime.signatures import Arrays, Backend

_CANVAS = ArrayCanvas()
_ANY_FRAMES = Description("fdtn_between", context=2, frame_shape=None, renderer="warp")
_MEDIAN_CELLS = 5
_SIZES_KEPT = 3  # Each size of frame needs an interpreter for every coarse level.


def open_between(threads: int | None) -> Backend:
    """The signatures `coarse` and `fine`, which are the networks of `passes.measure`."""
    file = presets.BETWEEN / presets.TFLITE["cpu"]
    shapes = _SIZES_KEPT * passes.COARSE_LEVELS
    return OpenModel(PerThread, file.read_bytes(), threads, file, shapes)


class RealFrame:
    """A copy of a frame, with the work that all frames before and after it share."""

    def __init__(self, frame: Frame) -> None:
        self.layers = checked_layers(_ANY_FRAMES, frame)
        self.images = list(map(as_image, self.layers.arrays))
        self.grey = _CANVAS.grey(self.images[0])
        self.pyramid = passes.pyramid(_CANVAS, self.grey, white(self.grey.dtype))

    @functools.cached_property
    def sources(self) -> list[maps.Source[np.ndarray]]:
        """One for each layer."""
        return [maps.source(_CANVAS, image) for image in self.images]


class Between:
    """Two frames and the motion from one to the other, which is measured once for all times.

    `Predictor.between` makes one. It copies the frames.
    """

    def __init__(self, model: Backend, before: RealFrame, after: RealFrame) -> None:
        check_alike("Frames to interpolate", before.layers, after.layers, in_size=True)
        self._model, self._before, self._after = model, before, after
        self._passage = _measure(model, before.pyramid, after.pyramid)

    def onward(self, frame: Frame) -> "Between":
        """The next pair of a video, from this one's second frame to `frame`.

        It is the same as `Predictor.between` for those two, and reuses the work on the first.
        """
        return Between(self._model, self._after, RealFrame(frame))

    @functools.cached_property
    def is_related(self) -> bool:
        """False across a cut or a flash, and where nothing changes. Then nothing is blended."""
        changes = not np.array_equal(self._before.grey, self._after.grey)
        return changes and bool(self._passage.related.item())

    def at(self, share: float) -> Frame:
        """The frame at a `share` of the time from the first frame, 0, to the second, 1.

        Raises:
            FdtnError: `share` is not a number from 0 to 1.
        """
        if not (isinstance(share, numbers.Real) and 0 <= share <= 1):
            raise mismatch("at", "a number from 0 to 1", repr(share))
        nearer = (self._after if share > 0.5 else self._before).images
        if self.is_related and 0 < share < 1:
            images = self._draw(float(share), nearer)
        else:
            images = [image.copy() for image in nearer]
        layers = self._before.layers
        return layers.join([as_frame(image, layers.arrays[0].dtype) for image in images])

    def _draw(self, share: float, nearer: list[np.ndarray]) -> list[np.ndarray]:
        """Each layer of the frame. Still marks come from the `nearer` frame's layers."""
        found, kept = maps.maps_at(_CANVAS, self._passage, share), None
        if self._marks is not None:
            found, kept = marks.avoiding(_CANVAS, found, self._marks)
        pairs = zip(self._before.sources, self._after.sources, strict=True)
        images = [maps.draw(_CANVAS, found, *pair) for pair in pairs]
        if kept is not None:
            for image, real in zip(images, nearer, strict=True):
                _CANVAS.paste(image, real, _CANVAS.levels.resize(kept, _CANVAS.size(image)))
        return images

    @functools.cached_property
    def _marks(self) -> np.ndarray | None:
        return marks.find(_CANVAS, self._before.grey, self._after.grey, self._passage.flow)


def _measure(
    model: Backend, before: list[np.ndarray], after: list[np.ndarray]
) -> passes.Passage[np.ndarray]:
    def run(signature: str, **inputs: np.ndarray) -> Arrays:
        batch = {name: values[None] for name, values in inputs.items()}
        # The last two passes have the same cells, and so share an interpreter and its threads.
        outputs = model(inputs["notes"].shape)(signature, batch)
        return {name: values[0] for name, values in outputs.items()}

    coarse, fine = (functools.partial(run, name) for name in ("coarse", "fine"))
    passage = passes.measure(_CANVAS, before, after, coarse, fine)
    # Single cells that match by chance show as ripples, which the eye minds more than PSNR does.
    planes = [cv2.medianBlur(plane, _MEDIAN_CELLS) for plane in cv2.split(passage.flow)]
    return passage._replace(flow=cv2.merge(planes))
