"""Masks at an eighth of their size, where looking far around is cheap."""

from fdtn_tf.drawing.canvas import WHITE, Canvas, Image, Size

_HALVINGS = 3
_FAR_WEIGHT = 0.25  # Of the mean vote over a neighbourhood that is four times as wide.


def shrink(canvas: Canvas[Image], mask: Image) -> Image:
    """The mean of each cell of about 8×8 pixels."""
    for _ in range(_HALVINGS):
        mask = canvas.levels.resize(mask, _half(canvas.size(mask)))
    return mask


def crowded(canvas: Canvas[Image], mask: Image, share: float) -> Image:
    """The mask of the cells in which `mask` has more than `share` of the pixels."""
    return canvas.levels.above(shrink(canvas, mask), share * WHITE)


def enlarge(canvas: Canvas[Image], mask: Image, like: Image) -> Image:
    """A mask of cells at the size of `like`."""
    return canvas.levels.above(canvas.levels.resize(mask, canvas.size(like)), WHITE // 2)


def vote(canvas: Canvas[Image], first: Image, *others: tuple[float, Image]) -> Image:
    """The mask of the cells where the pixels of `first` outvote the weighted `others`.

    A cell with few votes of its own follows the nearest cells that have more.
    """
    votes = canvas.floats(shrink(canvas, first))
    for weight, mask in others:
        votes = votes - weight * canvas.floats(shrink(canvas, mask))
    return canvas.levels.above(_spread(canvas, votes, scales=3), 0)


def _spread(canvas: Canvas[Image], votes: Image, scales: int) -> Image:
    if not scales:
        return votes
    far = votes
    for _ in range(2):
        far = canvas.blur(canvas.resize(far, _half(canvas.size(far))), 3)
    far = _spread(canvas, far, scales - 1)
    return votes + _FAR_WEIGHT * canvas.resize(far, canvas.size(votes))


def _half(size: Size) -> Size:
    return (size[0] + 1) // 2, (size[1] + 1) // 2
