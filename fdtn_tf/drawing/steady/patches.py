"""A few hundred small patches of the newest frame, on which to try a motion at little cost."""

from typing import Generic, NamedTuple

import numpy as np

from fdtn_tf.drawing.canvas import CELL, Canvas, Image
from fdtn_tf.drawing.steady.history import Past

COUNT = 256  # A ball that is a fortieth as high as the frame gets six.
_MARGIN = np.array([0, 1 / 64], np.float32)  # Of the height and the width.
# A patch has 4×4 pixels, two apart.
_PATCH_Y, _PATCH_X = np.mgrid[-2:5:2, -2:5:2].reshape(2, 1, -1, 1).astype(np.float32)
# Each pixel itself, and the ones below it, to its right, above it and to its left.
_CROSS_Y, _CROSS_X = np.array([[0, 1, 0, -1, 0], [0, 0, 1, 0, -1]], np.float32)[..., None, None]
# A patch half fits if it misses by the less of these parts of its change and its texture. So a
# flat patch, which would fit many shifts, fits none.
_OF_CHANGE, _OF_TEXTURE = 0.08, 0.3


class Patches(NamedTuple, Generic[Image]):
    """Tables `[1, 16, COUNT]`, with a row for each pixel of a patch."""

    y: Image
    x: Image
    levels: Image
    changes: Image  # From the frame before, or 0 for a pixel that does not count.
    slopes: Image  # `[2, 16, COUNT]`: levels per pixel, downward and to the right.
    change: Image  # `[1, 1, COUNT]`: the sum of `changes`.
    texture: Image  # `[1, 1, COUNT]`: the sum of the sizes of `slopes`.


def pick(canvas: Canvas[Image], past: Past[Image], mask: Image) -> Patches[Image]:
    """Patches from top to bottom, each on the sharpest edge in `mask` that changed."""
    levels, tables = canvas.levels, canvas.tables
    change = levels.lower(past.change, mask)
    # Along the sides, what changes most has often just come into view.
    margin = tables.round(tables.size(change) * _MARGIN)
    edges = levels.lower(change, past.contrast)
    inner = levels.slide(levels.slide(levels.slide(edges, margin), -2 * margin), margin)
    y, x = levels.brightest(levels.average(inner, 1), COUNT)
    y, x = y + _PATCH_Y, x + _PATCH_X
    changes = tables.sample(change, y, x)
    cross = tables.sample(past.greys[0], y + _CROSS_Y, x + _CROSS_X)
    slopes = (cross[..., 1:3, :, :] - cross[..., 3:, :, :]) * (tables.greater(changes, 0) / 2)
    sums = tables.total(changes, -2), tables.total(tables.absolute(slopes), -3, -2)
    return Patches(y, x, cross[..., :1, :, :], changes, slopes, *sums)


def errors(canvas: Canvas[Image], patches: Patches[Image], grey: Image, shifts: Image) -> Image:
    """`[n, 16, COUNT]`: what each of `shifts` `[n, 1, 2]` brings from `grey`, less what came."""
    y, x = patches.y - shifts[..., :1], patches.x - shifts[..., 1:]
    return canvas.tables.sample(grey, y, x) - patches.levels


def miss(canvas: Canvas[Image], patches: Patches[Image], errors: Image) -> Image:
    """The sum of each patch's `errors`. A still pixel, such as one beside a ball, adds nothing."""
    tables = canvas.tables
    return tables.total(tables.lower(tables.absolute(errors), 2 * patches.changes), -2)


def fit(canvas: Canvas[Image], patches: Patches[Image], miss: Image) -> Image:
    """From 1 for a patch that changed and has no `miss`, down to 0."""
    allowed = canvas.tables.lower(_OF_CHANGE * patches.change, _OF_TEXTURE * patches.texture)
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
