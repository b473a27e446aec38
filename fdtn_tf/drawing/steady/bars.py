"""Finds the black bars above, below or beside a picture."""

from fdtn_tf.drawing.canvas import Canvas, Image
from fdtn_tf.drawing.steady.history import Past, lasting_change

_DARK = 24  # Video's black is 16, and compression adds to it.
_STILL = 8  # Levels by which a bar may change.
_PICTURE_SHARE = 0.25  # In a line of the picture, more than this part stays lit or keeps changing.
_BLURRED_LINES = 2  # Between a bar and the picture. More of them, and it is just a dark scene.


def find_bars(canvas: Canvas[Image], past: Past[Image]) -> Image:
    """The mask of the bars."""
    levels, tables = canvas.levels, canvas.tables
    newest, oldest = past.greys[0], past.greys[-1]

    def bars() -> Image:
        ever_lit = levels.above(levels.higher(newest, oldest), _DARK)
        always_lit = levels.above(levels.lower(newest, oldest), _DARK)
        in_use = levels.higher(always_lit, lasting_change(canvas, past))
        rows = _dark_ends(canvas, ever_lit, in_use, along=-2, axis=-3)
        columns = _dark_ends(canvas, ever_lit, in_use, along=-3, axis=-2)
        return levels.minus(levels.lines(rows, columns), levels.above(past.unrest, _STILL))

    if not canvas.can_branch:
        return bars()
    # Any bar has the top left or the bottom right corner.
    corners = tables.size(newest) * tables.constant([[[0]], [[1]]], newest)
    lit = tables.greater(tables.sample(newest, corners[..., :1], corners[..., 1:]), _DARK)
    return canvas.when(tables.greater(tables.total(1 - lit, -3), 0), bars, levels.blank(newest))


def _dark_ends(
    canvas: Canvas[Image], ever_lit: Image, in_use: Image, along: int, axis: int
) -> Image:
    """Flags the dark lines at either end of `axis`, if the picture starts abruptly after them."""
    levels, tables = canvas.levels, canvas.tables
    picture = tables.greater(levels.line_shares(in_use, along), _PICTURE_SHARE)
    lit = tables.greater(levels.line_shares(ever_lit, along), 0)
    so_far, in_all = tables.running_total(picture, axis), tables.total(picture, axis)
    ends = []
    for passed in (so_far, in_all - so_far + picture):
        outside = 1 - tables.greater(passed, 0)
        gradual = tables.greater(tables.total(outside * lit, axis), _BLURRED_LINES)
        ends.append(outside * (1 - gradual))
    return tables.higher(*ends) * (1 - lit) * tables.greater(in_all, 0)
