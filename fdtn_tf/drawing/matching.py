"""Improves the network's motion between two frames by trying it on them. It has no weights.

The network lets a moving object's motion spread over plain parts of the scene, where it does a
prediction little harm. Between two frames it shows as a double image.
"""

import cv2
import numpy as np

from fdtn_tf.drawing.canvas import CELL, Size
from fdtn_tf.drawing.opencv import ArrayCanvas

_REACHES = 9, 3, 1  # Cells. In each round, a cell tries rest, and the flows this far away.
_DECISIVENESS = 16  # A flow's weight falls with this power of its mismatch.
_NOISE = 0.3 / 255  # Mismatches below this are all as good as each other.
_DAMPING = 4 / 255**2  # In squared slope of brightness. Flatter places keep the flow they have.
_LONGEST_STEP = 2  # Pixels. Further than this, a slope says nothing.


def improved(
    canvas: ArrayCanvas, before: np.ndarray, after: np.ndarray, motion: np.ndarray
) -> np.ndarray:
    """The canvas's flow from `before` to `after`, with one vector for every `CELL` pixels.

    Args:
        canvas: What draws.
        before: Grey floats in [0, 1], `[H, W]`.
        after: The same.
        motion: `[h, w, 2]` on the grid of `after`: (dy, dx) as a share of the sides.
    """
    cells = _reduced(canvas.size(after), CELL)
    coarse_cells, half = _reduced(cells, 2), _reduced(canvas.size(after), 2)
    flow = canvas.resize(motion * (CELL * np.array(coarse_cells, np.float32)), coarse_cells)
    earlier, later = (_detail(_mean(grey, half)) for grey in (before, after))
    for reach in _REACHES:
        flow = _best_of_neighbours(canvas, earlier, later, flow, reach)
        flow = cv2.medianBlur(flow, 3) if reach > 1 else canvas.blur(flow, 3)
    flow = canvas.resize(flow * np.divide(cells, coarse_cells, dtype=np.float32), cells)
    return canvas.blur(flow + _slope_step(canvas, canvas.warp(before, flow), after, cells), 3)


def _best_of_neighbours(
    canvas: ArrayCanvas, before: np.ndarray, after: np.ndarray, flow: np.ndarray, reach: int
) -> np.ndarray:
    height, width = cells = canvas.size(flow)
    padded = cv2.copyMakeBorder(flow, reach, reach, reach, reach, cv2.BORDER_REPLICATE)
    corners = reach * np.array([(1, 1), (0, 1), (2, 1), (1, 0), (1, 2)])
    flows = np.stack([0 * flow, *(padded[y : y + height, x : x + width] for y, x in corners)])
    misses = (cv2.absdiff(canvas.warp(before, each), after) for each in flows)
    mismatches = np.stack([canvas.blur(_mean(miss, cells), 3) for miss in misses]) + _NOISE
    weights = (mismatches.min(axis=0) / mismatches) ** _DECISIVENESS
    return np.einsum("nhw,nhwc->hwc", weights / weights.sum(axis=0), flows)


def _slope_step(
    canvas: ArrayCanvas, moved: np.ndarray, after: np.ndarray, cells: Size
) -> np.ndarray:
    """Lucas and Kanade's step: the motion per cell that is left from `moved` to `after`."""
    both, miss = moved + after, moved - after
    y, x = (cv2.Sobel(both, -1, *axis, ksize=1, scale=1 / 4) for axis in ((0, 1), (1, 0)))
    yy, xy, xx, y_miss, x_miss = (
        canvas.blur(_mean(product, cells), 3)
        for product in (y * y, x * y, x * x, y * miss, x * miss)
    )
    yy, xx = yy + _DAMPING, xx + _DAMPING
    step = np.dstack([xx * y_miss - xy * x_miss, yy * x_miss - xy * y_miss])
    return (step / (xx * yy - xy * xy)[..., None]).clip(-_LONGEST_STEP, _LONGEST_STEP)


def _detail(grey: np.ndarray) -> np.ndarray:
    """`grey` with little of its local mean, which changes with the exposure."""
    return grey - 0.9 * cv2.blur(grey, (7, 7))


def _reduced(size: Size, factor: int) -> Size:
    return max(1, size[0] // factor), max(1, size[1] // factor)


def _mean(image: np.ndarray, size: Size) -> np.ndarray:
    return cv2.resize(image, size[::-1], interpolation=cv2.INTER_AREA)
