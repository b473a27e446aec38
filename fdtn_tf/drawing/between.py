"""A frame between two others: both are moved to its time along one flow, and blended.

Flows are the canvas's, such that `after` is `warp(before, flow)`.
"""

import numpy as np

from fdtn_tf.drawing import matching, sharp
from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.drawing.opencv import ArrayCanvas

# Still marks, such as subtitles, are too fine for a flow. A pixel stays in place where moving
# changes it this many times more than it changes by itself, and by more than noise does.
_STILL_MARGIN = 6
_NOISE = 2 / 255


class Passage:
    """The motion from the grey `before` to `after`, which are floats in [0, 1] at the working size.

    `motion` `[h, w, 2]` is the network's, on the grid of `after` and as a share of the sides.
    """

    def __init__(
        self, canvas: ArrayCanvas, before: np.ndarray, after: np.ndarray, motion: np.ndarray
    ) -> None:
        self.canvas = canvas
        self.flow = matching.improved(canvas, before, after, motion)
        unexplained = canvas.blur(np.abs(after - canvas.warp(before, self.flow)), 3)
        change = _STILL_MARGIN * canvas.blur(np.abs(after - before), 3) + _NOISE
        odds = np.square(np.square(unexplained / change))
        self.still = odds / (1 + odds)  # `[H, W]`: 1 on still marks.


class Maps:
    """How to draw the frame `at` a share of the way along a `passage`."""

    def __init__(self, passage: Passage, at: float) -> None:
        self.canvas = canvas = passage.canvas
        self.at, flow = at, passage.flow
        for _ in range(2):  # What passes through a point now is found where it will be in `after`.
            flow = canvas.warp(passage.flow, (at - 1) * flow)
        self.flows = at * flow, (at - 1) * flow

        self.still, size = passage.still, canvas.size(passage.still)
        # A frame counts less where it would be read beyond its edge, or on a still mark.
        early, late = (
            canvas.resize(_inside(flow), size) * (1.01 - canvas.warp(self.still, flow))
            for flow in self.flows
        )
        self.later_share = at * late / (at * late + (1 - at) * early)

    def draw(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """The image between two of the canvas's images, of any size."""
        canvas = self.canvas
        early, late = (
            canvas.warp_with_luma(image, sharp.fine_luma(canvas, image), flow)
            for image, flow in zip((before, after), self.flows, strict=True)
        )
        image = canvas.blend(early, late, self.later_share[..., None])
        nearer = (before if self.at <= 0.5 else after).astype(image.dtype, copy=False)
        return canvas.blend(image, nearer, self.still[..., None])


def _inside(flow: np.ndarray) -> np.ndarray:
    """`[h, w]`: 1 where `flow` reads within the frame, and nearly 0 beyond it."""
    height, width = flow.shape[:2]
    y = np.arange(0.5, height, dtype=np.float32)[:, None] - flow[..., 0] / CELL
    x = np.arange(0.5, width, dtype=np.float32) - flow[..., 1] / CELL
    depth = np.minimum(np.minimum(y, height - y), np.minimum(x, width - x))
    return (2 * depth).clip(1e-3, 1)
