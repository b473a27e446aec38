"""Grey images and masks in OpenCV: uint8 arrays `[H, W]`."""

import functools

import cv2
import numpy as np

from fdtn_tf.drawing import pool
from fdtn_tf.drawing.canvas import WHITE, Size
from fdtn_tf.media.frames import white


class ArrayLevels:
    """See `fdtn_tf.drawing.canvas.Levels`."""

    def of(self, frame: np.ndarray) -> np.ndarray:
        if frame.ndim == 3:
            grey = pool.empty(frame.shape[:2], frame.dtype)
            frame = cv2.cvtColor(frame, cv2.COLOR_RGBA2GRAY, grey)
        if frame.dtype == np.uint8:
            return frame
        gain = WHITE / white(frame.dtype)
        return cv2.addWeighted(frame, gain, frame, 0, 0, _like(frame), cv2.CV_8U)

    def table(self, image: np.ndarray) -> np.ndarray:
        return pool.copy(image[..., None], np.float32)

    def blank(self, like: np.ndarray) -> np.ndarray:
        result = _like(like)
        result.fill(0)
        return result

    def lower(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.minimum(a, b, out=_like(a))

    def higher(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.maximum(a, b, out=_like(a))

    def minus(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return cv2.subtract(a, b, _like(a))

    def distance(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return cv2.absdiff(a, b, _like(a))

    def scale(
        self, image: np.ndarray, gain: np.ndarray | float, offset: np.ndarray | float = 0
    ) -> np.ndarray:
        return cv2.convertScaleAbs(image, _like(image), _number(gain), _number(offset) + 0.01)

    def exceeds(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return _mask(np.greater(a, b, out=_like(a).view(bool)))

    def above(self, image: np.ndarray, level: float) -> np.ndarray:
        if image.dtype != np.uint8:
            return _mask(image > level)
        return cv2.threshold(image, level, WHITE, cv2.THRESH_BINARY, _like(image))[1]

    def equals(self, image: np.ndarray, level: np.ndarray | float) -> np.ndarray:
        return _mask(np.equal(image, int(_number(level)), out=_like(image).view(bool)))

    def grow(self, image: np.ndarray, radius: int) -> np.ndarray:
        return cv2.dilate(image, _square(radius), _like(image))

    def erode(self, image: np.ndarray, radius: int) -> np.ndarray:
        return cv2.erode(image, _square(radius), _like(image))

    def average(self, image: np.ndarray, radius: int) -> np.ndarray:
        size = _square(radius).shape[:2]
        return cv2.blur(image, size, _like(image), borderType=cv2.BORDER_REPLICATE)

    def resize(self, image: np.ndarray, size: Size) -> np.ndarray:
        return cv2.resize(image, size[::-1], pool.empty(size, np.uint8))

    def shift(self, image: np.ndarray, by: np.ndarray) -> np.ndarray:
        dy, dx = by.ravel().tolist()
        height, width = image.shape
        if dy.is_integer() and dx.is_integer():
            return moved_part(image, (-int(dy), -int(dx)), (height, width))
        matrix = np.array([[1, 0, dx], [0, 1, dy]])
        result, border = _like(image), cv2.BORDER_REPLICATE
        return cv2.warpAffine(image, matrix, (width, height), result, cv2.INTER_LINEAR, border)

    def slide(self, image: np.ndarray, by: np.ndarray) -> np.ndarray:
        dy, dx = map(round, by.ravel().tolist())
        height, width = image.shape
        if abs(dy) >= height or abs(dx) >= width:
            return self.blank(image)
        top, bottom, left, right = max(dy, 0), max(-dy, 0), max(dx, 0), max(-dx, 0)
        part = image[bottom : height - top, right : width - left]
        return cv2.copyMakeBorder(part, top, bottom, left, right, cv2.BORDER_CONSTANT, _like(image))

    def share(self, mask: np.ndarray) -> np.ndarray:
        return np.full((1, 1, 1), cv2.countNonZero(mask) / mask.size, np.float32)

    def line_shares(self, mask: np.ndarray, axis: int) -> np.ndarray:
        sums = cv2.reduce(mask, axis + 3, cv2.REDUCE_SUM, dtype=cv2.CV_32S)
        return sums[..., None].astype(np.float32) / (WHITE * mask.shape[axis + 3])

    def lines(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        result = pool.empty((rows.size, columns.size), np.uint8)
        result[:] = _mask(columns.ravel() > 0)
        result[rows.ravel() > 0] = WHITE
        return result

    def brightest(self, image: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        length = max(image.size // count, 1)
        pixels = image.ravel() if image.size >= count else np.pad(image.ravel(), (0, count))
        runs = pixels[: count * length].reshape(1, 1, count, length)
        y, x = np.divmod(runs.argmax(axis=3) + length * np.arange(count), image.shape[1])
        return y.astype(np.float32), x.astype(np.float32)


def moved_part(image: np.ndarray, corner: tuple[int, int], size: Size) -> np.ndarray:
    """A copy of the part that has its top left at `corner`. Beyond the image, the edges repeat."""
    inside, margins = [], []
    for start, length, side in zip(corner, size, image.shape, strict=False):
        # A part that lies wholly outside is the same as one that has only the edge.
        start = min(max(start, 1 - length), side - 1)
        inside.append(slice(max(start, 0), start + length))
        margins += [max(-start, 0), max(start + length - side, 0)]
    top, bottom, left, right = margins
    part = image[tuple(inside)]
    result = pool.empty(image.shape, image.dtype) if size == image.shape[:2] else None
    return cv2.copyMakeBorder(part, top, bottom, left, right, cv2.BORDER_REPLICATE, result)


def _like(image: np.ndarray) -> np.ndarray:
    return pool.empty(image.shape, np.uint8)


def _mask(flags: np.ndarray) -> np.ndarray:
    """Turns booleans into a mask, in place: as a byte, -1 is `WHITE`."""
    ones = flags.view(np.uint8)
    return np.negative(ones, out=ones)


def _number(value: np.ndarray | float) -> float:
    return value.item() if isinstance(value, np.ndarray) else value


@functools.cache
def _square(radius: int) -> np.ndarray:
    return np.ones((2 * radius + 1, 2 * radius + 1), np.uint8)
