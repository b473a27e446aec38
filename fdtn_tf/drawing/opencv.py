"""The renderer's image operations in OpenCV, on single images."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from fdtn_tf.drawing import opencv_luma, pool
from fdtn_tf.drawing.canvas import CELL, Result, Size
from fdtn_tf.drawing.opencv_levels import ArrayLevels, moved_part
from fdtn_tf.drawing.opencv_tables import ArrayTables

_SCALE = np.float32(1024)  # Makes the 1e-5 that `blendLinear` adds to its weights vanish.
_BAND = 64  # Rows that are pasted at a time, so that the empty parts of a mask cost nothing.


class ArrayCanvas:
    """See `Canvas`. Grey images are `[H, W]`, as OpenCV returns them.

    Colour images have a fourth channel, unused, with which OpenCV warps twice as fast.
    """

    levels = ArrayLevels()
    tables = ArrayTables()
    can_branch = True

    def when(self, flag: np.ndarray, yes: Callable[[], Result], otherwise: Result) -> Result:
        return yes() if flag.item() else otherwise

    def repeat(
        self, step: Callable[[np.ndarray, Result], tuple[Result, np.ndarray]], state: Result
    ) -> Result:
        number = again = np.ones((1, 1, 1), np.float32)
        while again.item():
            state, again = step(number, state)
            number = number + 1
        return state

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        return function(self, *arguments)

    def smaller(self, a: int, b: int) -> int:
        return min(a, b)

    def larger(self, a: int, b: int) -> int:
        return max(a, b)

    def size(self, image: np.ndarray) -> Size:
        return image.shape[0], image.shape[1]

    def choose(
        self, condition: bool, yes: Callable[[], Result], no: Callable[[], Result]
    ) -> Result:
        return yes() if condition else no()

    def floats(self, image: np.ndarray) -> np.ndarray:
        return image if image.dtype == np.float32 else pool.copy(image, np.float32)

    def grey(self, image: np.ndarray) -> np.ndarray:
        if image.ndim == 2:
            return image
        return cv2.cvtColor(image, cv2.COLOR_RGBA2GRAY, pool.empty(image.shape[:2], image.dtype))

    def resize(self, image: np.ndarray, size: Size) -> np.ndarray:
        if image.shape[:2] == size:
            return image
        return cv2.resize(image, size[::-1], pool.empty((*size, *image.shape[2:]), image.dtype))

    def blur(self, image: np.ndarray, taps: int) -> np.ndarray:
        result = pool.empty(image.shape)
        return cv2.GaussianBlur(image, (taps, taps), 0, result, borderType=cv2.BORDER_REPLICATE)

    def warp(self, image: np.ndarray, flow: np.ndarray) -> np.ndarray:
        mode = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
        where, result = self._offset(flow, self.size(image)), pool.empty(image.shape, image.dtype)
        return cv2.remap(image, where, None, mode, result, cv2.BORDER_REPLICATE)  # type: ignore[call-overload]

    def meet(
        self, before: np.ndarray, after: np.ndarray, flows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        # One map has the N places of each pixel side by side, so that one call does all flows.
        (height, width), cells = self.size(before), self.size(flows)
        to_offset = np.array([[0, width / cells[1]], [height / cells[0], 0]]) / (2 * CELL)
        per_cell = cv2.transform(flows.reshape(cells[0], -1, 2), to_offset).reshape(flows.shape)
        offsets = self.resize(per_cell, (height, width)).reshape(height, -1, 2)
        places = pool.places(height, width, repeats=flows.shape[2] // 2)
        early, late = (
            cv2.remap(image, where, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
            for image, where in ((before, places - offsets), (after, places + offsets))
        )
        return early.reshape(height, width, -1), late.reshape(height, width, -1)

    def inside(self, flow: np.ndarray) -> np.ndarray:
        height, width = self.size(flow)
        y = np.arange(1, height + 1, dtype=np.float32)[:, None] - flow[..., 0] / CELL
        x = np.arange(1, width + 1, dtype=np.float32) - flow[..., 1] / CELL
        depth = np.minimum(np.minimum(y, height + 1 - y), np.minimum(x, width + 1 - x))
        return depth.clip(0, 1)[..., None]

    def double(self, grey: np.ndarray, taps: np.ndarray) -> np.ndarray:
        return opencv_luma.double(grey, taps)

    def warp_with_luma(self, image: np.ndarray, luma: np.ndarray, flow: np.ndarray) -> np.ndarray:
        return opencv_luma.warp_with_luma(image, luma, self._offset(flow, self.size(image)))

    def positive_part(self, values: np.ndarray) -> np.ndarray:
        return np.maximum(values, 0)

    def _offset(self, flow: np.ndarray, size: Size) -> np.ndarray:
        """From each pixel to its source, as (x, y), which is what OpenCV wants."""
        offset = cv2.merge([flow[..., i] * (-size[i] / (CELL * flow.shape[i])) for i in (1, 0)])
        return self.resize(offset, size)

    def paste(self, image: np.ndarray, source: np.ndarray, mask: np.ndarray) -> np.ndarray:
        return cv2.copyTo(source.astype(image.dtype, copy=False), mask, image)

    def paste_shifted(
        self, image: np.ndarray, source: np.ndarray, by: np.ndarray, mask: np.ndarray
    ) -> np.ndarray:
        whole = np.floor(-by.ravel())
        down, across = (_lanczos(fraction) for fraction in -by.ravel() - whole)
        # The filter needs this many pixels on each side of those that it gives.
        margin_y, margin_x = len(down) // 2, len(across) // 2
        for rows, columns in _boxes(mask):
            height, width = mask[rows, columns].shape
            corner = rows.start + int(whole[0]) - margin_y, columns.start + int(whole[1]) - margin_x
            part = moved_part(source, corner, (height + 2 * margin_y, width + 2 * margin_x))
            if margin_y or margin_x:
                anchor = (len(across) - 1) // 2, (len(down) - 1) // 2
                part = cv2.sepFilter2D(part, -1, across, down, anchor=anchor)
            part = part[margin_y : margin_y + height, margin_x : margin_x + width]
            self.paste(image[rows, columns], part, mask[rows, columns])
        return image

    def paste_warped(
        self, image: np.ndarray, source: np.ndarray, flow: np.ndarray, mask: np.ndarray
    ) -> np.ndarray:
        offsets = self._offset(flow, self.size(image))
        mode = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
        for rows, columns in _boxes(mask):
            where = cv2.add(offsets[rows, columns], (columns.start, rows.start))  # type: ignore[call-overload]
            part = cv2.remap(source, where, None, mode, None, cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
            self.paste(image[rows, columns], part, mask[rows, columns])
        return image

    def blend(self, a: np.ndarray, b: np.ndarray, weight: np.ndarray) -> np.ndarray:
        weight = self.resize(weight[..., 0] * _SCALE, self.size(a))
        rest = np.subtract(_SCALE, weight, out=pool.empty(weight.shape))
        return cv2.blendLinear(a, b, rest, weight, a)

    def add_product(self, a: np.ndarray, b: np.ndarray, weight: np.ndarray) -> np.ndarray:
        weight = weight[..., 0] if a.ndim == 2 else weight.repeat(a.shape[2], axis=2)
        return cv2.accumulateProduct(self.floats(b), self.resize(weight, self.size(a)), a)


def _lanczos(fraction: float) -> np.ndarray:
    """The weights of the pixels at -2 to 3 for a sample at `fraction`, or just one for 0."""
    distances = np.arange(-2, 4) - fraction if fraction else np.zeros(1)
    weights = np.sinc(distances) * np.sinc(distances / 3)
    return (weights / weights.sum()).astype(np.float32)


def _boxes(mask: np.ndarray) -> Iterator[tuple[slice, slice]]:
    """The rows and columns of boxes that together cover a mask."""
    for top in range(0, len(mask), _BAND):
        x, y, width, height = cv2.boundingRect(mask[top : top + _BAND])
        if width:
            yield slice(top + y, top + y + height), slice(x, x + width)
