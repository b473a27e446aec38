"""From the network's maps and the real frames to the predicted frame."""

from collections.abc import Mapping
from functools import cached_property
from typing import Generic

from fdtn_tf.drawing import sharp, smooth, view
from fdtn_tf.drawing.canvas import Canvas, Image

# What the network gives per cell, apart from `moved_for`: the frame times that its flows cover.
_COMMON_MAPS = "flow", "confidence", "velocity", "moved_for"
SHARP_MAPS = _COMMON_MAPS
SMOOTH_MAPS = (*_COMMON_MAPS, "flows", "blends", "detail")


def begin(canvas: Canvas[Image], frame: Image) -> dict[str, Image]:
    """What drawing keeps of a stream's first frame."""
    return {"last": frame}


def remember(
    canvas: Canvas[Image], past: Mapping[str, Image], frame: Image, gap: Image
) -> dict[str, Image]:
    """What drawing keeps after a `frame` that came `gap` frame times after those of `past`."""
    return {"last": frame}


class Picture(Generic[Image]):
    """Draws the frames that follow a `past`. What all of them need is worked out once."""

    def __init__(self, canvas: Canvas[Image], past: Mapping[str, Image]) -> None:
        self.canvas, self.past = canvas, past

    @cached_property
    def newest(self) -> view.Frame[Image]:
        """The newest real frame, at both sizes."""
        return view.shrink(self.canvas, self.past["last"])

    @cached_property
    def _luma(self) -> Image:
        return sharp.fine_luma(self.canvas, self.past["last"])

    def draw(self, maps: Mapping[str, Image]) -> Image:
        """The smooth frame of `SMOOTH_MAPS`, or the sharp one of `SHARP_MAPS`."""
        if "blends" in maps:
            return smooth.render(self.canvas, maps, self.newest)
        return self.canvas.warp_with_luma(self.past["last"], self._luma, maps["flow"])

    def confidence(self, maps: Mapping[str, Image]) -> Image:
        """The chance that each part of that frame is right, on a grid of any size."""
        return maps["confidence"]
