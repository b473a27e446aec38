"""Recognises and outlines an object: a layer that takes its outline along, like a ball."""

from fdtn_tf.drawing.canvas import WHITE, Canvas, Image
from fdtn_tf.drawing.steady import cells
from fdtn_tf.drawing.steady.history import NOISE, Past
from fdtn_tf.drawing.steady.trace import Trace

_CLEAR = 16  # Levels of change that are neither noise nor the shading of a smooth background.
_LARGEST, _SMALL = 0.15, 0.004  # The share of the frame in an object's hits.
_SMALL_DOUBT = 0.2  # The part of itself that a small object may seem to lose, by chance matches.


def is_object(canvas: Canvas[Image], past: Past[Image], trace: Trace[Image], old: Image) -> Image:
    """The flag that the layer gains ground at its front, where a window's content would vanish.

    `old` is the mask of the pixels of the frame before that no other layer explains.
    """
    levels, tables = canvas.levels, canvas.tables
    size = levels.share(trace.hits)

    def gains_ground() -> Image:
        clear = levels.lower(trace.hits, levels.above(past.change, _CLEAR))
        moved_before = levels.above(levels.distance(past.greys[1], past.greys[2]), _CLEAR)
        gained = levels.lower(clear, levels.minus(trace.older_misses, moved_before))
        coming = levels.lower(levels.minus(moved_before, trace.older_misses), old)
        came = levels.minus(levels.slide(coming, trace.step), levels.above(trace.miss, 2 * _CLEAR))
        doubt = _SMALL_DOUBT * tables.greater(_SMALL - size, 0) * levels.share(clear)
        lost = levels.share(coming) - levels.share(came)
        return tables.greater(levels.share(gained) / 2 + doubt, lost)

    small_enough = tables.greater(_LARGEST - size, 0)
    return canvas.when(small_enough, gains_ground, small_enough)


def outline(canvas: Canvas[Image], past: Past[Image], trace: Trace[Image]) -> Image:
    """The mask of the object in the newest frame."""
    levels = canvas.levels
    misses = levels.higher(trace.fine_misses, levels.slide(trace.older_misses, trace.step))
    # A smooth background that the object has uncovered fits too, but is as it was long ago.
    arrived = levels.above(levels.distance(past.greys[0], past.greys[-1]), 3 * NOISE)
    hits = levels.lower(trace.hits, arrived)
    core = levels.above(levels.average(hits, 2), WHITE // 3)
    region = cells.enlarge(canvas, cells.vote(canvas, hits, (1, misses)), hits)
    body = levels.minus(levels.higher(region, levels.grow(core, 2)), misses)
    # A soft edge is mixed with the background, so it changes and does not fit.
    rim = levels.lower(levels.grow(body, 1), levels.above(past.change, _CLEAR // 2))
    return levels.higher(body, rim)
