"""All that the history proves about the newest frame."""

from collections.abc import Mapping
from typing import Generic, NamedTuple

from fdtn_tf.drawing.canvas import WHITE, Canvas, Image
from fdtn_tf.drawing.steady.bars import find_bars
from fdtn_tf.drawing.steady.history import review
from fdtn_tf.drawing.steady.layers import Layers, find_layers
from fdtn_tf.drawing.steady.marks import find_marks


class Findings(NamedTuple, Generic[Image]):
    """What `study` found, for `draw` and `known_motion`."""

    motion: Image  # As it was given.
    overlays: Image  # The mask of overlays and bars.
    layers: Layers[Image] | None  # None on a canvas that cannot search for them.


def study(canvas: Canvas[Image], history: Mapping[str, Image], motion: Image) -> Findings[Image]:
    """Finds steady motion and overlays. One result serves any number of calls of `draw`.

    `motion` is the network's flow per frame time, on the newest frame's grid, in the units of
    `Canvas.warp`.
    """
    levels = canvas.levels
    past = review(canvas, history)
    bars = find_bars(canvas, past)
    if not canvas.can_branch:
        return Findings(motion, levels.higher(find_marks(canvas, past, motion), bars), None)
    layers = find_layers(canvas, past, motion)
    unknown = levels.equals(layers.windows, 0)

    def with_marks() -> Image:
        return levels.higher(bars, levels.lower(find_marks(canvas, past, motion), unknown))

    overlays = canvas.when(canvas.tables.greater(levels.share(unknown), 0), with_marks, bars)
    return Findings(motion, overlays, layers._replace(windows=levels.minus(layers.windows, bars)))


def known_motion(canvas: Canvas[Image], findings: Findings[Image]) -> tuple[Image, Image]:
    """The exact motion of the newest frame's pixels, and where it is known.

    Returns `(dy, dx)` in pixels per frame time, `[H, W, 2]`, and `[H, W, 1]` with 1 where that
    applies. Elsewhere both are 0.
    """
    levels, tables, layers = canvas.levels, canvas.tables, findings.layers
    known = levels.table(known_mask(canvas, findings)) / WHITE
    if layers is None:
        return known * tables.constant([0, 0], known), known
    behind = levels.minus(layers.windows, levels.above(layers.objects, 0))
    labels = levels.higher(behind, layers.objects)
    return tables.look_up(layers.velocities, levels.table(labels)), known


def known_mask(canvas: Canvas[Image], findings: Findings[Image]) -> Image:
    """The mask of the newest frame's pixels whose motion is exact."""
    levels, layers = canvas.levels, findings.layers
    if layers is None:
        return findings.overlays
    labels = levels.higher(layers.windows, layers.objects)
    return levels.above(levels.higher(labels, findings.overlays), 0)
