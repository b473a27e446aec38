"""Short stretches of footage, decoded on first use and then kept in a cache on disk."""

import contextlib
import functools
import hashlib
import threading
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from fdtn_tf import files
from fdtn_tf.media.footage import Footage
from fdtn_tf.media.frames import to_unit

CACHE_BYTES = 6 * 2**30
_VERSION = 4  # Raise it with any change to what decoding gives, so that no old segment is used.
_LOCKS = 64  # Enough that two workers seldom share one by chance.


class SegmentCache:
    """Decodes footage to `[T, H, W, channels]`, shrunk to `short_side`. It is thread-safe.

    Values run from 0 to 255. They are uint8, or float32 if the footage has more than 8 bits.
    The key covers each file's size and time of change. When the cache is full, the older half goes.
    """

    def __init__(self, short_side: int, channels: int) -> None:
        self.short_side, self.channels = short_side, channels
        self.folder = files.cache_folder() / "segments"
        self._used = self._trim(CACHE_BYTES)
        self._used_lock = threading.Lock()
        self._segment_locks = [threading.Lock() for _ in range(_LOCKS)]

    def read(self, footage: Footage, start: int, stop: int) -> np.ndarray:
        """The frames from `start` up to `stop`, which the caller must not change."""
        key = repr((_VERSION, _fingerprint(footage), start, stop, self.short_side, self.channels))
        file = self.folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.npy"
        # A second thread that wants the same segment waits for it, and does not decode it too.
        with self._segment_locks[hash(key) % _LOCKS]:
            with contextlib.suppress(OSError, ValueError, EOFError):
                return np.asarray(np.load(file, mmap_mode="r"))
            segment = self.shrink(footage.frames(start, stop))
            self._store(file, segment)
        return segment

    def shrink(self, frames: Iterable[np.ndarray], own_channels: bool = False) -> np.ndarray:
        """`frames` `[H, W, C]` as one clip in the cache's form. Nothing is stored or enlarged."""
        small = []
        for frame in frames:
            if frame.dtype != np.uint8:
                frame = 255 * to_unit(frame).clip(0, 1)
            if not own_channels:
                frame = with_channels(frame, self.channels)
            scale = self.short_side / min(frame.shape[:2])
            if scale < 1:
                frame = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            small.append(np.atleast_3d(frame))
        # A folder can mix grey frames with coloured ones.
        return np.array(np.broadcast_arrays(*small)) if small else np.empty(0, np.uint8)

    def _store(self, file: Path, segment: np.ndarray) -> None:
        with self._used_lock:
            self._used += segment.nbytes
            if self._used > CACHE_BYTES:
                self._used = self._trim(CACHE_BYTES // 2)
        with contextlib.suppress(OSError), files.staged(file) as draft:
            np.save(draft, segment)

    def _trim(self, limit: int) -> int:
        """Drops the oldest segments beyond `limit` bytes. Returns the bytes in use."""
        used = 0
        with contextlib.suppress(OSError):  # Another run may be doing the same.
            entries = [(file.stat(), file) for file in self.folder.glob("*.npy")]
            for status, file in sorted(entries, key=lambda entry: -entry[0].st_mtime):
                if used + status.st_size > limit:
                    file.unlink()
                else:
                    used += status.st_size
        return used


def with_channels(frame: np.ndarray, channels: int) -> np.ndarray:
    """A frame `[H, W, 1 or 3]` as grey (1) or RGB (3)."""
    if frame.shape[2] == channels:
        return frame
    code = cv2.COLOR_RGB2GRAY if channels == 1 else cv2.COLOR_GRAY2RGB
    return np.atleast_3d(cv2.cvtColor(frame, code))


@functools.lru_cache(512)
def _fingerprint(footage: Footage) -> str:
    path = footage.path.resolve()
    parts = sorted(path.iterdir()) if path.is_dir() else [path]
    states = []
    for part in parts:
        status = part.stat()
        states.append((str(part), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return hashlib.sha256(repr(states).encode()).hexdigest()
