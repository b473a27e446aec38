"""The last few frames, as a flat dict of images that a graph can take and return."""

from collections.abc import Mapping
from typing import Generic, NamedTuple

from fdtn_tf.drawing.canvas import Canvas, Image

FRAMES = 5
NOISE = 2  # Levels by which a pixel can differ and count as the same.
FLICKER = 1 / 8  # Compression makes a still edge flicker by up to this part of its contrast.
_STROKE = 3  # Half the width of a thick letter's stroke, in pixels.


def begin(canvas: Canvas[Image], frame: Image) -> dict[str, Image]:
    """The history of one frame, which it refers to and does not copy.

    It has `frame0`, `frame1`, ..., their luma `grey0`, `grey1`, ..., and their ages `age0`,
    `age1`, ... in frame times. 0 is the newest. Frames not yet seen repeat the first one.
    """
    newest = _entry(canvas, frame)
    return {f"{name}{at}": image for name, image in newest.items() for at in range(FRAMES)}


def remember(
    canvas: Canvas[Image], history: Mapping[str, Image], frame: Image, gap: Image | float
) -> dict[str, Image]:
    """The history with a new `frame`, which came `gap` frame times after the last one."""
    new = {f"{name}0": image for name, image in _entry(canvas, frame).items()}
    for at in range(1, FRAMES):
        new[f"frame{at}"] = history[f"frame{at - 1}"]
        new[f"grey{at}"] = history[f"grey{at - 1}"]
        new[f"age{at}"] = history[f"age{at - 1}"] + gap
    return new


def shortened(history: Mapping[str, Image], count: int) -> dict[str, Image]:
    """The history as if only its newest `count` frames had been seen."""
    return {
        f"{name}{at}": history[f"{name}{min(at, count - 1)}"]
        for name in ("frame", "grey", "age")
        for at in range(FRAMES)
    }


def _entry(canvas: Canvas[Image], frame: Image) -> dict[str, Image]:
    return {
        "frame": frame,
        "grey": canvas.levels.of(frame),
        "age": canvas.tables.constant(0, frame),
    }


class Past(NamedTuple, Generic[Image]):
    """A history, and the measures of it that every frame needs."""

    greys: list[Image]  # From the newest to the oldest.
    ages: list[Image]
    change: Image  # The distance between the newest two frames.
    unrest: Image  # The greatest distance between the newest frame and any other.
    contrast: Image  # The range of the newest frame's levels within a pixel.


def review(canvas: Canvas[Image], history: Mapping[str, Image]) -> Past[Image]:
    """Measures a history."""
    levels = canvas.levels
    greys = [history[f"grey{at}"] for at in range(FRAMES)]
    unrest = change = levels.distance(greys[0], greys[1])
    for grey in greys[2:]:
        unrest = levels.higher(unrest, levels.distance(greys[0], grey))
    contrast = levels.minus(levels.grow(greys[0], 1), levels.erode(greys[0], 1))
    return Past(greys, [history[f"age{at}"] for at in range(FRAMES)], change, unrest, contrast)


def lasting_change(canvas: Canvas[Image], past: Past[Image]) -> Image:
    """The mask of the pixels that changed both lately and before that."""
    levels = canvas.levels
    newest, _, middle, _, oldest = past.greys
    lately, before = levels.distance(newest, middle), levels.distance(middle, oldest)
    return levels.above(levels.lower(lately, before), NOISE)


def stillness(canvas: Canvas[Image], past: Past[Image]) -> Image:
    """The mask of the pixels that stayed the same in all frames, but for noise and flicker."""
    levels = canvas.levels
    # The inside of a stroke flickers like its edges.
    contrast = levels.erode(levels.grow(past.contrast, _STROKE + 1), _STROKE)
    limit = levels.scale(contrast, FLICKER, NOISE + 1)
    return levels.exceeds(limit, past.unrest)
