"""Numbers and small arrays in NumPy and OpenCV: float32 `[rows, columns, channels]`."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from fdtn_tf.drawing import pool

_EDGES = cv2.BORDER_REPLICATE


class ArrayTables:
    """See `fdtn_tf.drawing.canvas.Tables`."""

    def constant(self, values: ArrayLike, like: np.ndarray) -> np.ndarray:
        return np.array(values, np.float32, ndmin=3)

    def size(self, image: np.ndarray) -> np.ndarray:
        return self.constant(image.shape[:2], image)

    def join(self, parts: Sequence[np.ndarray], axis: int) -> np.ndarray:
        return np.concatenate(parts, axis)

    def total(self, table: np.ndarray, *axes: int) -> np.ndarray:
        return np.add.reduce(table, axes, keepdims=True)

    def running_total(self, table: np.ndarray, axis: int) -> np.ndarray:
        return table.cumsum(axis)

    def greater(self, a: np.ndarray, b: np.ndarray | float) -> np.ndarray:
        return (a > b).astype(np.float32)

    def lower(self, a: np.ndarray, b: np.ndarray | float) -> np.ndarray:
        return np.minimum(a, b)

    def higher(self, a: np.ndarray, b: np.ndarray | float) -> np.ndarray:
        return np.maximum(a, b)

    def absolute(self, table: np.ndarray) -> np.ndarray:
        return np.abs(table)

    def round(self, table: np.ndarray) -> np.ndarray:
        return np.rint(table)

    def best_row(self, scores: np.ndarray) -> np.ndarray:
        return scores.argmax(axis=0, keepdims=True).astype(np.float32)

    def look_up(self, table: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return table[:, 0].take(rows[..., 0].astype(np.intp), axis=0)

    def sample(self, image: np.ndarray, y: np.ndarray, x: np.ndarray) -> np.ndarray:
        x_map, y_map = x.reshape(-1, x.shape[2]), y.reshape(-1, y.shape[2])
        found = cv2.remap(image, x_map, y_map, cv2.INTER_LINEAR, None, _EDGES)
        return found.reshape(y.shape).astype(np.float32)

    def folded_detail(self, grey: np.ndarray, mask: np.ndarray, side: int) -> np.ndarray:
        mean = cv2.blur(grey, (3, 3), pool.empty(grey.shape, np.uint8), borderType=_EDGES)
        detail = pool.empty(grey.shape, np.int8)
        cv2.subtract(grey, mean, detail, dtype=cv2.CV_8S)
        detail &= mask.view(np.int8)
        height, width = grey.shape
        band = np.zeros((side, width), np.int16)  # Holds the sum of 256 bytes.
        for top in range(0, height, side):
            band[: height - top] += detail[top : top + side]
        square = np.zeros((side, side), np.float32)
        for left in range(0, width, side):
            square[:, : width - left] += band[:, left : left + side]
        return square[..., None]

    def phase_correlation(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        old, new = (cv2.dft(square, flags=cv2.DFT_COMPLEX_OUTPUT) for square in (before, after))
        cross = cv2.mulSpectrums(new, old, 0, conjB=True).view(np.complex64)
        cross *= 1 / (np.abs(cross) + 1)
        surface = cv2.idft(cross.view(np.float32), flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)
        return np.fft.fftshift(surface)[..., None]

    def peaks(self, square: np.ndarray, count: int) -> np.ndarray:
        surface = square[..., 0]
        heights = (surface * (surface >= cv2.dilate(surface, np.ones((3, 3))))).ravel()
        peaks = []
        for _ in range(count):
            place = int(heights.argmax())
            peaks.append([[*divmod(place, len(surface)), heights[place]]])
            heights[place] = -np.inf
        return np.array(peaks, np.float32)
