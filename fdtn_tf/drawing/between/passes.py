"""Finds the motion between two frames, coarse to fine, on the grid of the frame in their middle.

Each pass moves both frames half way, and a network looks at what still differs. The networks are
given as functions, so that Keras layers and TFLite signatures both fit. OpenCV then does the moving
for the latter, several times as fast as LiteRT would.

Flows are the canvas's, such that `after` is about `warp(before, flow)`.
"""

from typing import Generic, NamedTuple, Protocol

import numpy as np

from fdtn_tf.drawing import view
from fdtn_tf.drawing.canvas import Canvas, Image

COARSE_LEVELS = 4  # Each has half the size of the one before.
COARSE_CELL = 2  # Pixels per cell on those levels.
CANDIDATES = 6  # Flows that a coarse pass tries in each cell. The first is the cell's own.
FINALISTS = 2  # Those of the fine pass: the cell's own, and the one that most of the frame has.
NOTES = 8  # Channels in which a pass tells the next one what it saw.

_MULTIPLE = COARSE_CELL * 2**COARSE_LEVELS
# Other frames are measured as if they had these sizes. Below the first, the coarsest level would
# be nothing but edge.
_SHORTEST_SIDE, _LONGEST_SHORT_SIDE = 192, 512
# Coarse levels lose this much of their local mean, which follows the light and not the scene. The
# rest still tells a light plain area from a dark one.
_MEAN_REMOVED = 0.75


class Pass(Protocol[Image]):
    """A network that looks at one level."""

    def __call__(
        self, *, early: Image, late: Image, flows: Image, notes: Image
    ) -> dict[str, Image]:
        """`early` and `late` are what `Canvas.meet` makes of `flows`, which `notes` come with."""


class Passage(NamedTuple, Generic[Image]):
    """What happens between two frames, on a grid over the frame in their middle."""

    flow: Image  # `[h, w, 2]`.
    trust: Image  # `[h, w, 1]` in (0, 1): the weight of `after`, which is low where it is hidden.
    related: Image  # `[1, 1, 1]`: 0 across a cut or a flash, else 1.
    met: list[tuple[Image, Image]]  # The `early` and `late` of each level, from fine to coarse.


def pyramid(canvas: Canvas[Image], grey: Image, white: float = 1) -> list[Image]:
    """`grey` at about half its size, in [0, 1], and then the detail of each coarse level."""
    height, width = (
        view.halved_side(canvas, canvas.larger(side, _SHORTEST_SIDE), _MULTIPLE)
        for side in view.bounded_size(canvas, grey, _LONGEST_SHORT_SIDE)
    )
    level = canvas.floats(canvas.resize(grey, (2 * height, 2 * width)))
    level = canvas.resize(canvas.blur(level, 3), (height, width)) / np.float32(white)
    levels = [level]
    for _ in range(COARSE_LEVELS):
        height, width = height // 2, width // 2
        level = canvas.resize(canvas.blur(level, 3), (height, width))
        levels.append(level - _MEAN_REMOVED * canvas.blur(level, 9))
    return levels


def measure(
    canvas: Canvas[Image],
    before: list[Image],
    after: list[Image],
    coarse_pass: Pass[Image],
    fine_pass: Pass[Image],
) -> Passage[Image]:
    """The passage between two pyramids."""
    flows, notes = (
        canvas.tables.constant(np.zeros((1, 1, depth)), before[0])
        for depth in (2 * CANDIDATES, NOTES)
    )
    met = []
    for level in range(COARSE_LEVELS, 0, -1):
        height, width = canvas.size(before[level])
        cells = height // COARSE_CELL, width // COARSE_CELL
        flows, notes = canvas.resize(2 * flows, cells), canvas.resize(notes, cells)
        early, late = canvas.meet(before[level], after[level], flows)
        met.append((early, late))
        found = coarse_pass(early=early, late=late, flows=flows, notes=notes)
        flows, notes = found["candidates"], found["notes"]

    early, late = canvas.meet(before[0], after[0], found["finalists"])
    met.append((early, late))
    found = fine_pass(early=early, late=late, flows=found["finalists"], notes=notes)
    return Passage(found["flow"], found["trust"], found["related"], met[::-1])
