"""Clips from any number of files, in memory and time that do not depend on that number."""

import functools
import itertools
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from fdtn_tf.config import DataConfig
from fdtn_tf.data.segments import SegmentCache
from fdtn_tf.errors import FdtnError
from fdtn_tf.media.footage import Footage
from fdtn_tf.media.read import open_footage

_SEGMENT = 32  # Frames decoded at a time, at least.
_POOL = 256  # Segments that training draws from at any one time.
_STRIDES = (1, 1, 1, 1, 1, 2, 2, 2, 3)  # Skipping frames in training makes calm footage faster.
_WINDOWS = 8  # Per source, in a survey.


class Library:
    """A `Sampler` that draws from each of `sources` equally often.

    Decoding takes longer than a training step, so training draws `config.reuse` clips from each
    decoded segment. A pool of segments slides through the sources to keep those clips apart.

    Args:
        sources: Paths of footage, in a shuffled order.
        part: The split of each source's time to use; "all" for the whole.
        config: The size and channels to decode to.
        training: Whether the clips are for training.
    """

    def __init__(
        self, sources: Sequence[str], part: str, config: DataConfig, training: bool
    ) -> None:
        self.sources, self.part, self.training = sources, part, training
        self.reuse = config.reuse if training else 1
        self.cache = SegmentCache(config.short_side, config.channels)
        self.open = functools.lru_cache(2 * _POOL)(lambda name: open_footage(Path(name)))
        self.refused: dict[str, str] = {}

    def __call__(self, rng: np.random.Generator, count: int, length: int, index: int) -> list:
        drawn = index * count
        slots = np.arange(drawn, drawn + count) // self.reuse
        if self.reuse > 1:  # The pool starts small, so that training starts at once.
            slots += rng.integers(min(_POOL, 32 + drawn // max(16, self.reuse)), size=count)
        return [
            self._clip(own, int(slot), length)
            for own, slot in zip(rng.spawn(count), slots, strict=True)
        ]

    def survey(self, length: int) -> Iterator[tuple[str, np.ndarray]]:
        """Named clips, evenly spread over every source."""
        for name in self.sources:
            try:
                footage = self.open(name)
                first, last = self._span(footage.length, length)
                found = False
                for start in np.unique(
                    np.linspace(first, max(first, last - length), _WINDOWS, dtype=int)
                ):
                    frames = itertools.islice(footage.frames(int(start)), length)
                    if last - first >= length == len(clip := self.cache.shrink(frames)):
                        found = True
                        yield f"{name} at frame {start}", clip
                if not found:
                    raise self._too_short(footage, length)
            except (FdtnError, OSError) as error:
                self._refuse(name, error)

    def _clip(self, rng: np.random.Generator, slot: int, length: int) -> np.ndarray:
        while True:
            if (name := self.sources[slot % len(self.sources)]) not in self.refused:
                try:
                    segment = self._segment(self.open(name), slot, length)
                    break
                except (FdtnError, OSError) as error:
                    self._refuse(name, error)
            slot += 1
        stride = 1.0
        if self.training:  # A fraction repeats or drops frames, as a change of frame rate does.
            stride = rng.choice([*_STRIDES, rng.uniform(0.5, 1.5)])
        stride = min(stride, (len(segment) - 1) // (length - 1))
        times = (stride * np.arange(length) + rng.random()).astype(int)
        return segment[rng.integers(len(segment) - times[-1]) + times]

    def _segment(self, footage: Footage, slot: int, length: int) -> np.ndarray:
        first, last = self._span(footage.length, length)
        pieces = max(1, (last - first) // max(_SEGMENT, 3 * length))
        piece = int(np.random.default_rng(slot).integers(pieces))
        start, stop = (first + (last - first) * end // pieces for end in (piece, piece + 1))
        # The length is an estimate and frame rates vary, so a segment can turn out too short.
        while len(segment := self.cache.read(footage, start, stop)) < length:
            if (start, stop) == (first, last):
                raise self._too_short(footage, length)
            start, stop = max(first, 2 * start - stop), min(last, 2 * stop - start)
        return segment

    def _span(self, frames: int, length: int) -> tuple[int, int]:
        held = max(length + 1, frames // 10)
        edges = [0, max(0, frames - 2 * held), max(0, frames - held), frames]
        spans = {"train": edges[0:2], "validation": edges[1:3], "test": edges[2:4]}
        first, last = spans.get(self.part, [0, frames])
        return first, last

    def _too_short(self, footage: Footage, length: int) -> FdtnError:
        needed = (
            f"{length} frames"
            if self.part == "all"
            else f"{3 * length + 2} frames to split by time"
        )
        return FdtnError(
            f"{footage.path} is too short: expected {needed}, received {footage.length}."
        )

    def _refuse(self, name: str, error: Exception) -> None:
        self.refused[name] = str(error)
        if len(self.refused) == len(self.sources):
            raise FdtnError(
                f"None of the {len(self.sources)} clips of this split is usable. {error}"
            )
        print(f"Left out: {error}", file=sys.stderr)
