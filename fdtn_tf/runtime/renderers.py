"""The runtime's side of `FramePredictor.encode` and `FramePredictor.render`."""

from collections.abc import Callable, Mapping
from typing import Protocol, TypeVar

import cv2
import numpy as np

from fdtn_tf.drawing import pool, smooth, view
from fdtn_tf.drawing.opencv import ArrayCanvas
from fdtn_tf.media.frames import from_unit, to_unit, white
from fdtn_tf.runtime.description import Description

Kept = TypeVar("Kept")  # What a renderer keeps of the real frames.


class Renderer(Protocol[Kept]):
    """Turns frames into a network's input, and its outputs into frames."""

    def encode(self, frames: np.ndarray) -> tuple[np.ndarray, Kept]:
        """The network's input for `frames` `[B, H, W, C]`, and what `render` needs of them."""

    def render(self, outputs: Mapping[str, np.ndarray], last: Kept) -> np.ndarray:
        """`[B, H, W, C]` in the dtype of the frames."""


class Direct:
    """For networks that take and give whole frames."""

    def __init__(self, description: Description) -> None:
        pass

    def encode(self, frames: np.ndarray) -> tuple[np.ndarray, np.dtype]:
        return to_unit(frames), frames.dtype

    def render(self, outputs: Mapping[str, np.ndarray], last: np.dtype) -> np.ndarray:
        return from_unit(outputs["prediction"], last)


class Warp:
    """For the local FDTN. Frames keep their own value range throughout, to save conversions."""

    canvas = ArrayCanvas()

    def __init__(self, description: Description) -> None:
        self.size = description.network_size

    def encode(self, frames: np.ndarray) -> tuple[np.ndarray, tuple[view.Frame, np.dtype]]:
        # Always a copy, since the caller may reuse its buffer.
        kind = np.float32 if frames.dtype.kind == "f" else frames.dtype
        if frames.shape[3] == 1:
            image = pool.copy(frames[0, ..., 0], kind)
        else:
            wider = pool.empty((*frames.shape[1:3], 4), kind)
            image = cv2.cvtColor(np.ascontiguousarray(frames[0], kind), cv2.COLOR_RGB2RGBA, wider)
        frame = view.shrink(self.canvas, image)
        grey = view.network_input(self.canvas, frame, self.size) / np.float32(white(image.dtype))
        return grey[None, ..., None], (frame, frames.dtype)

    def render(
        self, outputs: Mapping[str, np.ndarray], last: tuple[view.Frame, np.dtype]
    ) -> np.ndarray:
        maps = {name: values[0] for name, values in outputs.items()}
        frame, dtype = last
        image = smooth.render(self.canvas, maps, frame)
        if dtype == np.uint8:
            cv2.threshold(image, 0, 0, cv2.THRESH_TOZERO, image)
            image = cv2.convertScaleAbs(image, pool.empty(image.shape, dtype))
        if image.ndim == 3:
            narrower = pool.empty((*image.shape[:2], 3), image.dtype)
            image = cv2.cvtColor(image, cv2.COLOR_RGBA2RGB, narrower)
        if dtype != np.uint8:
            image = from_unit(image / np.float32(white(dtype)), dtype)
        return np.atleast_3d(image)[None]


RENDERERS: dict[str, Callable[[Description], Renderer]] = {"direct": Direct, "warp": Warp}
