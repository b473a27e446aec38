"""From the network's maps and the real frames to the predicted frame."""

import functools
from collections.abc import Mapping
from typing import Generic

from fdtn_tf.drawing import sharp, smooth, steady, view
from fdtn_tf.drawing.canvas import WHITE, Canvas, Image

# What the network gives per cell. With `EXACT_MAPS` the frame also gets the parts that `steady`
# knows exactly: they are the measured motion, and the frame times that the flows cover.
SHARP_MAPS = "flow", "confidence"
SMOOTH_MAPS = (*SHARP_MAPS, "flows", "blends", "detail")
EXACT_MAPS = "velocity", "moved_for"

_PAST = "past_"  # Sets what drawing keeps apart from the rest of a model's state.


def begin(canvas: Canvas[Image], frame: Image) -> dict[str, Image]:
    """What drawing keeps of a stream's first frame."""
    return _marked(steady.begin(canvas, frame))


def remember(
    canvas: Canvas[Image], past: Mapping[str, Image], frame: Image, gap: Image, context: int
) -> dict[str, Image]:
    """What drawing keeps after a `frame` that came `gap` frame times after those of `past`.

    That is never more than `context` frames, so that a stream and a single call agree.
    """
    history = steady.remember(canvas, _unmarked(past), frame, gap)
    return _marked(steady.shortened(history, context))


class Picture(Generic[Image]):
    """Draws the frames that follow a `past`. What all of them need is worked out once."""

    def __init__(self, canvas: Canvas[Image], past: Mapping[str, Image]) -> None:
        self.canvas, self.past, self._history = canvas, past, _unmarked(past)
        self._newest = self._history["frame0"]
        self._findings: steady.Findings[Image] | None = None

    @functools.cached_property
    def grey(self) -> Image:
        """The luma of the newest frame."""
        return self.canvas.grey(self._newest)

    def prepare(self, velocity: Image) -> None:
        """Does now what the first `draw` would. In a graph, that keeps it out of a loop."""
        _ = self._shrunk, self._fine_luma, self._study(velocity)

    def draw(self, maps: Mapping[str, Image]) -> Image:
        """The smooth frame of `SMOOTH_MAPS`, or the sharp one of `SHARP_MAPS`."""
        canvas, flow = self.canvas, maps["flow"]
        if "blends" in maps:
            image = smooth.render(canvas, maps, self._shrunk)
        else:
            image = canvas.warp_with_luma(self._newest, self._fine_luma, flow)
        if "velocity" not in maps:
            return image
        findings = self._study(maps["velocity"])
        return steady.draw(canvas, self._history, findings, image, flow, maps["moved_for"])

    def confidence(self, maps: Mapping[str, Image]) -> Image:
        """The chance that each cell of that frame is right. Where the motion is exact, it is 1."""
        guessed = maps["confidence"]
        if "velocity" not in maps:
            return guessed
        levels = self.canvas.levels
        known = steady.known_mask(self.canvas, self._study(maps["velocity"]))
        share = levels.table(levels.resize(known, self.canvas.size(guessed))) / WHITE
        return guessed + share * (1 - guessed)

    def exact_share(self, velocity: Image) -> Image:
        """`[1, 1, 1]`: the share of the newest frame whose motion is exact."""
        return self.canvas.levels.share(steady.known_mask(self.canvas, self._study(velocity)))

    def exact_motion(self, velocity: Image) -> tuple[Image, Image]:
        """See `steady.known_motion`. `velocity` is the network's."""
        return steady.known_motion(self.canvas, self._study(velocity))

    @functools.cached_property
    def _shrunk(self) -> view.Frame[Image]:
        return view.shrink(self.canvas, self._newest)

    @functools.cached_property
    def _fine_luma(self) -> Image:
        return sharp.fine_luma(self.canvas, self.grey)

    def _study(self, velocity: Image) -> steady.Findings[Image]:
        if self._findings is None:
            self._findings = self.canvas.call(steady.study, self._history, velocity)
        return self._findings


def _marked(history: Mapping[str, Image]) -> dict[str, Image]:
    return {_PAST + name: image for name, image in history.items()}


def _unmarked(past: Mapping[str, Image]) -> dict[str, Image]:
    return {name.removeprefix(_PAST): past[name] for name in past if name.startswith(_PAST)}
