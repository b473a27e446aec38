"""Image files as a viewer shows them: single ones, TIFF stacks, and WebP animations."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np

from fdtn_tf.errors import FdtnError
from fdtn_tf.media.footage import Footage, Playback
from fdtn_tf.media.frames import check_frames, white
from fdtn_tf.media.orientation import Orientation

_COUNTER = re.compile(r"(\d+)")
# As `str` writes a float. A dash is a minus only where it cannot be a separator.
_DECIMAL = re.compile(r"((?:(?<![^_=])-(?!0\d))?\d+(?:\.\d+)?(?:e-\d\d\b)?)")
_TRAILING_ZERO = re.compile(r"\d\.\d+0(?!\d)")
_TIFF_MARKS = b"II", b"MM"


def in_order(names: Sequence[str]) -> list[str]:
    """File names by their numbers: `frame2` before `frame10`, and `0.85` before `0.9`.

    If a name such as `take1.10` is among them, the dot separates two counters.
    """
    number = _COUNTER if any(map(_TRAILING_ZERO.search, names)) else _DECIMAL

    def key(name: str) -> list[str | float]:
        parts = number.split(name.rpartition(".")[0].casefold())
        return [_value(part) if place % 2 else part for place, part in enumerate(parts)]

    return sorted(sorted(names), key=key)


def read_image(file: Path) -> np.ndarray:
    """`[H, W, C]`, turned as its EXIF data says, in its own bit depth, and shown on black."""
    data = _content(file)
    image, kinds, metadata = cv2.imdecodeWithMetadata(data, flags=cv2.IMREAD_UNCHANGED)
    if image is None:
        raise _unreadable(file)
    exif = dict(zip(np.ravel(kinds), metadata, strict=True)).get(cv2.IMAGE_METADATA_EXIF, b"")
    is_tiff = data[:2].tobytes() in _TIFF_MARKS
    return Orientation.of_exif(bytes(exif)).upright(_shown(image, is_tiff))


class Pages(Footage):
    """The pages of a TIFF file."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.length = cv2.imcount(str(path), cv2.IMREAD_UNCHANGED)
        if not self.length:
            raise _unreadable(path)

    def _read(self, start: int, stop: float) -> Iterator[np.ndarray]:
        for page in range(start, int(min(stop, self.length))):
            is_read, images = cv2.imreadmulti(str(self.path), page, 1, flags=cv2.IMREAD_UNCHANGED)
            if not is_read:
                raise _unreadable(self.path)
            yield _shown(images[0], is_tiff=True)


class Animation(Footage):
    """The frames of a WebP file. They build on each other, so all are decoded at once."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        is_read, animation = cv2.imdecodeanimation(_content(path))
        if not is_read:
            raise _unreadable(path)
        self.images = animation.frames
        self.length = len(self.images)
        if milliseconds := int(np.median(animation.durations)):
            self.playback = Playback(Fraction(1000, milliseconds))

    def _read(self, start: int, stop: float) -> Iterator[np.ndarray]:
        return map(_shown, self.images[start : int(min(stop, self.length))])


def _value(number: str) -> float:
    # Times in nanoseconds have more digits than a float.
    return int(number) if number.isdigit() else float(number)


def _content(file: Path) -> np.ndarray:
    data = np.fromfile(file, np.uint8)
    if not data.size:
        raise _unreadable(file)
    return data


def _unreadable(file: Path) -> FdtnError:
    return FdtnError(f"{file} is empty, cut off, or not an image.")


def _shown(image: np.ndarray, is_tiff: bool = False) -> np.ndarray:
    """Grey or RGB from what OpenCV decodes, which is grey, BGR or BGRA."""
    planes = list(cv2.split(image))
    if len(planes) == 4:
        alpha = planes.pop()
        if not (is_tiff and image.dtype == np.uint8):  # libtiff has put those on black.
            scale = 1 / white(image.dtype)
            planes = [cv2.multiply(plane, alpha, scale=scale) for plane in planes]
    image = np.atleast_3d(cv2.merge(planes[::-1]))
    check_frames(image, "HWC")
    return image
