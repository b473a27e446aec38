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
        gained = levels.lower(clear, levels.minus(trace.older_fine_misses, moved_before))
        gained = levels.above(levels.average(gained, 1), WHITE // 2)  # Specks are chance.
        coming = levels.lower(levels.minus(moved_before, trace.older_fine_misses), old)
        came = levels.minus(levels.slide(coming, trace.step), levels.above(trace.miss, 2 * _CLEAR))
        doubt = _SMALL_DOUBT * tables.greater(_SMALL - size, 0) * levels.share(clear)
        lost = levels.share(coming) - levels.share(came)
        return tables.greater(levels.share(gained) / 2 + doubt, lost)

    small_enough = tables.greater(_LARGEST - size, 0)
    return canvas.when(small_enough, gains_ground, small_enough)


def outline(
    canvas: Canvas[Image], past: Past[Image], trace: Trace[Image], explained: Image
) -> Image:
    """The mask of the object in the newest frame. Other layers have `explained` some pixels."""
    levels = canvas.levels
    misses = levels.higher(trace.fine_misses, levels.slide(trace.older_fine_misses, trace.step))
    # A smooth background that the object has uncovered fits too, but is as it was long ago.
    arrived = levels.above(levels.distance(past.greys[0], past.greys[-1]), 3 * NOISE)
    hits = levels.lower(trace.hits, arrived)
    core = levels.above(levels.average(hits, 2), WHITE // 3)
    region = cells.vote(canvas, hits, (1, misses))
    near = levels.higher(cells.enlarge(canvas, region, hits), levels.grow(core, 2))
    changed = levels.higher(arrived, levels.above(past.change, NOISE))
    body = levels.erode(levels.grow(levels.lower(near, changed), 3), 3)
    # The inside of a large flat object does not change.
    body = levels.higher(body, cells.enlarge(canvas, levels.erode(region, 1), hits))
    body = levels.minus(body, misses)
    # A soft edge is mixed with the background, so it changes and does not fit.
    rim = levels.lower(levels.grow(body, 1), levels.above(past.change, _CLEAR // 2))
    return levels.higher(body, levels.minus(rim, explained))
