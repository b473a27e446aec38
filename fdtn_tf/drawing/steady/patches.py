"""A few hundred small patches of the newest frame, on which to try a motion at little cost."""

from typing import Generic, NamedTuple

import numpy as np

from fdtn_tf.drawing.canvas import CELL, Canvas, Image
from fdtn_tf.drawing.steady.history import Past

COUNT = 256  # A ball that is a fortieth as high as the frame gets six.
# A patch has 4×4 pixels, two apart.
_PATCH_Y, _PATCH_X = np.mgrid[-2:5:2, -2:5:2].reshape(2, 1, -1, 1).astype(np.float32)
# Each pixel itself, and the ones below it, to its right, above it and to its left.
_CROSS_Y, _CROSS_X = np.array([[0, 1, 0, -1, 0], [0, 0, 1, 0, -1]], np.float32)[..., None, None]
_HALF_FIT = 0.08  # A patch half fits if this part of its change is left.


class Patches(NamedTuple, Generic[Image]):
    """Tables `[1, 16, COUNT]`, with a row for each pixel of a patch."""

    y: Image
    x: Image
    levels: Image
    changes: Image  # From the frame before, or 0 for a pixel that does not count.
    slopes: Image  # `[2, 16, COUNT]`: levels per pixel, downward and to the right.
    change: Image  # `[1, 1, COUNT]`: the sum of `changes`.


def pick(canvas: Canvas[Image], past: Past[Image], mask: Image) -> Patches[Image]:
    """Patches from top to bottom, each where the pixels of `mask` changed most."""
    levels, tables = canvas.levels, canvas.tables
    change = levels.lower(past.change, mask)
    y, x = levels.brightest(levels.average(change, 1), COUNT)
    y, x = y + _PATCH_Y, x + _PATCH_X
    changes = tables.sample(change, y, x)
    cross = tables.sample(past.greys[0], y + _CROSS_Y, x + _CROSS_X)
    slopes = (cross[..., 1:3, :, :] - cross[..., 3:, :, :]) * (tables.greater(changes, 0) / 2)
    return Patches(y, x, cross[..., :1, :, :], changes, slopes, tables.total(changes, -2))


def errors(canvas: Canvas[Image], patches: Patches[Image], grey: Image, shifts: Image) -> Image:
    """`[n, 16, COUNT]`: what each of `shifts` `[n, 1, 2]` brings from `grey`, less what came."""
    y, x = patches.y - shifts[..., :1], patches.x - shifts[..., 1:]
    return canvas.tables.sample(grey, y, x) - patches.levels


def miss(canvas: Canvas[Image], patches: Patches[Image], errors: Image) -> Image:
    """The sum of each patch's `errors`. A still pixel, such as one beside a ball, adds nothing."""
    tables = canvas.tables
    return tables.total(tables.lower(tables.absolute(errors), 2 * patches.changes), -2)


def fit(patches: Patches[Image], miss: Image) -> Image:
    """From 1 for a patch that changed and has no `miss`, down to 0."""
    allowed = _HALF_FIT * patches.change
    return allowed * allowed / (allowed * allowed + miss * miss + 1)


def network_errors(
    canvas: Canvas[Image], past: Past[Image], motion: Image, y: Image, x: Image
) -> Image:
    """At the places `y` and `x`, what `motion` brings from the frame before, less what came."""
    tables = canvas.tables
    cell = tables.size(past.change) / tables.size(motion)
    cell_y, cell_x = (y + 0.5) / cell[..., :1] - 0.5, (x + 0.5) / cell[..., 1:] - 0.5
    shifts = motion * (cell / CELL * past.ages[1])
    dy, dx = (tables.sample(shifts[..., axis : axis + 1], cell_y, cell_x) for axis in range(2))
    return tables.sample(past.greys[1], y - dy, x - dx) - tables.sample(past.greys[0], y, x)
