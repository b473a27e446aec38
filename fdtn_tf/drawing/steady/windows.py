"""Outlines a window: a layer that stays in place while its content moves, like a scrolling page."""

from fdtn_tf.drawing.canvas import WHITE, Canvas, Image
from fdtn_tf.drawing.steady import cells
from fdtn_tf.drawing.steady.held import find_held, find_still
from fdtn_tf.drawing.steady.history import NOISE, Past
from fdtn_tf.drawing.steady.trace import Trace

# Against one vote for each hit: those of a pixel that moves in another way, and of one at rest.
_STRANGE_VOTES, _RESTING_VOTES = 2, 0.5
# A ticker can be too thin to win cells, so pixels this near such a share of hits can join too.
_DENSE_SHARE, _DENSE_REACH = 0.2, 6


def outline(canvas: Canvas[Image], past: Past[Image], trace: Trace[Image], taken: Image) -> Image:
    """The mask of the window, without the overlays on it. Other windows have `taken`."""
    levels = canvas.levels
    # What has just come into view has no source, but what was there before has moved on. So a
    # pixel is strange only if the motion fails both to it and from it.
    strange = levels.higher(
        levels.lower(trace.misses, levels.slide(trace.misses, -trace.step)),
        levels.lower(trace.older_misses, levels.slide(trace.older_misses, -trace.older_step)),
    )

    def with_exceptions() -> Image:
        still = find_still(canvas, past, trace, strange)
        region = _region(canvas, past, trace, levels.minus(strange, still.surely), taken)
        return levels.minus(region, find_held(canvas, trace, still))

    failures = levels.share(levels.higher(trace.misses, trace.older_misses))
    everywhere = levels.equals(levels.blank(strange), 0)
    return canvas.when(canvas.tables.greater(failures, 0), with_exceptions, everywhere)


def _region(
    canvas: Canvas[Image], past: Past[Image], trace: Trace[Image], strange: Image, taken: Image
) -> Image:
    """Cells decide where the window is, and pixels decide along its border."""
    levels, hits = canvas.levels, trace.hits
    resting = levels.exceeds(trace.miss, levels.scale(past.unrest, 2, NOISE + 1))
    region = cells.vote(canvas, hits, (_STRANGE_VOTES, strange), (_RESTING_VOTES, resting))
    inner = cells.enlarge(canvas, levels.erode(region, 1), hits)

    dense = levels.average(levels.minus(hits, levels.grow(strange, 1)), 2)
    dense = levels.grow(levels.above(dense, _DENSE_SHARE * WHITE), _DENSE_REACH)
    outer = levels.higher(cells.enlarge(canvas, levels.grow(region, 1), hits), dense)
    near_hits = levels.average(hits, 1)
    doubted = levels.higher(strange, levels.exceeds(levels.average(strange, 1), near_hits))
    doubted = levels.higher(doubted, levels.minus(taken, levels.above(near_hits, 0)))
    return levels.higher(inner, levels.minus(outer, doubted))
