"""`videos`: the user's own folder of video files, frame folders and `.npy` files."""

import functools
import hashlib
import sys
from pathlib import Path

import numpy as np

from fdtn_tf.config import DataConfig
from fdtn_tf.data.contract import Sampler
from fdtn_tf.data.segments import SegmentCache
from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.media.read import find_footage, open_footage

_SEGMENT = 96  # Frames decoded at a time, at least.
_STRIDES = (1, 1, 1, 1, 2, 2, 3)  # Skipping frames in training makes calm footage faster.
_FEWEST_TO_SPLIT = 3


def sampler(config: DataConfig, split: str) -> Sampler:
    """Clips of a split. A tenth of the sources are for validation and a tenth for testing.

    With fewer than three sources, each is split by time instead. With `validation_dir`, that
    folder is the validation and test split, and all of `data_dir` is for training.
    """
    if config.validation_dir:
        folder = config.data_dir if split in ("train", "all") else config.validation_dir
        return Library(_sources(folder), "all", config, split == "train").sample
    sources = _sources(config.data_dir)
    if len(sources) < _FEWEST_TO_SPLIT:
        return Library(sources, split, config, split == "train").sample
    held = max(1, len(sources) // 10)
    chosen = {
        "test": slice(held),
        "validation": slice(held, 2 * held),
        "train": slice(2 * held, None),
    }
    return Library(sources[chosen.get(split, slice(None))], "all", config, split == "train").sample


def _sources(folder: str) -> list[Path]:
    """In an order that depends only on their names below `folder`."""
    root = Path(folder).expanduser()
    if not folder or not (sources := find_footage(root)):
        received = f"{folder}, which " + ("has none" if root.exists() else "is missing")
        raise mismatch(
            "data_dir", "a folder of videos or frame folders", received if folder else "none"
        )
    return sorted(sources, key=lambda path: hashlib.sha256(bytes(path.relative_to(root))).digest())


class Library:
    """Draws clips from `sources`, each equally often, and from the `part` of each one's time."""

    def __init__(self, sources: list[Path], part: str, config: DataConfig, training: bool) -> None:
        self.sources, self.part, self.training = sources, part, training
        self.cache = SegmentCache(config.short_side, config.channels)
        self.open = functools.lru_cache(1024)(open_footage)
        self.refused: dict[Path, str] = {}

    def sample(self, rng: np.random.Generator, count: int, length: int) -> list[np.ndarray]:
        return [self._clip(own, length) for own in rng.spawn(count)]

    def _clip(self, rng: np.random.Generator, length: int) -> np.ndarray:
        while len(self.refused) < len(self.sources):
            path = self.sources[rng.integers(len(self.sources))]
            # A source's own numbers keep the draws the same whether it is known to be bad or not.
            (own,) = rng.spawn(1)
            if path not in self.refused:
                try:
                    return self._cut(own, path, length)
                except (FdtnError, OSError) as error:
                    self.refused[path] = str(error)
                    print(f"Left out: {error}", file=sys.stderr)
        reason = next(iter(self.refused.values()))
        raise FdtnError(f"None of the {len(self.sources)} clips of this split is usable. {reason}")

    def _cut(self, rng: np.random.Generator, path: Path, length: int) -> np.ndarray:
        footage = self.open(path)
        first, last = self._span(footage.length, length)
        pieces = max(1, (last - first) // max(_SEGMENT, 3 * length))
        edges = np.linspace(first, last, pieces + 1).astype(int).tolist()
        # The length is an estimate and frame rates vary, so a segment can turn out too short.
        for piece in rng.permutation(pieces):
            segment = self.cache.read(footage, edges[piece], edges[piece + 1])
            if len(segment) >= length:
                stride = rng.choice(_STRIDES) if self.training else 1
                segment = segment[:: min(stride, (len(segment) - 1) // (length - 1))]
                start = rng.integers(len(segment) - length + 1)
                return segment[start : start + length]
        needed = length if self.part == "all" else f"{3 * length + 2}, to be split by time"
        raise FdtnError(
            f"{path} is too short: expected frames: {needed}; received {footage.length}."
        )

    def _span(self, frames: int, length: int) -> tuple[int, int]:
        held = max(length + 1, frames // 10)
        edges = [0, max(0, frames - 2 * held), max(0, frames - held), frames]
        spans = {"train": edges[0:2], "validation": edges[1:3], "test": edges[2:4]}
        first, last = spans.get(self.part, [0, frames])
        return first, last
