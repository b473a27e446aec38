"""What the network sees of a frame of any size: a small grey copy."""

from typing import Generic, NamedTuple

from fdtn_tf.drawing.canvas import Canvas, Image, Size

WORKING_SIDE = 256  # The longest that the short side of the working size gets.


class Frame(NamedTuple, Generic[Image]):
    full: Image
    working: Image


def shrink(canvas: Canvas[Image], image: Image) -> Frame[Image]:
    height, width = canvas.size(image)
    short = canvas.smaller(height, width)
    side = canvas.smaller(short, WORKING_SIDE)
    size = (height * side + short // 2) // short, (width * side + short // 2) // short

    def averaged() -> Image:
        twice = canvas.resize(image, (2 * size[0], 2 * size[1]))
        return canvas.resize(canvas.floats(twice), size)

    return Frame(image, canvas.choose(short > side, averaged, lambda: canvas.floats(image)))


def network_input(canvas: Canvas[Image], frame: Frame[Image], size: Size | None = None) -> Image:
    """Grey, at `size` or about half the working size, with sides that are multiples of 16."""
    height, width = size or (
        -16 * canvas.smaller(-((side + 15) // 32), -1) for side in canvas.size(frame.working)
    )
    twice = canvas.resize(canvas.grey(frame.working), (2 * height, 2 * width))
    return canvas.resize(twice, (height, width))
