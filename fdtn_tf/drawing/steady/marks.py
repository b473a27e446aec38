"""Finds subtitles, logos and crosshairs that the network's motion would drag along.

Stillness alone is no proof: a background is still until someone walks in front of it. The proof
is an edge that stayed although the motion should have moved it, amid a picture that keeps changing.
"""

from fdtn_tf.drawing.canvas import WHITE, Canvas, Image
from fdtn_tf.drawing.steady import cells
from fdtn_tf.drawing.steady.history import FLICKER, NOISE, Past, lasting_change, stillness
from fdtn_tf.drawing.steady.patches import COUNT, network_errors

_SHARP = 40  # The least contrast of a mark's edge.
# The motion fails at a pixel if it misses by this many times the pixel's unrest, plus some levels.
_FAILS_BY, _FAILS_PLUS = 4, 16
_LEAST_SPOTS = 1.5  # Where it must fail, of the sharpest still pixels, to be worth a full check.
_MOST_SPOTS = COUNT / 3  # If it fails at more, a pattern has fooled the network.
_PROOF_SHARE = 0.02  # Where it must fail, of the pixels in 3×3 cells.
# The pixels that must keep changing: of the frame, or else of 7×7 cells. Beside the outline of
# someone who moves before a still background, at most half do.
_FRAME_SHARE, _NEARBY_SHARE = 0.25, 0.55
_STILL_EDGES = 0.4  # The part of the sharp pixels around a mark that are still.
_REACH = 3  # Cells around the proof in which still pixels are part of the mark.


def find_marks(canvas: Canvas[Image], past: Past[Image], motion: Image) -> Image:
    """The mask of the marks."""
    levels, tables = canvas.levels, canvas.tables
    if not canvas.can_branch:
        return _marks(canvas, past, motion, fooled=0)
    sharpness = levels.minus(past.contrast, levels.scale(past.unrest, 1 / FLICKER, _SHARP))
    y, x = levels.brightest(sharpness, COUNT)
    limit = _FAILS_BY * tables.sample(past.unrest, y, x) + _FAILS_PLUS
    fails = tables.greater(tables.absolute(network_errors(canvas, past, motion, y, x)), limit)
    spots = tables.total(fails * tables.greater(tables.sample(sharpness, y, x), 0), -1)
    worth_it = tables.greater(spots, _LEAST_SPOTS)
    fooled = tables.greater(spots, _MOST_SPOTS)
    blank = levels.blank(sharpness)
    return canvas.when(worth_it, lambda: _marks(canvas, past, motion, fooled), blank)


def _marks(canvas: Canvas[Image], past: Past[Image], motion: Image, fooled: Image | float) -> Image:
    """The full check. If the network is `fooled` all over the frame, nothing need be changing."""
    levels, tables = canvas.levels, canvas.tables
    still = stillness(canvas, past)
    blank = levels.blank(still)
    sharp = levels.above(past.contrast, _SHARP)
    edges = levels.lower(still, sharp)
    enough = levels.scale(_density(canvas, sharp), _STILL_EDGES, NOISE)
    suspects = levels.exceeds(_density(canvas, edges), enough)
    suspects = levels.lower(
        suspects, levels.scale(_changing(canvas, past, still), 1, WHITE * fooled)
    )

    def proven() -> Image:
        near = cells.enlarge(canvas, levels.grow(suspects, _REACH), still)
        moved = canvas.paste_warped(levels.blank(still), past.greys[1], motion * past.ages[1], near)
        miss = levels.distance(past.greys[0], moved)
        fails = levels.exceeds(miss, levels.scale(past.unrest, _FAILS_BY, _FAILS_PLUS))
        proof = levels.lower(levels.lower(edges, near), fails)
        convicted = levels.above(_density(canvas, proof), _PROOF_SHARE * WHITE)
        zone = levels.grow(levels.lower(suspects, convicted), _REACH)
        # A slight change that the motion explains is no flicker.
        calm = levels.minus(still, levels.exceeds(past.change, levels.scale(miss, 2, NOISE)))
        # Specks of the picture are still by chance, so thin parts count only beside the proof.
        solid = levels.grow(levels.erode(calm, 2), 2)
        marks = levels.higher(solid, levels.lower(calm, levels.grow(proof, 2)))
        return levels.lower(marks, cells.enlarge(canvas, zone, still))

    return canvas.when(tables.greater(levels.share(suspects), 0), proven, blank)


def _density(canvas: Canvas[Image], mask: Image) -> Image:
    """The mean of a mask over the 3×3 cells around each cell."""
    return canvas.levels.average(cells.shrink(canvas, mask), 1)


def _changing(canvas: Canvas[Image], past: Past[Image], still: Image) -> Image:
    """The mask of the cells amid a picture that keeps changing."""
    levels = canvas.levels
    lasting = levels.minus(lasting_change(canvas, past), still)
    everywhere = canvas.tables.greater(levels.share(lasting), _FRAME_SHARE)
    nearby = levels.average(cells.shrink(canvas, lasting), 3)
    return levels.above(levels.scale(nearby, 1, WHITE * everywhere), _NEARBY_SHARE * WHITE)
