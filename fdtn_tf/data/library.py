"""Clips from any number of files, in memory and time that do not depend on that number."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from fdtn_tf.config import DataConfig
from fdtn_tf.data import augment
from fdtn_tf.data.contract import Example
from fdtn_tf.data.failures import Failures
from fdtn_tf.data.footage import FootageSampler
from fdtn_tf.data.segments import SegmentCache
from fdtn_tf.errors import FdtnError
from fdtn_tf.media.footage import Footage
from fdtn_tf.media.frames import to_unit
from fdtn_tf.media.read import open_footage

_STRIDES = (1, 1, 1, 1, 1, 2, 2, 2, 3)  # Skipping frames in training makes calm footage faster.
_UNEVEN_CHANCE = 0.1  # Of a fractional stride, which repeats or drops frames as a new rate does.
_SEGMENT = 32  # Frames decoded at a time for training, at least, so that a seek pays off.
_POOL = 256  # Segments that training draws from at any one time.
_FIRST_POOL = 8  # The pool starts small, so that the first steps wait for little decoding.
_HELD_OUT_SEGMENTS = 12  # At least. Few sources give several each, from different times.
_SURVEY_CLIPS = 8  # Per source.


class Library(FootageSampler):
    """Draws from each of `sources` equally often.

    Decoding takes longer than a training step, so clips are cut from segments, which are decoded
    once and cached. The segments stand in an endless row of slots that cycles through the sources.
    Training cuts `config.reuse` clips from each, and keeps those apart by drawing from a pool of
    slots that slides along the row. The other splits go round a few segments of every source.

    Args:
        config: The length, size and channels of the clips.
        split: One of `SPLITS`.
        sources: Paths of footage, in a shuffled order.
        part: The split of each source's time to use; "all" for the whole.
    """

    def __init__(self, config: DataConfig, split: str, sources: Sequence[str], part: str) -> None:
        super().__init__(config, split)
        self.sources, self.part = sources, part
        self.cache = SegmentCache(config.short_side, config.channels)
        self._open = functools.lru_cache(2 * _POOL)(lambda name: open_footage(Path(name)))
        self._failures = Failures()

    def clip(self, rng: np.random.Generator, number: int) -> np.ndarray:
        """Frames of one segment, from a random start. Training also skips frames."""
        length = self.config.clip_length
        if self.split != "train":
            segment, stride = self._segment(number), 1
        else:
            segment = self._segment(self._training_slot(rng, number))
            widest = (len(segment) - 1) // (length - 1)
            if augment.may_be_uneven(self.config.context) and rng.random() < _UNEVEN_CHANCE:
                return _cut_unevenly(rng, segment, length, min(rng.uniform(0.5, 1.5), widest))
            stride = min(_STRIDES[rng.integers(len(_STRIDES))], widest)
        start = rng.integers(len(segment) - stride * (length - 1))
        return segment[start::stride][:length]

    def examples(self, limit: int, seed: int, crop: bool) -> Iterator[Example]:
        """The clips of `survey`."""
        rng = np.random.default_rng(seed)
        for name, clip in itertools.islice(self.survey(self.config.clip_length), limit or None):
            yield Example(name, to_unit(augment.crop(rng, clip, self.config) if crop else clip))

    def survey(self, length: int) -> Iterator[tuple[str, np.ndarray]]:
        """Named uint8 clips `[length, H, W, C]`, evenly spread over every source."""
        unusable = 0
        for name in self.sources:
            try:
                for start, clip in self._spread_clips(self._open(name), length):
                    yield f"{name} at frame {start}", clip
            except (FdtnError, OSError) as error:
                unusable += 1
                if unusable == len(self.sources):
                    raise self._none_usable(str(error)) from error
                self._failures.report(name, str(error))

    def _spread_clips(self, footage: Footage, length: int) -> Iterator[tuple[int, np.ndarray]]:
        first, last = self._span(footage, length)
        found = False
        for start in np.unique(np.linspace(first, last - length, _SURVEY_CLIPS, dtype=int)):
            clip = self.cache.shrink(itertools.islice(footage.frames(int(start)), length))
            if len(clip) == length:  # A video's length is an estimate, so it can end sooner.
                found = True
                yield int(start), clip
        if not found:
            raise self._too_short(footage, length)

    def _training_slot(self, rng: np.random.Generator, number: int) -> int:
        oldest = number // self.config.reuse
        if self.config.reuse == 1:  # No segment has several clips to keep apart.
            return oldest
        return oldest + int(rng.integers(min(_POOL, _FIRST_POOL + oldest)))

    def _segment(self, slot: int) -> np.ndarray:
        """The segment in `slot`, or else in the next slot whose source can be read.

        A failure rules out only what failed, so that the result does not depend on which other
        slots were read before.
        """
        skipped = {}
        for candidate in range(slot, slot + len(self.sources)):
            name = self.sources[candidate % len(self.sources)]
            # The start of a source is the last resort, as for a file that is cut off.
            for place in (self._place(candidate), 0.0):
                try:
                    segment = self._read(name, place)
                except (FdtnError, OSError) as error:
                    skipped[name] = cause = str(error)
                else:
                    for source, reason in skipped.items():
                        self._failures.report(source, reason)
                    return segment
        raise self._none_usable(cause)

    def _place(self, slot: int) -> float:
        """Where a slot's segment lies in its source, from 0 at the start to 1 at the end."""
        if self.split == "train":
            return np.random.default_rng(slot).random()
        per_source = math.ceil(_HELD_OUT_SEGMENTS / len(self.sources))
        turn = slot // len(self.sources) % per_source
        return (turn + 0.5) / per_source

    def _read(self, name: str, place: float) -> np.ndarray:
        length = self.config.clip_length
        with self._failures.remembered(name):
            footage = self._open(name)
        first, last = self._span(footage, length)
        # Training needs room for its widest stride.
        least = max(_SEGMENT, max(_STRIDES) * length) if self.split == "train" else 2 * length
        pieces = max(1, (last - first) // least)
        piece = int(place * pieces)
        start = first + (last - first) * piece // pieces
        stop = first + (last - first) * (piece + 1) // pieces
        with self._failures.remembered(f"{name} from frame {start}"):
            segment = self.cache.read(footage, start, stop)
            # The length is an estimate and frame rates vary, so a segment can turn out too short.
            while len(segment) < length:
                if (start, stop) == (first, last):
                    raise self._too_short(footage, length)
                size = stop - start
                start, stop = max(first, start - size), min(last, stop + size)
                segment = self.cache.read(footage, start, stop)
        return segment

    def _span(self, footage: Footage, length: int) -> tuple[int, int]:
        """The first frame of `self.part` and the one after its last. It holds `length` frames."""
        end = footage.length
        held_out = max(length + 1, end // 10)
        validation, test = max(0, end - 2 * held_out), max(0, end - held_out)
        spans = {"train": (0, validation), "validation": (validation, test), "test": (test, end)}
        first, last = spans.get(self.part, (0, end))
        if last - first < length:
            raise self._too_short(footage, length)
        return first, last

    def _too_short(self, footage: Footage, length: int) -> FdtnError:
        needed = f"{length} frames"
        if self.part != "all":
            needed = f"{3 * length + 2} frames to split by time"
        return FdtnError(
            f"{footage.path} is too short: expected {needed}, received {footage.length}."
        )

    def _none_usable(self, cause: str) -> FdtnError:
        return FdtnError(f"None of the {len(self.sources)} clips of this split is usable. {cause}")


def _cut_unevenly(
    rng: np.random.Generator, segment: np.ndarray, length: int, stride: float
) -> np.ndarray:
    """`length` frames at a fractional `stride`: 0.75 gives 0 0 1 2 3 3, and 1.5 gives 0 1 3 4 6."""
    times = (stride * np.arange(length) + rng.random()).astype(int)
    return segment[rng.integers(len(segment) - times[-1]) + times]
