"""The image operations that drawing is written in.

TensorFlow does them inside exported graphs, and OpenCV many times faster for the CPU runtime.
"""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

CELL = 4  # Pixels of the network's input per cell of its maps. Flows are in those pixels.
WHITE = 255  # The highest level, which is also "yes" in a mask.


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
    def __rtruediv__(self, other: Any, /) -> Self: ...


Image = TypeVar("Image", bound=Values)
Result = TypeVar("Result")

# Height and width. In a graph for frames of any size, each is a scalar tensor that acts as an int.
Size = tuple[int, int]


class Tables(Protocol[Image]):
    """Operations on small float32 arrays `[rows, columns, channels]`, which broadcast.

    A number is a table `[1, 1, 1]`, and a flag is a number that is 0 or 1. A shift is a table
    `[1, 1, 2]` of `(dy, dx)` in pixels. Axes are -3, -2 and -1, since tensors have a batch too.
    """

    def constant(self, values: ArrayLike, like: Image) -> Image:
        """A table of `values` for each clip of `like`, which is any image."""

    def size(self, image: Image) -> Image:
        """The height and width of any image, as a table `[1, 1, 2]`."""

    def join(self, parts: Sequence[Image], axis: int) -> Image:
        """The parts, one after another."""

    def total(self, table: Image, *axes: int) -> Image:
        """The sum over `axes`, which keep a length of 1."""

    def running_total(self, table: Image, axis: int) -> Image:
        """The sum of each entry and those before it."""

    def greater(self, a: Image, b: Image | float) -> Image:
        """1 where `a > b`, and 0 elsewhere."""

    def lower(self, a: Image, b: Image | float) -> Image:
        """The minimum, entry by entry."""

    def higher(self, a: Image, b: Image | float) -> Image:
        """The maximum, entry by entry."""

    def absolute(self, table: Image) -> Image:
        """The values without their signs."""

    def round(self, table: Image) -> Image:
        """The nearest whole numbers."""

    def best_row(self, scores: Image) -> Image:
        """The number of the first row with the highest of `scores` `[rows, 1, 1]`."""

    def look_up(self, table: Image, rows: Image) -> Image:
        """`[h, w, C]`: the `rows` `[h, w, 1]` of a `table` `[rows, 1, C]`."""

    def sample(self, image: Image, y: Image, x: Image) -> Image:
        """An image of one channel at the places `y` and `x`, two tables of one shape."""

    def folded_detail(self, grey: Image, mask: Image, side: int) -> Image:
        """`[side, side, 1]`: how far the pixels of `mask` differ from the mean of their 3×3.

        The image is cut into squares of `side` pixels, which are added up.
        """

    def phase_correlation(self, before: Image, after: Image) -> Image:
        """How well each circular shift takes one square to another. (0, 0) is in the middle."""

    def peaks(self, square: Image, count: int) -> Image:
        """`[count, 1, 3]`: the row, column and height of the highest local maxima, in order."""


class Levels(Protocol[Image]):
    """Operations on grey images of whole levels from 0 to `WHITE`, which OpenCV holds in bytes.

    Results are rounded and clipped to that range. A mask has only 0 and `WHITE`, so for masks
    `lower` is "and", `higher` is "or", and `minus` is "and not".
    """

    def of(self, frame: Image) -> Image:
        """The luma of a frame."""

    def table(self, image: Image) -> Image:
        """The image as a table `[H, W, 1]`."""

    def blank(self, like: Image) -> Image:
        """Zeros."""

    def lower(self, a: Image, b: Image) -> Image:
        """The minimum of two images."""

    def higher(self, a: Image, b: Image) -> Image:
        """The maximum of two images."""

    def minus(self, a: Image, b: Image) -> Image:
        """`a - b`, or 0 where that is negative."""

    def distance(self, a: Image, b: Image) -> Image:
        """`|a - b|`."""

    def scale(self, image: Image, gain: Image | float, offset: Image | float = 0) -> Image:
        """`gain * image + offset`, for numbers that are not negative."""

    def exceeds(self, a: Image, b: Image) -> Image:
        """The mask of `a > b`."""

    def above(self, image: Image, level: float) -> Image:
        """The mask of `image > level`. The image may also hold floats."""

    def equals(self, image: Image, level: Image | float) -> Image:
        """The mask of `image == level`."""

    def grow(self, image: Image, radius: int) -> Image:
        """The maximum within `radius` pixels along each axis."""

    def erode(self, image: Image, radius: int) -> Image:
        """The minimum within `radius` pixels along each axis."""

    def average(self, image: Image, radius: int) -> Image:
        """The mean within `radius` pixels along each axis."""

    def resize(self, image: Image, size: Size) -> Image:
        """The image at another size."""

    def shift(self, image: Image, by: Image) -> Image:
        """Moves the whole image."""

    def slide(self, image: Image, by: Image) -> Image:
        """Moves the whole image by the nearest whole pixels, with zeros from beyond the edges."""

    def share(self, mask: Image) -> Image:
        """The part of the pixels that a mask has, as a number from 0 to 1."""

    def line_shares(self, mask: Image, axis: int) -> Image:
        """`share` along one axis only: a table `[1, W, 1]` or `[H, 1, 1]`."""

    def lines(self, rows: Image, columns: Image) -> Image:
        """The mask of whole rows and columns, from tables of flags `[H, 1, 1]` and `[1, W, 1]`."""

    def brightest(self, image: Image, count: int) -> tuple[Image, Image]:
        """`y` and `x` `[1, 1, count]` of the first brightest pixel in each of `count` runs.

        The runs have equal lengths, and go through the image row by row.
        """


class Canvas(Protocol[Image]):
    """Operations on images with channels last. Sampling is bilinear, and repeats the edges."""

    @property
    def levels(self) -> Levels[Image]:
        """Operations on grey images and masks."""

    @property
    def tables(self) -> Tables[Image]:
        """Operations on numbers and small arrays."""

    @property
    def can_branch(self) -> bool:
        """False on LiteRT's GPU backend, where `when` saves no work and `repeat` is missing."""

    def when(self, flag: Image, yes: Callable[[], Result], otherwise: Result) -> Result:
        """`yes()` for each clip whose `flag` is 1. Results are images, or tuples of them."""

    def repeat(
        self, step: Callable[[Image, Result], tuple[Result, Image]], state: Result
    ) -> Result:
        """Does `state, again = step(number, state)` for the numbers 1, 2, ... until `again` is 0.

        A batch goes on until all its clips are done, so extra steps must change nothing.
        """

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        """`function(self, *arguments)`. All graphs of an export share one copy of its work."""

    def size(self, image: Image) -> Size:
        """The height and width."""

    def smaller(self, a: int, b: int) -> int:
        """`min` for the sides of images."""

    def larger(self, a: int, b: int) -> int:
        """`max` for the sides of images."""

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

    def meet(self, before: Image, after: Image, flows: Image) -> tuple[Image, Image]:
        """Two grey images, moved half way along and half way against each of N > 1 `flows`.

        The flows `[h, w, 2 N]` are as for `warp`, and both results are `[H, W, N]`.
        """

    def inside(self, flow: Image) -> Image:
        """`[h, w, 1]`: 1 where `warp` reads within the image, fading to 0 a cell beyond it."""

    def double(self, grey: Image, taps: np.ndarray) -> Image:
        """`grey` at every half pixel. An even number of `taps` makes the pixels between."""

    def warp_with_luma(self, image: Image, luma: Image, flow: Image) -> Image:
        """`warp`, with the brightness sampled from `luma`, which `double` made."""

    def positive_part(self, values: Image) -> Image:
        """The values, with 0 for the negative ones."""

    def paste(self, image: Image, source: Image, mask: Image) -> Image:
        """`source` in the `mask`, and `image` elsewhere. It may overwrite `image`."""

    def paste_shifted(self, image: Image, source: Image, by: Image, mask: Image) -> Image:
        """`paste` of `source` moved by one shift, with Lanczos sampling over 6 pixels."""

    def paste_warped(self, image: Image, source: Image, flow: Image, mask: Image) -> Image:
        """`paste` of `warp(source, flow)`, which is quick for a small `mask`."""

    def blend(self, a: Image, b: Image, weight: Image) -> Image:
        """`a + weight * (b - a)`, for a `weight` of any size. It may overwrite `a`."""

    def add_product(self, a: Image, b: Image, weight: Image) -> Image:
        """`a + weight * b`, for a `weight` of any size. It may overwrite `a`."""
