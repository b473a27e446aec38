"""Which pixels of the last three frames a velocity explains."""

from typing import Generic, NamedTuple

from fdtn_tf.drawing.canvas import Canvas, Image
from fdtn_tf.drawing.steady.history import NOISE, Past
from fdtn_tf.drawing.steady.search import Candidate

# A pixel may miss by a part of the contrast around it: at least the first, and at most the second.
_LEAST_SLACK, _MOST_SLACK = 1 / 16, 0.45
_SLACK_PER_RESIDUAL = 5
_SLACK_BETWEEN_PIXELS = 0.4  # Bilinear sampling takes nearly half from a thin line.
_RINGING = 8  # Levels, further from such a line, that other ways of sampling add.
_EXACT_SLACK = 0.01  # Below this, the footage has no noise and moves by whole pixels.


class Trace(NamedTuple, Generic[Image]):
    """A velocity's record. "Older" is the same for the pair of frames before the newest."""

    step: Image  # The shift, in whole pixels.
    older_step: Image
    miss: Image  # How far each pixel is from what the velocity brought to it.
    misses: Image  # The mask of where that is too far.
    older_misses: Image
    hits: Image  # The mask of new evidence: pixels that changed, and fit in both pairs.
    exact: Image  # The flag that most pixels fit with no error at all.
    fine_misses: Image  # `misses`, but with no tolerance if the footage is `exact`.
    older_fine_misses: Image


def follow(
    canvas: Canvas[Image], past: Past[Image], candidate: Candidate[Image], explained: Image
) -> Trace[Image]:
    """Compares each frame with the one before it, moved. Pixels `explained` already are no hits."""
    levels, tables = canvas.levels, canvas.tables
    shift = candidate.velocity * past.ages[1]
    older_shift = candidate.velocity * (past.ages[2] - past.ages[1])
    step, older_step = tables.round(shift), tables.round(older_shift)
    miss = _miss(canvas, past.greys[0], past.greys[1], shift)
    older_miss = _miss(canvas, past.greys[1], past.greys[2], older_shift)

    between = tables.greater(tables.total(tables.absolute(shift - step), -1), 1e-3)
    slack = tables.lower(_SLACK_PER_RESIDUAL * candidate.residual, _MOST_SLACK)
    slack = tables.higher(slack, _SLACK_BETWEEN_PIXELS * between)
    contrast = levels.grow(past.contrast, 1)
    allowed = levels.scale(
        contrast, tables.higher(slack, _LEAST_SLACK), NOISE + 1 + _RINGING * between
    )
    misses = levels.exceeds(miss, allowed)
    older_misses = levels.exceeds(older_miss, levels.higher(allowed, levels.shift(allowed, -step)))

    exact = tables.greater(_EXACT_SLACK - slack, 0)
    coarse = misses, older_misses
    fine = canvas.when(exact, lambda: (levels.above(miss, 0), levels.above(older_miss, 0)), coarse)
    hits = levels.minus(levels.exceeds(past.change, levels.scale(miss, 2, 1)), explained)
    hits = levels.minus(hits, levels.higher(fine[0], levels.slide(older_misses, step)))
    hits = _with_source(canvas, hits, shift)
    return Trace(step, older_step, miss, misses, older_misses, hits, exact, *fine)


def _miss(canvas: Canvas[Image], after: Image, before: Image, shift: Image) -> Image:
    """The error of a shift, or 0 where the source is beyond the edge."""
    levels = canvas.levels
    miss = levels.distance(after, levels.shift(before, shift))
    return _with_source(canvas, miss, shift)


def _with_source(canvas: Canvas[Image], image: Image, shift: Image) -> Image:
    """The image, with 0 in the pixels that `shift` brings from beyond the edge."""
    return canvas.levels.slide(canvas.levels.slide(image, -shift), shift)
