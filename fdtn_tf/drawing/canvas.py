"""The image operations that drawing is written in.

TensorFlow does them inside exported graphs, and OpenCV many times faster for the CPU runtime.
"""

from collections.abc import Callable
from typing import Any, Protocol

CELL = 4  # Pixels of the network's input per cell of its maps. Flows are in those pixels.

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
