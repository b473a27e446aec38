"""`Canvas.double` and `Canvas.warp_with_luma` in OpenCV."""

import cv2
import numpy as np

from fdtn_tf.drawing import pool

_EDGE = cv2.BORDER_REPLICATE
_MIDDLE = 128  # Lets an 8-bit image hold differences of either sign.


def double(grey: np.ndarray, taps: np.ndarray) -> np.ndarray:
    """`[2 H - 1, 2 W - 1]`: `grey`, with a new pixel between each two. uint8 stays uint8."""
    height, width = grey.shape
    grey = grey if grey.dtype in (np.uint8, np.float32) else pool.copy(grey, np.float32)
    before = len(taps) // 2 - 1
    across = pool.empty(grey.shape, grey.dtype)
    cv2.filter2D(grey, -1, taps[None], across, (before, 0), borderType=_EDGE)
    doubled = pool.empty((height, 2, 2 * width), grey.dtype)
    even_rows, odd_rows = doubled[:, 0], doubled[:, 1]
    cv2.merge([grey, across], even_rows.reshape(height, width, 2))
    cv2.filter2D(even_rows, -1, taps[:, None], odd_rows, (0, before), borderType=_EDGE)
    return doubled.reshape(2 * height, 2 * width)[:-1, :-1]


def warp_with_luma(image: np.ndarray, luma: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """`image` read at `offset` `[H, W, 2]`, as (x, y), with its brightness from `luma`."""
    size = image.shape[:2]
    where = cv2.scaleAdd(offset, 2, pool.places(*size, spacing=2), pool.empty(offset.shape))
    fine = cv2.remap(luma, where, None, cv2.INTER_LINEAR, pool.empty(size, luma.dtype), _EDGE)  # type: ignore[call-overload]
    if image.ndim == 2:
        return fine
    image = image if image.dtype == luma.dtype else pool.copy(image, luma.dtype)
    mode, colour = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP, pool.empty(image.shape, image.dtype)
    cv2.remap(image, offset, None, mode, colour, _EDGE)  # type: ignore[call-overload]
    soft = cv2.cvtColor(colour, cv2.COLOR_RGBA2GRAY, pool.empty(size, image.dtype))
    middle = _MIDDLE if image.dtype == np.uint8 else 0
    lacking = cv2.addWeighted(fine, 1, soft, -1, middle, fine)
    lacking = cv2.cvtColor(lacking, cv2.COLOR_GRAY2RGBA, pool.empty(image.shape, image.dtype))
    return cv2.addWeighted(colour, 1, lacking, 1, -middle, colour)
