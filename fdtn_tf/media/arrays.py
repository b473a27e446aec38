"""Sequences of fields in `.npy` and `.npz` files, in their own type and units."""

import contextlib
import dataclasses
import functools
import os
import struct
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import numpy as np

from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.media import axes as axis_names
from fdtn_tf.media.frames import check_size
from fdtn_tf.media.images import in_order

SUFFIXES = (".npy", ".npz")
# What people call the splits, in the names of files, folders and arrays.
SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_OPEN_ARRAYS = 64  # Each holds a file descriptor, or its whole content if it was compressed.
_ZIP_HEADER = struct.Struct("<26xHH")  # Before a member: the lengths of its name and its extras.


@dataclasses.dataclass(frozen=True)
class _Stored:
    """An array in a file, as it was when the file was listed."""

    file: Path
    key: str  # Its name in a `.npz` file.
    changed: int  # The file's time of change, so that a new file is not served from the cache.
    shape: tuple[int, ...]
    dtype: np.dtype

    def __str__(self) -> str:
        return f"{self.file}:{self.key}" if self.key else str(self.file)


@dataclasses.dataclass(frozen=True)
class FieldSequence:
    """Frames in the order of time. They are read when they are asked for, by any thread.

    Attributes:
        name: Its file or folder, with `:key` in a `.npz` file and `[n]` among several sequences.
        axes: Those of the stored arrays, such as `"NTHW"`.
        shape: `(T, H, W, C)`.
        pieces: One entry, or one per frame if each has its own file. An entry has the arrays that
            lie side by side as channels.
        number: Its place along the axis N.
    """

    name: str
    axes: str
    shape: tuple[int, ...]
    pieces: Sequence[Sequence[_Stored]]
    number: int = 0

    def read(self, start: int, stop: int, window: tuple[slice, ...] = ()) -> np.ndarray:
        """A copy `[stop - start, H, W, C]`, or only its `window` of rows and columns."""
        if "T" in self.axes:
            return self._cut(self.pieces[0], slice(start, stop), window)
        frames = [self._cut(piece, slice(None), window) for piece in self.pieces[start:stop]]
        return np.concatenate(frames)

    def _cut(self, piece: Sequence[_Stored], times: slice, window: tuple[slice, ...]) -> np.ndarray:
        views = (axis_names.to_standard(_open(stored), self.axes) for stored in piece)
        cut = (times, *window)
        return np.concatenate([view[self.number][cut] for view in views], axis=3)


def find_sequences(root: Path, axes: str = "", key: str = "") -> list[FieldSequence]:
    """The sequences of a file, or of all files below a folder, in the natural order of their names.

    Args:
        root: A `.npy` or `.npz` file, or a folder. Files that hold a single frame each make one
            sequence per folder.
        axes: The order of the axes. The default is what the shape and the first values show.
        key: Which array of a `.npz` file to take. Several, with commas, become channels.

    Raises:
        FdtnError: If there is no array, one cannot be read, or `axes` or `key` is needed or wrong.
    """
    files = _list_files(root)
    if key and not any(file.suffix.lower() == ".npz" for file in files):
        raise mismatch("key", ".npz files, whose arrays have names", f"{root}, which has none")
    sequences: list[FieldSequence] = []
    frames_by_folder: dict[Path, list[Sequence[_Stored]]] = {}
    axes_by_rank: dict[int, str] = {}
    for piece in (piece for file in files for piece in _pieces(file, key)):
        first = piece[0]
        if (rank := len(first.shape)) not in axes_by_rank:
            axes_by_rank[rank] = axis_names.of(_open(first), axes, first)
        if "T" in axes_by_rank[rank]:
            sequences += _sequences(str(first), axes_by_rank[rank], [piece])
        else:
            frames_by_folder.setdefault(first.file.parent, []).append(piece)
    for folder, pieces in frames_by_folder.items():
        own_axes = axes_by_rank[len(pieces[0][0].shape)]
        if len(pieces) > 1:  # One alone is a mask or a grid that lies beside the data.
            sequences += _sequences(str(folder), own_axes, pieces)
    if not sequences:
        raise mismatch(str(root), "frames over time, such as [T, H, W]", "a single frame or none")
    return sequences


def _list_files(root: Path) -> list[Path]:
    """Hidden files are passed over, and several links to one file or folder count once."""
    found, folders = {root.resolve(): root}, set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        is_new = (real := Path(folder).resolve()) not in folders
        folders.add(real)
        subfolders[:] = sorted(name for name in subfolders if is_new and name[0] != ".")
        for file in (Path(folder, name) for name in sorted(names) if name[0] != "."):
            found.setdefault(file.resolve(), file)
    files = [file for file in found.values() if file.suffix.lower() in SUFFIXES and file.is_file()]
    if not files:
        fault = "has none" if root.is_dir() else "is neither" if root.exists() else "is missing"
        expected = "a .npy or .npz file, or a folder of them"
        raise mismatch("Arrays", expected, f"{root}, which {fault}")
    return [Path(name) for name in in_order([str(file) for file in files])]


def _pieces(file: Path, key: str) -> list[Sequence[_Stored]]:
    """The data in a file. Times, coordinates and masks beside it have fewer axes, and are not."""
    arrays = _list_arrays(file)
    if key and "" not in arrays:
        names = [name.strip() for name in key.split(",")]
        if unknown := [name for name in names if name not in arrays]:
            raise mismatch(f"key of {file}", "one of " + ", ".join(arrays), repr(unknown[0]))
        return [[_numeric(arrays[name]) for name in names]]
    rank = max((len(stored.shape) for stored in arrays.values()), default=0)
    chosen = [stored for stored in arrays.values() if len(stored.shape) == rank >= 2]
    if len(chosen) > 1 and not all(_is_a_part(stored.key) for stored in chosen):
        first, second, *_ = names = [stored.key for stored in chosen]
        raise FdtnError(
            f"{file} has several arrays that could be the data: {', '.join(names)}. Choose one with"
            f" --key={first}, or take several as channels with --key={first},{second}."
        )
    return [[_numeric(stored)] for stored in chosen]


def _is_a_part(key: str) -> bool:
    """Whether an array is named for a split, or has the number that `np.savez` gives."""
    return key.lower() in SPLIT_WORDS or key.removeprefix("arr_").isdecimal()


def _numeric(stored: _Stored) -> _Stored:
    if stored.dtype.kind not in "biuf":
        raise mismatch(str(stored), "real numbers", stored.dtype)
    return stored


def _sequences(name: str, axes: str, pieces: Sequence[Sequence[_Stored]]) -> list[FieldSequence]:
    first = pieces[0][0]
    for stored in (stored for piece in pieces for stored in piece):
        if stored.shape != first.shape:
            raise mismatch(f"Shape of {stored}", f"{first.shape}, as in {first}", stored.shape)
    sizes = dict(zip(axes, first.shape, strict=True))
    count, length, height, width, channels = (sizes.get(axis, 1) for axis in axis_names.STANDARD)
    try:
        check_size(height, width)
    except FdtnError as error:
        raise FdtnError(f"{name}, read as {axes}: {error}") from error
    shape = length * len(pieces), height, width, channels * len(pieces[0])
    return [
        FieldSequence(f"{name}[{number}]" if "N" in axes else name, axes, shape, pieces, number)
        for number in range(count)
    ]


def _list_arrays(file: Path) -> dict[str, _Stored]:
    """The arrays of a file by their keys, from their headers alone."""
    changed, arrays = file.stat().st_mtime_ns, {}
    with _damage_named(file):
        if file.suffix.lower() == ".npy":
            array = np.lib.format.open_memmap(file, "r")
            return {"": _Stored(file, "", changed, array.shape, array.dtype)}
        with zipfile.ZipFile(file) as archive:
            for member in filter(lambda name: name.endswith(".npy"), archive.namelist()):
                with archive.open(member) as stream:
                    shape, _, dtype = _read_header(stream)
                key = member.removesuffix(".npy")
                arrays[key] = _Stored(file, key, changed, shape, dtype)
    return arrays


@functools.lru_cache(_OPEN_ARRAYS)
def _open(stored: _Stored) -> np.ndarray:
    """A memory map, unless the array is compressed."""
    with _damage_named(stored.file):
        if not stored.key:
            return np.lib.format.open_memmap(stored.file, "r")
        with zipfile.ZipFile(stored.file) as archive:
            member = archive.getinfo(f"{stored.key}.npy")
            if member.compress_type != zipfile.ZIP_STORED:
                with archive.open(member) as packed:
                    return np.lib.format.read_array(packed)
        # `np.load` maps no member of an archive, though a plain one lies there as in a file.
        with stored.file.open("rb") as stream:
            stream.seek(member.header_offset)
            skipped = sum(_ZIP_HEADER.unpack(stream.read(_ZIP_HEADER.size)))
            stream.seek(stream.tell() + skipped)
            shape, is_fortran, dtype = _read_header(stream)
            return np.memmap(stream, dtype, "r", stream.tell(), shape, "F" if is_fortran else "C")


def _read_header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    """The shape, whether the order is Fortran's, and the type."""
    if np.lib.format.read_magic(stream) == (1, 0):
        return np.lib.format.read_array_header_1_0(stream)
    return np.lib.format.read_array_header_2_0(stream)


@contextlib.contextmanager
def _damage_named(file: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise FdtnError(f"{file} is empty, cut off, or not an array of numbers: {error}") from error
