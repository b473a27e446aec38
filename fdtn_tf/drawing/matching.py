"""Improves the network's motion between two frames by trying it on them. It has no weights.

The network lets a moving object's motion spread over plain parts of the scene, where it does a
prediction little harm. Between two frames it shows as a double image.
"""

import cv2
import numpy as np

from fdtn_tf.drawing.canvas import CELL, Size
from fdtn_tf.drawing.opencv import ArrayCanvas

# Each cell of 8 pixels tries its own flow nudged, and then the flows of far and of near cells.
_DIRECTIONS = np.array([(-1, 0), (1, 0), (0, -1), (0, 1)], np.float32)
_NUDGE = CELL  # One cell, which finds a small fast object that the network lagged behind.
_FAR, _NEAR = 8, 3  # Cells.
_MEAN_REMOVED, _MEAN_SIDE = 0.9, 7  # The rest still tells a light plain area from a dark one.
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
    size = canvas.size(after)
    quarter, half = (
        [_detail(_mean(grey, _reduced(size, n))) for grey in (before, after)] for n in (4, 2)
    )
    cells, fine_cells = _reduced(size, 2 * CELL), _reduced(size, CELL)
    flow = canvas.resize(motion * (CELL * np.array(cells, np.float32)), cells)
    flow = _best(canvas, quarter, [flow, *(flow + _NUDGE * _DIRECTIONS[:, None, None])])
    flow = _best(canvas, half, [flow, *_neighbours(flow, _FAR)])
    flow = _refined(canvas, half, flow)
    flow = _best(canvas, half, [flow, *_neighbours(flow, _NEAR), np.zeros_like(flow)])
    flow = canvas.resize(flow * np.divide(fine_cells, cells, dtype=np.float32), fine_cells)
    return _refined(canvas, [before, after], flow)


def _neighbours(flow: np.ndarray, reach: int) -> list[np.ndarray]:
    """For each cell, the flows of the four that are `reach` cells away."""
    height, width = flow.shape[:2]
    padded = cv2.copyMakeBorder(flow, reach, reach, reach, reach, cv2.BORDER_REPLICATE)
    corners = reach * (1 + _DIRECTIONS.astype(int))
    return [padded[y : y + height, x : x + width] for y, x in corners]


def _best(canvas: ArrayCanvas, pair: list[np.ndarray], flows: list[np.ndarray]) -> np.ndarray:
    """For each cell, the one of `flows` that best moves the first of `pair` onto the second."""
    (before, after), cells = pair, canvas.size(flows[0])
    misses = (cv2.absdiff(canvas.warp(before, flow), after) for flow in flows)
    mismatches = np.stack([canvas.blur(_mean(miss, cells), 3) for miss in misses]) + _NOISE
    weights = (mismatches.min(axis=0) / mismatches) ** _DECISIVENESS
    chosen = np.einsum("nhw,nhwc->hwc", weights / weights.sum(axis=0), flows)
    return cv2.medianBlur(chosen, 3)  # A single cell can match by chance.


def _refined(canvas: ArrayCanvas, pair: list[np.ndarray], flow: np.ndarray) -> np.ndarray:
    """`flow` after a step of Lucas and Kanade, on a `pair` with `CELL` pixels per cell."""
    moved, after, cells = canvas.warp(pair[0], flow), pair[1], canvas.size(flow)
    both, miss = moved + after, moved - after
    y, x = (cv2.Sobel(both, -1, *axis, ksize=1, scale=1 / 4) for axis in ((0, 1), (1, 0)))
    yy, xy, xx, y_miss, x_miss = (
        canvas.blur(_mean(product, cells), 3)
        for product in (y * y, x * y, x * x, y * miss, x * miss)
    )
    yy, xx = yy + _DAMPING, xx + _DAMPING
    step = np.dstack([xx * y_miss - xy * x_miss, yy * x_miss - xy * y_miss])
    step /= (xx * yy - xy * xy)[..., None]
    return canvas.blur(flow + step.clip(-_LONGEST_STEP, _LONGEST_STEP), 3)


def _detail(grey: np.ndarray) -> np.ndarray:
    """`grey` with little of its local mean, which changes with the exposure."""
    return grey - _MEAN_REMOVED * cv2.blur(grey, (_MEAN_SIDE, _MEAN_SIDE))


def _reduced(size: Size, factor: int) -> Size:
    return max(1, size[0] // factor), max(1, size[1] // factor)


def _mean(image: np.ndarray, size: Size) -> np.ndarray:
    return cv2.resize(image, size[::-1], interpolation=cv2.INTER_AREA)
