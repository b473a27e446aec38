"""The runtime's side of `FramePredictor.encode`, `keep` and `painter`."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeVar

import cv2
import numpy as np

from fdtn_tf.drawing import picture, pool, view
from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.drawing.opencv import ArrayCanvas
from fdtn_tf.drawing.picture import Picture
from fdtn_tf.media.frames import from_unit, to_unit, white
from fdtn_tf.runtime.description import Description
from fdtn_tf.runtime.signatures import Arrays

Kept = TypeVar("Kept")  # What a renderer keeps of the real frames.


class Renderer(Protocol[Kept]):
    """Turns frames into a network's input, and its outputs into frames."""

    def encode(self, frames: np.ndarray, kept: Kept | None, gap: float) -> tuple[np.ndarray, Kept]:
        """The network's input for `frames` `[B, H, W, C]`, and what to keep from now on.

        They came `gap` frame times after those of `kept`, which is None for the first ones.
        """

    def render(self, outputs: Arrays, kept: Kept) -> np.ndarray:
        """`[B, H, W, C]` in the dtype of the frames."""

    def render_layers(self, outputs: Arrays, first: Kept, others: list[Kept]) -> list[np.ndarray]:
        """`render` for the layer that the network saw, and for others that move along with it."""

    def confidence(self, outputs: Arrays, kept: Kept) -> np.ndarray:
        """`[B, h, w, 1]` in [0, 1], on a grid of any size over the frames of `render`."""

    def with_exact_motion(self, field: np.ndarray, measured: np.ndarray, kept: Kept) -> np.ndarray:
        """`field` `[B, H, W, 2]` in pixels, mended where the frames prove the motion.

        `measured` is what it was enlarged from: `FramePredictor.measured_motion`.
        """


class Direct:
    """For networks that take and give whole frames. It keeps only their dtype."""

    def __init__(self, description: Description) -> None:
        pass

    def encode(
        self, frames: np.ndarray, kept: np.dtype | None, gap: float
    ) -> tuple[np.ndarray, np.dtype]:
        return to_unit(frames), frames.dtype

    def render(self, outputs: Arrays, kept: np.dtype) -> np.ndarray:
        return from_unit(outputs["prediction"], kept)

    def render_layers(
        self, outputs: Arrays, first: np.dtype, others: list[np.dtype]
    ) -> list[np.ndarray]:
        assert not others, "There are no maps to move them by."
        return [self.render(outputs, first)]

    def confidence(self, outputs: Arrays, kept: np.dtype) -> np.ndarray:
        return outputs["confidence"]

    def with_exact_motion(
        self, field: np.ndarray, measured: np.ndarray, kept: np.dtype
    ) -> np.ndarray:
        return field


class Drawing(NamedTuple):
    """What `Warp` keeps."""

    picture: Picture[np.ndarray]
    dtype: np.dtype  # Of the caller's frames.


class Warp:
    """For the local FDTN. Frames keep their own value range throughout, to save conversions."""

    canvas = ArrayCanvas()

    def __init__(self, description: Description) -> None:
        self.size, self.fine = description.network_size, description.fine
        self.context = description.context

    def encode(
        self, frames: np.ndarray, kept: Drawing | None, gap: float
    ) -> tuple[np.ndarray, Drawing]:
        canvas, image = self.canvas, as_image(frames[0])
        if kept:
            since = np.full((1, 1, 1), gap, np.float32)
            past = picture.remember(canvas, kept.picture.past, image, since, self.context)
        else:
            past = picture.begin(canvas, image)
        drawing = Drawing(Picture(canvas, past), frames.dtype)
        size = self.size and (self.size[0], self.size[1])
        # Shrinking one channel is quicker, and averages away the rounding of an 8-bit luma.
        is_large = min(canvas.size(image)) > view.WORKING_SIDE
        seen = view.shrink(canvas, drawing.picture.grey if is_large else image)
        grey = view.network_input(canvas, seen, self.fine, size or None)
        return grey[None, ..., None] / np.float32(white(image.dtype)), drawing

    def render(self, outputs: Arrays, kept: Drawing) -> np.ndarray:
        return as_frame(kept.picture.draw(_of_first_clip(outputs)), kept.dtype)[None]

    def render_layers(
        self, outputs: Arrays, first: Drawing, others: list[Drawing]
    ) -> list[np.ndarray]:
        frame = self.render(outputs, first)
        # The search for exact parts is half of the work, and most footage has none.
        if (
            others
            and "velocity" in outputs
            and not first.picture.exact_share(outputs["velocity"][0])
        ):
            outputs = {name: outputs[name] for name in outputs if name not in picture.EXACT_MAPS}
        return [frame, *(self.render(outputs, kept) for kept in others)]

    def confidence(self, outputs: Arrays, kept: Drawing) -> np.ndarray:
        return np.atleast_3d(kept.picture.confidence(_of_first_clip(outputs)))[None]

    def with_exact_motion(
        self, field: np.ndarray, measured: np.ndarray, kept: Drawing
    ) -> np.ndarray:
        velocity = measured[0] * (CELL * np.array(measured.shape[1:3], np.float32))
        exact, known = kept.picture.exact_motion(velocity)
        return np.where(known > 0, exact, field) if known.any() else field


def _of_first_clip(outputs: Arrays) -> Arrays:
    return {name: values[0] for name, values in outputs.items()}


def as_image(frame: np.ndarray) -> np.ndarray:
    """`frame` in the form of `ArrayCanvas`. It is a copy, since the caller may reuse its buffer."""
    kind = np.float32 if frame.dtype.kind == "f" else frame.dtype
    if frame.shape[2] == 1:
        return pool.copy(frame[..., 0], kind)
    wider = pool.empty((*frame.shape[:2], 4), kind)
    return cv2.cvtColor(np.ascontiguousarray(frame, kind), cv2.COLOR_RGB2RGBA, wider)


def as_frame(image: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """`[H, W, C]` in `dtype`, from an image in that type's range, which may be overwritten."""
    if dtype == np.uint8 and image.dtype != np.uint8:
        cv2.threshold(image, 0, 0, cv2.THRESH_TOZERO, image)
        image = cv2.convertScaleAbs(image, pool.empty(image.shape, dtype))
    if image.ndim == 3:
        narrower = pool.empty((*image.shape[:2], 3), image.dtype)
        image = cv2.cvtColor(image, cv2.COLOR_RGBA2RGB, narrower)
    if dtype != np.uint8:
        image = from_unit(image / np.float32(white(dtype)), dtype)
    return np.atleast_3d(image)


RENDERERS: dict[str, Callable[[Description], Renderer]] = {"direct": Direct, "warp": Warp}
