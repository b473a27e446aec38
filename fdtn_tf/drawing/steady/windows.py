"""Outlines a window: a layer that stays in place while its content moves, like a scrolling page."""

from fdtn_tf.drawing.canvas import WHITE, Canvas, Image
from fdtn_tf.drawing.steady import cells
from fdtn_tf.drawing.steady.history import NOISE, Past
from fdtn_tf.drawing.steady.trace import Trace

# Against one vote for each hit: those of a pixel that moves in another way, and of one at rest.
_STRANGE_VOTES, _RESTING_VOTES = 2, 0.5
_THIN_REACH = 6  # Pixels around dense hits that can join, for a ticker too thin to win cells.
_HELD_SHARE = 1 / 16  # Of a cell's pixels, those that must defy the motion to prove an overlay.
_OVERLAY_REACH = 4  # Cells around such proof in which still pixels can be part of the overlay.
_SHARP = 64  # The contrast of an overlay's edge.
_DOUBLINGS = 3  # Stillness is followed for 1 + 2 + 4 frames' motion.


def outline(
    canvas: Canvas[Image], past: Past[Image], still: Image, trace: Trace[Image], taken: Image
) -> Image:
    """The mask of the window, without the overlays on it. Other windows have `taken`."""
    levels = canvas.levels
    # What has just come into view has no source, but what was there before has moved on.
    strange = levels.higher(
        levels.lower(trace.misses, levels.slide(trace.misses, -trace.step)),
        levels.lower(trace.older_misses, levels.slide(trace.older_misses, -trace.older_step)),
    )
    still = levels.minus(still, trace.hits)

    def truly_still() -> Image:
        """In exact footage, a slight change that the motion explains is no flicker."""
        return levels.lower(still, levels.higher(strange, levels.equals(past.unrest, 0)))

    calm = canvas.when(trace.exact, truly_still, still)
    mask = _region(canvas, past, trace, levels.minus(strange, calm), taken)
    held = levels.lower(calm, levels.higher(trace.misses, trace.older_misses))
    proof = cells.crowded(canvas, held, _HELD_SHARE)

    def without_overlays() -> Image:
        zone = cells.enlarge(canvas, levels.grow(proof, _OVERLAY_REACH), mask)
        # Part of an overlay's edge can match what flows towards it by chance.
        edges = levels.higher(levels.above(past.contrast, _SHARP), trace.fine_misses)
        edges = levels.lower(levels.lower(calm, edges), levels.grow(held, 3))
        moving = levels.minus(_carried(canvas, calm, trace), levels.higher(held, edges))
        return levels.minus(mask, levels.minus(zone, moving))

    return canvas.when(canvas.tables.greater(levels.share(proof), 0), without_overlays, mask)


def _region(
    canvas: Canvas[Image], past: Past[Image], trace: Trace[Image], strange: Image, taken: Image
) -> Image:
    """Cells decide where the window is, and pixels decide along its border."""
    levels, hits = canvas.levels, trace.hits
    resting = levels.exceeds(trace.miss, levels.scale(past.unrest, 2, NOISE + 1))
    region = cells.vote(canvas, hits, (_STRANGE_VOTES, strange), (_RESTING_VOTES, resting))
    inner = levels.erode(region, 1)

    def with_border() -> Image:
        near_hits, near_strange = levels.average(hits, 1), levels.average(strange, 1)
        dense = levels.above(
            levels.average(levels.minus(hits, levels.grow(strange, 1)), 2), WHITE // 5
        )
        outer = cells.enlarge(canvas, levels.grow(region, 1), hits)
        outer = levels.higher(outer, levels.grow(dense, _THIN_REACH))
        doubted = levels.higher(strange, levels.exceeds(near_strange, near_hits))
        doubted = levels.higher(doubted, levels.minus(taken, levels.above(near_hits, 0)))
        return levels.higher(cells.enlarge(canvas, inner, hits), levels.minus(outer, doubted))

    has_border = canvas.tables.greater(levels.share(levels.equals(inner, 0)), 0)
    return canvas.when(has_border, with_border, levels.equals(levels.blank(hits), 0))


def _carried(canvas: Canvas[Image], still: Image, trace: Trace[Image]) -> Image:
    """The pixels that changed, and the still ones that the motion joins to them.

    The white of a page is still, but following the motion leads to where text has passed. From
    inside a flat logo, it leads only to the logo's edge, where the motion fails.
    """
    levels, step = canvas.levels, trace.step
    carried, links = levels.equals(still, 0), levels.equals(trace.fine_misses, 0)
    for _ in range(_DOUBLINGS):
        ahead = levels.lower(levels.slide(carried, step), links)
        behind = levels.slide(levels.lower(carried, links), -step)
        carried = levels.higher(carried, levels.higher(ahead, behind))
        links, step = levels.lower(links, levels.slide(links, step)), 2 * step
    return carried
