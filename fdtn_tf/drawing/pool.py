"""Arrays whose memory is used again once nothing refers to them.

The system allocator hands large blocks back to the kernel, and faulting them in again takes
longer than drawing a frame into them.
"""

import collections
import contextlib
import functools
import math
import weakref

import numpy as np
from numpy.typing import DTypeLike

_SIZES_KEPT, _BLOCKS_KEPT = 32, 48
_GRIDS_KEPT = 8  # Enough for all levels and planes of a frame between two others.
_SMALL = 2**17  # Bytes below which the system allocator keeps its blocks, and is quicker.


def empty(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> np.ndarray:
    """Like `numpy.empty`."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < _SMALL:
        return np.empty(shape, dtype)
    spare, block = _spare(size), None
    with contextlib.suppress(IndexError):
        block = spare.pop()
    block = bytearray(size) if block is None else block
    # Every view of this array keeps it alive, because its own base is not an array.
    array: np.ndarray = np.ndarray(shape, dtype, block)
    weakref.finalize(array, spare.append, block).atexit = False
    return array


def copy(array: np.ndarray, dtype: DTypeLike | None = None) -> np.ndarray:
    """Like `array.astype(dtype)`."""
    result = empty(array.shape, dtype or array.dtype)
    np.copyto(result, array, "unsafe")
    return result


@functools.lru_cache(_GRIDS_KEPT)
def places(height: int, width: int, spacing: int = 1, repeats: int = 1) -> np.ndarray:
    """`[height, repeats * width, 2]`: the (x, y) of points `spacing` apart. Do not write to it.

    Each point comes `repeats` times in a row.
    """
    y, x = np.indices((height, width), np.float32)
    return spacing * np.dstack([x, y]).repeat(repeats, axis=1)


def release() -> None:
    """Gives the spare memory back to the system."""
    _spare.cache_clear()
    places.cache_clear()


@functools.lru_cache(_SIZES_KEPT)
def _spare(size: int) -> collections.deque[bytearray]:
    return collections.deque(maxlen=_BLOCKS_KEPT)
