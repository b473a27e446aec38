"""Footage: a video or GIF, a folder of images, or a `.npy` file, read as upright frames."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.media.footage import Footage
from fdtn_tf.media.frames import check_frames
from fdtn_tf.media.images import Animation, Pages, in_order, read_image
from fdtn_tf.media.video import Video

IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
VIDEO_SUFFIXES = {
    *(".264", ".265", ".3gp", ".avi", ".flv", ".gif", ".h264", ".hevc", ".m2ts", ".m4v", ".mkv"),
    *(".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".webm", ".wmv", ".y4m"),
}


def open_footage(path: Path) -> Footage:
    """Opens a video, an animated or multi-page image, a folder of images or a `.npy` file.

    Raises:
        FdtnError: If `path` is missing, or holds no frames.
    """
    if path.is_dir():
        return _Folder(path)
    if not path.exists():
        raise mismatch("Input", "a video, a folder of images or a .npy file", f"missing {path}")
    readers = {".npy": _Array, ".tif": Pages, ".tiff": Pages, ".webp": Animation}
    return readers.get(path.suffix.lower(), Video)(path)


def find_footage(root: Path) -> list[str]:
    """The videos, `.npy` files and folders of two or more images, relative to `root`.

    `root` itself, as a file or a folder of images, is "". Links to one folder count once.
    """
    found, seen = [], set()

    def is_new(path: str) -> bool:
        status = os.stat(path)  # noqa: PTH116 (strings are several times faster)
        key = status.st_dev, status.st_ino
        known = key in seen
        seen.add(key)
        return not known

    for folder, subfolders, names in os.walk(root, followlinks=True):
        visible = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX")))
        if not is_new(folder):
            subfolders.clear()
            continue
        subfolders[:] = visible
        inside = folder[len(str(root)) + 1 :].replace(os.sep, "/")
        videos = sorted(_with_suffix(names, VIDEO_SUFFIXES | {".npy"}))
        found += [f"{inside}/{name}".lstrip("/") for name in videos]
        if len(_with_suffix(names, IMAGE_SUFFIXES)) > 1:
            found.append(inside)
    return [""] if root.is_file() else found


def list_images(folder: Path) -> list[Path]:
    """The images of a folder, in the order of the numbers in their names."""
    images = _with_suffix((file.name for file in folder.iterdir()), IMAGE_SUFFIXES)
    if not images:
        raise mismatch(str(folder), f"images ({', '.join(sorted(IMAGE_SUFFIXES))})", "none")
    return [folder / name for name in in_order(images)]


def _with_suffix(names: Iterable[str], suffixes: set[str]) -> list[str]:
    return [
        name for name in names if name[0] != "." and name[name.rfind(".") :].lower() in suffixes
    ]


class _Folder(Footage):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.files = list_images(path)
        self.length = len(self.files)

    def _read(self, start: int, stop: float) -> Iterator[np.ndarray]:
        return map(read_image, self.files[start : int(min(stop, len(self.files)))])


class _Array(Footage):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        try:
            self.array = np.lib.format.open_memmap(path, "r")
        except ValueError as error:
            raise FdtnError(f"{path} is empty, cut off, or not an array: {error}") from error
        check_frames(self.array[-1:] if self.array.ndim == 4 else self.array, "THWC")
        self.length = len(self.array)

    def _read(self, start: int, stop: float) -> Iterator[np.ndarray]:
        for frame in self.array[start : int(min(stop, len(self.array)))]:
            check_frames(frame, "HWC")
            yield np.array(frame)
