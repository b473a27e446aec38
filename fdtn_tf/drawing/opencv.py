"""The renderer's image operations in OpenCV, on single images."""

from collections.abc import Callable

import cv2
import numpy as np

from fdtn_tf.drawing import opencv_luma, pool
from fdtn_tf.drawing.canvas import CELL, Result, Size

_SCALE = np.float32(1024)  # Makes the 1e-5 that `blendLinear` adds to its weights vanish.


class ArrayCanvas:
    """See `Canvas`. Grey images are `[H, W]`, as OpenCV returns them.

    Colour images have a fourth channel, unused, with which OpenCV warps twice as fast.
    """

    def smaller(self, a: int, b: int) -> int:
        return min(a, b)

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
        return self._remap(image, flow, cv2.INTER_LINEAR)

    def warp_sharp(self, image: np.ndarray, flow: np.ndarray) -> np.ndarray:
        return self._remap(image, flow, cv2.INTER_CUBIC)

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

    def _remap(self, image: np.ndarray, flow: np.ndarray, sampling: int) -> np.ndarray:
        mode = sampling | cv2.WARP_RELATIVE_MAP
        where, result = self._offset(flow, self.size(image)), pool.empty(image.shape, image.dtype)
        return cv2.remap(image, where, None, mode, result, cv2.BORDER_REPLICATE)  # type: ignore[call-overload]

    def blend(self, a: np.ndarray, b: np.ndarray, weight: np.ndarray) -> np.ndarray:
        weight = self.resize(weight[..., 0] * _SCALE, self.size(a))
        rest = np.subtract(_SCALE, weight, out=pool.empty(weight.shape))
        return cv2.blendLinear(a, b, rest, weight, a)

    def add_product(self, a: np.ndarray, b: np.ndarray, weight: np.ndarray) -> np.ndarray:
        weight = weight[..., 0] if a.ndim == 2 else weight.repeat(a.shape[2], axis=2)
        return cv2.accumulateProduct(self.floats(b), self.resize(weight, self.size(a)), a)
