"""How the local FDTN sees and draws frames of any size, written once for two image libraries.

The network sees a small grey copy of each frame, and answers with flows and blend weights on
a coarse grid. The frame is drawn at a bounded working size, and a larger one then gets its fine
detail from a single warp at full size. TensorFlow does this inside exported graphs; OpenCV does
it many times faster for the CPU runtime.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

WORKING_SIDE = 256  # The longest that the short side of the working size gets.
CELL = 4  # Pixels of the network's input per cell of its maps. Flows are in those pixels.
BLENDS = ("second", "unmoved", "soft", "blurred", "smeared")

Image = Any
Size = tuple[Any, ...]


class Canvas(Protocol):
    """Operations on images with channels last. Sampling is bilinear, and repeats the edges."""

    def size(self, image: Image) -> Size: ...

    def smaller(self, a: Any, b: Any) -> Any: ...

    def choose(
        self, condition: Any, yes: Callable[[], Image], no: Callable[[], Image]
    ) -> Image: ...

    def floats(self, image: Image) -> Image: ...

    def grey(self, image: Image) -> Image: ...

    def resize(self, image: Image, size: Size) -> Image: ...

    def blur(self, image: Image, taps: int) -> Image:
        """A binomial filter."""

    def warp(self, image: Image, flow: Image) -> Image:
        """Moves `image` by a `flow` of any size, in units of 1 / `CELL` of its own cells."""

    def blend(self, a: Image, b: Image, weight: Image) -> Image:
        """`a + weight * (b - a)`, for a `weight` of any size. It may overwrite `a`."""

    def add_product(self, a: Image, b: Image, weight: Image) -> Image:
        """`a + weight * b`, for a `weight` of any size. It may overwrite `a`."""


class Frame(NamedTuple):
    full: Image
    working: Image


def shrink(canvas: Canvas, image: Image) -> Frame:
    height, width = canvas.size(image)
    short = canvas.smaller(height, width)
    side = canvas.smaller(short, WORKING_SIDE)
    size = (height * side + short // 2) // short, (width * side + short // 2) // short

    def averaged() -> Image:
        twice = canvas.resize(image, (2 * size[0], 2 * size[1]))
        return canvas.resize(canvas.floats(twice), size)

    return Frame(image, canvas.choose(short > side, averaged, lambda: canvas.floats(image)))


def network_input(canvas: Canvas, frame: Frame, size: Size | None = None) -> Image:
    """Grey, at `size` or about half the working size, with sides that are multiples of 16."""
    height, width = size or (
        -16 * canvas.smaller(-((side + 15) // 32), -1) for side in canvas.size(frame.working)
    )
    twice = canvas.resize(canvas.grey(frame.working), (2 * height, 2 * width))
    return canvas.resize(twice, (height, width))


def render(canvas: Canvas, maps: Mapping[str, Image], last: Frame) -> Image:
    """The frame that `maps` describe.

    `flows` has a first and a second guess, `blends` has the weights of `BLENDS`, and `detail` has
    the flow and the weight of the fine detail.
    """
    first, second = maps["flows"][..., :2], maps["flows"][..., 2:]
    weight = {name: maps["blends"][..., at : at + 1] for at, name in enumerate(BLENDS)}
    image = canvas.warp(last.working, first)
    image = canvas.blend(image, canvas.warp(last.working, second), weight["second"])
    image = canvas.blend(image, last.working, weight["unmoved"])

    size = canvas.size(image)
    half = (size[0] + 1) // 2, (size[1] + 1) // 2
    blurred = canvas.blur(canvas.resize(image, half), 3)
    smeared = canvas.blur(canvas.resize(blurred, ((half[0] + 1) // 2, (half[1] + 1) // 2)), 5)
    blurred = canvas.blend(blurred, canvas.resize(smeared, half), weight["smeared"])
    image = canvas.blend(image, canvas.blur(image, 3), weight["soft"])
    image = canvas.blend(image, canvas.resize(blurred, size), weight["blurred"])

    def with_detail() -> Image:
        flow, amount = maps["detail"][..., :2], maps["detail"][..., 2:]
        rest = canvas.add_product(image, canvas.warp(last.working, flow), -amount)
        rest = canvas.resize(rest, canvas.size(last.full))
        return canvas.add_product(rest, canvas.warp(last.full, flow), amount)

    return canvas.choose(canvas.size(last.full)[0] > size[0], with_detail, lambda: image)
