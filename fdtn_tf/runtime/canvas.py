"""The renderer's image operations in OpenCV, on single images."""

from collections.abc import Callable

import cv2
import numpy as np

from fdtn_tf.runtime.rendering import Size

_SCALE = np.float32(1024)  # Makes the 1e-5 that `blendLinear` adds to its weights vanish.


class ArrayCanvas:
    """See `rendering.Canvas`. Grey images are `[H, W]`, as OpenCV returns them."""

    smaller = staticmethod(min)

    def size(self, image: np.ndarray) -> Size:
        return image.shape[0], image.shape[1]

    def choose(
        self, condition: bool, yes: Callable[[], np.ndarray], no: Callable[[], np.ndarray]
    ) -> np.ndarray:
        return yes() if condition else no()

    def floats(self, image: np.ndarray) -> np.ndarray:
        return image.astype(np.float32, copy=False)

    def grey(self, image: np.ndarray) -> np.ndarray:
        return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)

    def resize(self, image: np.ndarray, size: Size) -> np.ndarray:
        return image if image.shape[:2] == size else cv2.resize(image, size[::-1])

    def blur(self, image: np.ndarray, taps: int) -> np.ndarray:
        return cv2.GaussianBlur(image, (taps, taps), 0, borderType=cv2.BORDER_REPLICATE)

    def warp(self, image: np.ndarray, flow: np.ndarray) -> np.ndarray:
        size = self.size(image)
        # OpenCV wants the offset to the source, as (x, y).
        offset = cv2.merge([flow[..., i] * (-size[i] / (2 * flow.shape[i])) for i in (1, 0)])
        mode = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
        where = self.resize(offset, size)
        return cv2.remap(image, where, None, mode, borderMode=cv2.BORDER_REPLICATE)

    def blend(self, a: np.ndarray, b: np.ndarray, weight: np.ndarray) -> np.ndarray:
        weight = self.resize(weight[..., 0] * _SCALE, self.size(a))
        return cv2.blendLinear(a, b, _SCALE - weight, weight)

    def add_product(self, a: np.ndarray, b: np.ndarray, weight: np.ndarray) -> np.ndarray:
        weight = self.resize(weight[..., 0], self.size(a))
        if a.ndim == 3:
            weight = cv2.cvtColor(weight, cv2.COLOR_GRAY2RGB)
        return cv2.accumulateProduct(self.floats(b), weight, a)
