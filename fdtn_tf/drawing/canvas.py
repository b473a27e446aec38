"""The image operations that drawing is written in.

TensorFlow does them inside exported graphs, and OpenCV many times faster for the CPU runtime.
"""

from collections.abc import Callable
from typing import Any, Protocol, Self, TypeVar

import numpy as np

CELL = 4  # Pixels of the network's input per cell of its maps. Flows are in those pixels.


class Values(Protocol):
    """What NumPy's arrays and TensorFlow's tensors both do without a canvas."""

    def __getitem__(self, index: Any, /) -> Self: ...
    def __neg__(self) -> Self: ...
    def __add__(self, other: Any, /) -> Self: ...
    def __radd__(self, other: Any, /) -> Self: ...
    def __sub__(self, other: Any, /) -> Self: ...
    def __rsub__(self, other: Any, /) -> Self: ...
    def __mul__(self, other: Any, /) -> Self: ...
    def __rmul__(self, other: Any, /) -> Self: ...
    def __truediv__(self, other: Any, /) -> Self: ...


Image = TypeVar("Image", bound=Values)
Result = TypeVar("Result")

# Height and width. In a graph for frames of any size, each is a scalar tensor that acts as an int.
Size = tuple[int, int]


class Canvas(Protocol[Image]):
    """Operations on images with channels last. Sampling is bilinear, and repeats the edges."""

    def size(self, image: Image) -> Size:
        """The height and width."""

    def smaller(self, a: int, b: int) -> int:
        """`min` for the sides of images."""

    def choose(
        self, condition: bool, yes: Callable[[], Result], no: Callable[[], Result]
    ) -> Result:
        """`yes() if condition else no()`, for a condition on the sides of images."""

    def floats(self, image: Image) -> Image:
        """The same values as float32."""

    def grey(self, image: Image) -> Image:
        """The luma of a float image."""

    def resize(self, image: Image, size: Size) -> Image:
        """The image at another size, with pixel centres at half steps."""

    def blur(self, image: Image, taps: int) -> Image:
        """A binomial filter."""

    def warp(self, image: Image, flow: Image) -> Image:
        """Moves `image` by a `flow` of any size, in units of 1 / `CELL` of its own cells."""

    def warp_sharp(self, image: Image, flow: Image) -> Image:
        """`warp` with cubic sampling. Floats can overshoot their range; integers saturate."""

    def double(self, grey: Image, taps: np.ndarray) -> Image:
        """`grey` at every half pixel. An even number of `taps` makes the pixels between."""

    def warp_with_luma(self, image: Image, luma: Image, flow: Image) -> Image:
        """`warp`, with the brightness sampled from `luma`, which `double` made."""

    def positive_part(self, values: Image) -> Image:
        """The values, with 0 for the negative ones."""

    def blend(self, a: Image, b: Image, weight: Image) -> Image:
        """`a + weight * (b - a)`, for a `weight` of any size. It may overwrite `a`."""

    def add_product(self, a: Image, b: Image, weight: Image) -> Image:
        """`a + weight * b`, for a `weight` of any size. It may overwrite `a`."""
