"""Clips from any number of files, in memory and time that do not depend on that number."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from fdtn_tf.config import DataConfig, RunConfig, TrainingConfig
from fdtn_tf.data import augment, marks
from fdtn_tf.data.batches import open_sampler
from fdtn_tf.data.contract import Survey
from fdtn_tf.data.footage import FootageSampler
from fdtn_tf.data.segments import SegmentCache
from fdtn_tf.data.stored import StoredSampler
from fdtn_tf.errors import FdtnError
from fdtn_tf.media import arrays
from fdtn_tf.media.read import open_footage
from fdtn_tf.seen import WHOLE

_STRIDES = (1, 1, 1, 1, 1, 2, 2, 2, 3)  # Skipping frames in training makes calm footage faster.
_UNEVEN_CHANCE = 0.1  # Of a fractional stride, which repeats or drops frames as a new rate does.
_SEGMENT = 32  # Frames decoded at a time for training, at least, so that a seek pays off.
_POOL = 256  # Segments that training draws from at any one time.
_FIRST_POOL = 8  # The pool starts small, so that the first steps wait for little decoding.
_HELD_OUT_SEGMENTS = 12  # At least. Few sources give several each, from different times.
_SURVEY_CLIPS = 8  # Per source.
# Clips are drawn from the pool at random, so with a reuse of n, a share exp(-n) of the segments is
# missed. Below this reuse, it is better to take each segment exactly once.
_LEAST_POOLED_REUSE = 5


class Library(StoredSampler, FootageSampler):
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
        super().__init__(config, split, sources, part)
        self.cache = SegmentCache(config.short_side, config.channels)
        self._open = functools.lru_cache(2 * _POOL)(lambda name: open_footage(Path(name)))

    def clip(self, rng: np.random.Generator, number: int) -> np.ndarray:
        """Frames of one segment, from a random start. Training also skips frames."""
        length = self.config.clip_length
        if self.split != "train":
            segment, stride = self._segment(number), 1
        elif not self.config.augment:
            segment, stride = self._segment(self._training_slot(rng, number)), 1
        else:
            segment = self._segment(self._training_slot(rng, number))
            widest = (len(segment) - 1) // (length - 1)
            if augment.may_be_uneven(self.config.context) and rng.random() < _UNEVEN_CHANCE:
                return _cut_unevenly(rng, segment, length, min(rng.uniform(0.5, 1.5), widest))
            stride = min(_STRIDES[rng.integers(len(_STRIDES))], widest)
        start = rng.integers(len(segment) - stride * (length - 1))
        return segment[start::stride][:length]

    def length(self, name: str) -> int:
        return self._open(name).length

    def marks(self, name: str) -> list[str]:
        path = Path(name)
        if path.is_dir():
            content = marks.of_images(path)
        elif path.suffix.lower() == ".npy":
            content = marks.of_frames(frame.tobytes() for frame in self._open(name).frames())
        else:
            content = marks.of_file(path)
        return [*marks.of_name(path), content]

    def recorded(self, name: str) -> dict[str, int]:
        """A public data set goes by its names alone, so that a start reads none of its files."""
        is_public = self.config.dataset != "videos" and self.part == "all"
        if is_public and (named := marks.of_name(Path(name))):
            return dict.fromkeys(named, WHOLE)
        return super().recorded(name)

    def none_usable(self, cause: str) -> FdtnError:
        if Path(self.sources[0]).suffix.lower() in arrays.SUFFIXES:
            cause += " Arrays that are not pictures need --dataset=arrays."
        return super().none_usable(cause)

    def starts(self, first: int, last: int) -> list[int]:
        return np.unique(np.linspace(first, last, _SURVEY_CLIPS, dtype=int)).tolist()

    def scored_clip(
        self, name: str, start: int, survey: Survey, rng: np.random.Generator
    ) -> np.ndarray | None:
        length = self.config.clip_length
        frames = itertools.islice(self._open(name).frames(start), length)
        clip = self.cache.shrink(frames, survey.own_channels)
        if len(clip) < length:  # A video's length is an estimate, so it can end sooner.
            return None
        if survey.crop:
            clip = augment.crop(rng, clip, self.config)
        return clip / np.float32(255)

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
                        self.failures.report(source, reason)
                    return segment
        raise self.none_usable(cause)

    def _place(self, slot: int) -> float:
        """Where a slot's segment lies in its source, from 0 at the start to 1 at the end."""
        if self.split == "train":
            return np.random.default_rng(slot).random()
        per_source = math.ceil(_HELD_OUT_SEGMENTS / len(self.sources))
        turn = slot // len(self.sources) % per_source
        return (turn + 0.5) / per_source

    def _read(self, name: str, place: float) -> np.ndarray:
        length = self.config.clip_length
        with self.failures.remembered(name):
            footage = self._open(name)
        first, last = self.span(name)
        # Training needs room for its widest stride.
        least = max(_SEGMENT, max(_STRIDES) * length) if self.split == "train" else 2 * length
        pieces = max(1, (last - first) // least)
        piece = int(place * pieces)
        start = first + (last - first) * piece // pieces
        stop = first + (last - first) * (piece + 1) // pieces
        with self.failures.remembered(f"{name} from frame {start}"):
            segment = self.cache.read(footage, start, stop)
            # The length is an estimate and frame rates vary, so a segment can turn out too short.
            while len(segment) < length:
                if (start, stop) == (first, last):
                    raise self.too_short(name)
                size = stop - start
                start, stop = max(first, start - size), min(last, stop + size)
                segment = self.cache.read(footage, start, stop)
        return segment


def covering_reuse(config: RunConfig, given: Collection[str]) -> dict[str, int]:
    """The data set's `reuse`, or a lower one if a run would otherwise not reach all its videos.

    A run of fewer steps than the default is taken for a trial, and gets no lower one for that.
    """
    library = open_sampler(dataclasses.replace(config.data, scenes_share=0), "train")
    assert isinstance(library, Library)
    steps = max(config.training.train_steps, TrainingConfig.train_steps)
    clips = steps * config.data.batch_size * (1 - config.data.scenes_share)
    covering = int(clips / len(library.sources))
    return {"reuse": min(config.data.reuse, covering if covering >= _LEAST_POOLED_REUSE else 1)}


def _cut_unevenly(
    rng: np.random.Generator, segment: np.ndarray, length: int, stride: float
) -> np.ndarray:
    """`length` frames at a fractional `stride`: 0.75 gives 0 0 1 2 3 3, and 1.5 gives 0 1 3 4 6."""
    times = (stride * np.arange(length) + rng.random()).astype(int)
    return segment[rng.integers(len(segment) - times[-1]) + times]
