"""What the network sees of a frame of any size: a small grey copy."""

from typing import Generic, NamedTuple

from fdtn_tf.drawing.canvas import Canvas, Image, Size

WORKING_SIDE = 256  # The longest that the short side of the working size gets.
_MULTIPLE = 16  # The network halves its input three times, and then has windows two pixels apart.


class Frame(NamedTuple, Generic[Image]):
    """A frame at its own size, and as floats at the working size."""

    full: Image
    working: Image


def shrink(canvas: Canvas[Image], image: Image) -> Frame[Image]:
    """`image` with its copy of at most `WORKING_SIDE` pixels on the short side."""
    size = bounded_size(canvas, image)

    def averaged() -> Image:
        twice = canvas.resize(image, (2 * size[0], 2 * size[1]))
        return canvas.resize(canvas.floats(twice), size)

    is_larger = canvas.smaller(*canvas.size(image)) > WORKING_SIDE
    return Frame(image, canvas.choose(is_larger, averaged, lambda: canvas.floats(image)))


def bounded_size(canvas: Canvas[Image], image: Image, longest: int = WORKING_SIDE) -> Size:
    """The size of `image`, scaled down if its short side is longer than `longest`."""
    height, width = canvas.size(image)
    short = canvas.smaller(height, width)
    side = canvas.smaller(short, longest)
    return (height * side + short // 2) // short, (width * side + short // 2) // short


def network_input(
    canvas: Canvas[Image], frame: Frame[Image], fine: bool, size: Size | None = None
) -> Image:
    """The grey image that the network sees: about the working size if `fine`, else half of it.

    A `size` replaces that of the halved image, whose sides are multiples of 16.
    """
    height, width = size or (halved_side(canvas, side) for side in canvas.size(frame.working))
    twice = canvas.resize(canvas.grey(frame.working), (2 * height, 2 * width))
    return twice if fine else canvas.resize(twice, (height, width))


def halved_side(canvas: Canvas[Image], side: int, multiple: int = _MULTIPLE) -> int:
    """Half of `side`, rounded to a whole `multiple`, and at least that."""
    return multiple * canvas.larger((side + multiple - 1) // (2 * multiple), 1)
