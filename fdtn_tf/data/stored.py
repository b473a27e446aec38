"""What data sets that are read from files share: sources, their parts in time, and scoring."""

import abc
import collections
import contextlib
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from fdtn_tf.config import DataConfig
from fdtn_tf.data.contract import Example, Sampler, Survey
from fdtn_tf.data.failures import Failures
from fdtn_tf.errors import FdtnError
from fdtn_tf.seen import WHOLE

_NAMED_SOURCES = 3  # A split of up to this many sources is described by their names.


class StoredSampler(Sampler):
    """Clips from named sources, each of which is one sequence of frames.

    Args:
        config: The length, size and channels of the clips.
        split: One of `SPLITS`.
        sources: Their names, in the order in which they are scored.
        part: The split of each source's time to use; "all" for the whole.
    """

    noun = "video"  # What a source is called in messages.

    def __init__(self, config: DataConfig, split: str, sources: Sequence[str], part: str) -> None:
        super().__init__(config, split)
        self.sources, self.part = sources, part
        self.failures = Failures()

    @abc.abstractmethod
    def length(self, name: str) -> int:
        """The number of frames of a source. For a video it is an estimate."""

    @abc.abstractmethod
    def marks(self, name: str) -> list[str]:
        """All marks by which a record of `Seen` may know a source."""

    @abc.abstractmethod
    def starts(self, first: int, last: int) -> list[int]:
        """Where the scored clips start, if `first` and `last` are the earliest and latest."""

    @abc.abstractmethod
    def scored_clip(
        self, name: str, start: int, survey: Survey, rng: np.random.Generator
    ) -> np.ndarray | None:
        """The frames of an `Example`, or None if there is nothing to score at `start`."""

    def recorded(self, name: str) -> dict[str, int]:
        """What `used` holds of one source."""
        frames = WHOLE if self.part == "all" else self.span(name)[1]
        return dict.fromkeys(self.marks(name), frames)

    def used(self) -> dict[str, int]:
        used: dict[str, int] = {}
        for name in self.sources:
            with contextlib.suppress(FdtnError, OSError):  # What cannot be read is not used.
                for mark, frames in self.recorded(name).items():
                    used[mark] = max(frames, used.get(mark, 0))
        return used

    def describe(self) -> str:
        count = len(self.sources)
        if count > _NAMED_SOURCES:
            return f"{count:,} {self.noun}s"
        return ", ".join(map(self._describe_source, self.sources))

    def span(self, name: str) -> tuple[int, int]:
        """The first frame of `self.part` of a source, and the one after its last.

        Raises:
            FdtnError: If that leaves no room for a clip.
        """
        length, end = self.config.clip_length, self.length(name)
        held_out = max(length + 1, end // 10)
        validation, test = max(0, end - 2 * held_out), max(0, end - held_out)
        spans = {"train": (0, validation), "validation": (validation, test), "test": (test, end)}
        first, last = spans.get(self.part, (0, end))
        if last - first < length:
            raise self.too_short(name)
        return first, last

    def examples(self, survey: Survey) -> Iterator[Example]:
        """The clips of all sources. Under a limit the sources take turns, so that none leads."""
        rng = np.random.default_rng(survey.seed)
        sources = self.sources
        if 0 < survey.limit < len(sources):
            sources = _spread(sources)
        series = (self._examples_of(name, survey, rng) for name in sources)
        examples = _in_turn(series) if survey.limit else itertools.chain.from_iterable(series)
        yield from itertools.islice(examples, survey.limit or None)
        if len(survey.unusable) == len(self.sources):
            raise self.none_usable(survey.left_out[survey.unusable[-1]])

    def too_short(self, name: str) -> FdtnError:
        """The error for a source that has no room for a clip."""
        length = self.config.clip_length
        needed = f"{length} frames"
        if self.part != "all":
            needed = f"{3 * length + 2} frames to split by time"
        return FdtnError(f"{name} is too short: expected {needed}, received {self.length(name)}.")

    def none_usable(self, cause: str) -> FdtnError:
        """The error for a split in which every source fails, the last of them for `cause`."""
        return FdtnError(f"None of the {len(self.sources)} clips of this split is usable. {cause}")

    def _describe_source(self, name: str) -> str:
        with contextlib.suppress(FdtnError, OSError):
            if self.part != "all":
                first, last = self.span(name)
                return f"frames {first:,} to {last - 1:,} of {name}"
        return name

    def _examples_of(
        self, name: str, survey: Survey, rng: np.random.Generator
    ) -> Iterator[Example]:
        try:
            starts, trained = self._starts_to_score(name, survey)
            found = not starts
            for start in _spread(starts) if survey.limit else starts:
                if (frames := self.scored_clip(name, start, survey, rng)) is not None:
                    found = True
                    yield Example(f"{name} at frame {start}", frames, name, start < trained)
            if not found:
                raise FdtnError(f"{name} has no clip of {self.config.clip_length} frames to score.")
        except (FdtnError, OSError) as error:
            survey.left_out[name] = str(error)
            survey.unusable.append(name)
            if len(survey.unusable) < len(self.sources):
                self.failures.report(name, str(error))

    def _starts_to_score(self, name: str, survey: Survey) -> tuple[list[int], int]:
        """The starts that `survey.skip` leaves, and how many frames of the source were trained."""
        marks = self.marks(name) if survey.skip or survey.trained else []
        use, trained = survey.skip.use(marks), survey.trained.use(marks).frames
        whole_reason = f"used in {use.purpose}"
        if use.frames == WHOLE:  # Thousands of such videos need not be opened.
            survey.left_out[name] = whole_reason
            return [], trained
        first, stop = self.span(name)
        last = stop - self.config.clip_length
        if use.frames >= stop:
            survey.left_out[name] = whole_reason
        elif use.frames > last:
            rest = stop - use.frames
            survey.left_out[name] = f"{whole_reason} but for {rest} frames, too few for a clip"
        elif use.frames > first:
            survey.left_out[name] = f"its first {use.frames:,} frames were {whole_reason}"
        first = max(first, use.frames)
        return (self.starts(first, last) if first <= last else []), trained


def _spread(items: Sequence) -> list:
    """`items` in an order of which every beginning covers them evenly: 4, 2, 6, 1, 3, 5, 7, 0."""
    order, stretches = [], collections.deque([(0, len(items))])
    while stretches:
        start, stop = stretches.popleft()
        if start < stop:
            middle = (start + stop) // 2
            order.append(items[middle])
            stretches += [(start, middle), (middle + 1, stop)]
    return order


def _in_turn(series: Iterator[Iterator[Example]]) -> Iterator[Example]:
    """The first of each of `series`, then the second of each, and so on."""
    while True:
        going = []
        for examples in series:
            if (example := next(examples, None)) is not None:
                going.append(examples)
                yield example
        if not going:
            return
        series = iter(going)
