"""Keeps still marks, such as subtitles, in their place. They are too fine for a flow."""

import numpy as np

from fdtn_tf.drawing import view
from fdtn_tf.drawing.between.maps import Maps
from fdtn_tf.drawing.canvas import WHITE
from fdtn_tf.drawing.opencv import ArrayCanvas

# A pixel is a mark where moving changes it this many times more than it changes by itself, and by
# this many levels more, which noise does not reach.
_MARGIN = 3
_NOISE = 16
# A mark also stands out by this many levels, within this many pixels. Plain ground that a fast
# object crosses between the two frames does not.
_LEAST_CONTRAST, _STROKE = 80, 2
# An object that the camera follows is nearly still too. A true mark keeps its levels to within the
# first number, on at least this share of the pixels within this many.
_SAME, _LEAST_DENSITY, _CROWD = 4, 0.1, 7
_LEAST_SHARE = 5e-4  # Of the frame. Fewer such pixels are chance.
_RIM = 1  # Pixels around a mark that its soft edge may reach.
_WEIGHT_ON_A_MARK = 0.01


def find(
    canvas: ArrayCanvas, before: np.ndarray, after: np.ndarray, flow: np.ndarray
) -> np.ndarray | None:
    """The mask of what is the same in two greys although `flow` moves there, if anything is."""
    levels, size = canvas.levels, view.bounded_size(canvas, before)
    before, after = (levels.resize(levels.of(grey), size) for grey in (before, after))
    change, moved = levels.distance(after, before), canvas.warp(before, flow)
    allowed = levels.scale(levels.average(change, 1), _MARGIN, _NOISE)
    suspects = levels.exceeds(levels.average(levels.distance(after, moved), 1), allowed)
    if levels.share(suspects).item() < _LEAST_SHARE:
        return None

    contrast = levels.minus(levels.grow(after, _STROKE), levels.erode(after, _STROKE))
    suspects = levels.lower(suspects, levels.above(contrast, _LEAST_CONTRAST))
    certain = levels.minus(suspects, levels.above(change, _SAME))
    crowded = levels.above(levels.average(certain, _CROWD), _LEAST_DENSITY * WHITE)
    near_certain = levels.lower(levels.grow(certain, _RIM), levels.grow(crowded, _CROWD))
    marks = levels.lower(suspects, near_certain)
    return marks if levels.share(marks).item() >= _LEAST_SHARE else None


def avoiding(
    canvas: ArrayCanvas, maps: Maps[np.ndarray], marks: np.ndarray
) -> tuple[Maps[np.ndarray], np.ndarray]:
    """`maps` that draw no ghosts of the `marks`, and the mask of what must not be drawn at all.

    A frame counts little where it is read on a mark. The mask has the marks themselves, and the
    places for which both frames would be read on one.
    """
    levels, size = canvas.levels, canvas.size(marks)
    with_rims = levels.grow(marks, _RIM)
    spoilt = [canvas.warp(with_rims, flow) for flow in maps.flows]
    early, late = (
        canvas.resize(weight[..., 0], size) * (1 + _WEIGHT_ON_A_MARK - mask / np.float32(WHITE))
        for weight, mask in zip(maps.weights, spoilt, strict=True)
    )
    kept = levels.higher(marks, levels.above(levels.lower(*spoilt), WHITE / 2))
    return Maps(maps.flows, (early[..., None], late[..., None])), kept
