"""Finds one velocity at which a part of the picture has been moving.

Phase correlation at full size suggests some shifts. The best is refined and judged on patches,
so that footage with no steady motion is turned down early.
"""

from typing import Generic, NamedTuple

import numpy as np

from fdtn_tf.drawing.canvas import Canvas, Image
from fdtn_tf.drawing.steady.history import Past
from fdtn_tf.drawing.steady.patches import Patches, errors, fit, miss, network_errors, pick

_SIDE = 128  # Of the phase correlation, which gives shifts modulo this many pixels.
_PEAKS = 6
_WRAPS = _SIDE * np.array([[[y, x]] for y in (0, -1, 1) for x in (0, -1, 1)][1:], np.float32)
_WRAP_WEIGHT = 0.5  # Such fast motion is rare, so it has to fit twice as well.
# Of the equal peaks that a pattern gives, the nearest is to win. No shift at all is of no use.
_LENGTHS = np.hypot(*np.indices((_SIDE, _SIDE, 1))[:2] - _SIDE // 2)
_PRIOR = ((_LENGTHS > 0) * (1 - _LENGTHS / (2 * _SIDE))).astype(np.float32)
_SNAP = 0.03  # A shift this close to whole pixels is taken to be whole.
_INSTANT = 1e-3  # Stands in for the age of 0 that frames have before they are seen.

# A patch is won by a velocity that misses by less than each of these. Real footage, where one
# velocity is hardly ever better than the network's flow, then wins almost none.
_OF_CHANGE = 0.2  # Of the patch's change.
_OF_TEXTURE = 0.4  # Of its texture, which is as if it were off by this part of a pixel.
_OF_RIVAL = 0.5  # Of the network's miss.
_LEAST_CHANGE = 48  # Levels in all that a patch must change by, to rise above noise.
# The wins that a velocity needs: a fixed number, and more for each of these.
_LEAST_WINS, _PER_PATCH, _PER_LOSS, _PER_RESIDUAL = 1.5, 0.015, 0.5, 20
# Some part of a zoom roughly fits any velocity, so the rougher the fit, the more patches must fit.
_SHARE_PER_RESIDUAL, _MOST_SHARE = 4, 0.35
_INEXACT_SHARE = 0.6  # If fewer of the wins miss at all, they only overlap something else.
# A shift in whole pixels is worth refining if a few patches fit well, or all fit a little.
_GOOD_FIT, _MEAN_FIT = 0.25, 0.07


class Candidate(NamedTuple, Generic[Image]):
    """The result of one search."""

    velocity: Image  # In pixels per frame time.
    found: Image  # The flag that it is steady, and clearly better than the network's motion.
    residual: Image  # The part of the change that it leaves where it wins: 0 for clean footage.


def find_velocity(
    canvas: Canvas[Image], past: Past[Image], old: Image, new: Image, motion: Image
) -> Candidate[Image]:
    """The velocity that best explains the masks `old` and `new` of the last two frames."""
    tables = canvas.tables
    patches = pick(canvas, past, new)
    whole, fits = _best(canvas, past, patches, *_suggest(canvas, past, old, new))

    def judged() -> Candidate[Image]:
        shifts = tables.join([whole, _refine(canvas, past, patches, whole)], -3)
        velocity = _best(canvas, past, patches, shifts, 1)[0] / _age(canvas, past, 1)
        return _judge(canvas, past, patches, velocity, motion)

    some_well = tables.greater(tables.total(tables.greater(fits, _GOOD_FIT), -1), _LEAST_WINS)
    promising = tables.higher(some_well, tables.greater(tables.total(fits - _MEAN_FIT, -1), 0))
    return canvas.when(promising, judged, Candidate(whole, promising, promising))


def _suggest(
    canvas: Canvas[Image], past: Past[Image], old: Image, new: Image
) -> tuple[Image, Image]:
    """Shifts `[n, 1, 2]` in whole pixels, and their weights."""
    levels, tables = canvas.levels, canvas.tables
    # A moving edge changes the pixels on one side of it, but has detail on both.
    before = tables.folded_detail(past.greys[1], levels.grow(old, 1), _SIDE)
    after = tables.folded_detail(past.greys[0], levels.grow(new, 1), _SIDE)
    peaks = tables.peaks(tables.phase_correlation(before, after) * _PRIOR, _PEAKS)
    shifts, heights = peaks[..., :2] - _SIDE // 2, peaks[..., 2:]
    wrapped = shifts[..., :1, :, :] + _WRAPS
    weights = [heights] + [_WRAP_WEIGHT * heights[..., :1, :, :]] * len(_WRAPS)
    return tables.join([shifts, wrapped], -3), tables.join(weights, -3)


def _best(
    canvas: Canvas[Image],
    past: Past[Image],
    patches: Patches[Image],
    shifts: Image,
    weights: Image | float,
) -> tuple[Image, Image]:
    """The one of `shifts` `[n, 1, 2]` that best fits the newest pair, and each patch's fit."""
    tables = canvas.tables
    fits = fit(
        canvas, patches, miss(canvas, patches, errors(canvas, patches, past.greys[1], shifts))
    )
    row = tables.best_row(weights * tables.total(fits, -1))
    return tables.look_up(shifts, row), tables.look_up(fits, row)


def _refine(
    canvas: Canvas[Image], past: Past[Image], patches: Patches[Image], shift: Image
) -> Image:
    """The shift to a fraction of a pixel, by least squares over the patches that fit."""
    tables = canvas.tables
    down, across = patches.slopes[..., :1, :, :], patches.slopes[..., 1:, :, :]
    products = tables.total(tables.join([down * down, down * across, across * across], -3), -2)
    # The last step is measured over both pairs of frames, which halves its error.
    for frame in (1, 1, 2):
        span = _age(canvas, past, frame) / _age(canvas, past, 1)
        error = errors(canvas, patches, past.greys[frame], shift * span)
        weight = fit(canvas, patches, miss(canvas, patches, error))
        moments = tables.total(weight * products, -1)
        target = tables.total(patches.slopes * (weight * error), -2, -1)
        shift = shift + _solve(canvas, moments, target) / span
    rest = shift - tables.round(shift)
    return tables.round(shift) + rest * tables.greater(tables.absolute(rest), _SNAP)


def _solve(canvas: Canvas[Image], moments: Image, target: Image) -> Image:
    """The shift `s` with `[[a, b], [b, c]] s = target`, where `moments` has the rows a, b, c."""
    a, b, c = (moments[..., row : row + 1, :, :] for row in range(3))
    y, x = (target[..., row : row + 1, :, :] for row in range(2))
    damping = 0.01 * (a + c) + 1  # Keeps the step small along stripes, where any shift fits.
    a, c = a + damping, c + damping
    return canvas.tables.join([c * y - b * x, a * x - b * y], -1) / (a * c - b * b)


def _judge(
    canvas: Canvas[Image],
    past: Past[Image],
    patches: Patches[Image],
    velocity: Image,
    motion: Image,
) -> Candidate[Image]:
    """Counts the patches that `velocity` wins from `motion`, in both of the last pairs."""
    tables = canvas.tables
    older = (errors(canvas, patches, past.greys[at], velocity * past.ages[at]) for at in (1, 2))
    own = tables.higher(*(miss(canvas, patches, error) for error in older))
    rival = miss(canvas, patches, network_errors(canvas, past, motion, patches.y, patches.x))
    allowed = tables.lower(_OF_CHANGE * patches.change, _OF_TEXTURE * patches.texture)
    clear = tables.greater(patches.change, _LEAST_CHANGE)
    fitting = clear * tables.greater(allowed, own)
    wins = fitting * tables.greater(_OF_RIVAL * rival, own)
    # Patches that do not fit at all are no losses: they belong to something else.
    losses = clear * tables.greater(2 * allowed, own) * tables.greater(_OF_RIVAL * own, rival)
    inexact = tables.greater(tables.total(wins * (tables.greater(own, 0) - _INEXACT_SHARE), -1), 0)
    residual = (
        inexact * tables.total(wins * own, -1) / (tables.total(wins * patches.change, -1) + 1)
    )
    lead = tables.total(wins - _PER_PATCH * clear - _PER_LOSS * losses, -1)
    share = tables.lower(_SHARE_PER_RESIDUAL * residual, _MOST_SHARE)
    found = tables.greater(lead, _LEAST_WINS + _PER_RESIDUAL * residual)
    found = found * tables.greater(tables.total(fitting - share * clear, -1), 0)
    # One pair of frames cannot show that the motion is steady, so it has to fit exactly.
    one_pair = 1 - tables.greater(past.ages[2], past.ages[1])
    return Candidate(velocity, found * (1 - one_pair * inexact), residual)


def _age(canvas: Canvas[Image], past: Past[Image], frame: int) -> Image:
    """The age of a frame, made safe to divide by."""
    return canvas.tables.higher(past.ages[frame], _INSTANT)
