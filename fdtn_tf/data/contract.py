"""What a data set provides: `sampler(config, split)` returns a `Sampler`.

Training, evaluation and export use `Sampler` alone. A data set builds on one of two kinds:

- `BatchSampler` makes whole batches in the configured size, which are used as they are.
- `FootageSampler` (in `footage.py`) gives single clips of any size, to be cropped and augmented.
"""

import abc
import dataclasses
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fdtn_tf.config import DataConfig
from fdtn_tf.errors import FdtnError
from fdtn_tf.seen import Seen

SPLITS = ("train", "validation", "test", "all")
GENERATED_EXAMPLES = 256  # How many clips of an endless data set are scored by default.


class Example(NamedTuple):
    """A clip to score."""

    name: str
    frames: np.ndarray  # Floats `[T, H, W, C]` in [0, 1]; of `arrays`, in their own units.
    source: str = ""  # The video or sequence that it is cut from, if it is stored.
    was_trained_on: bool = False


@dataclasses.dataclass
class Survey:
    """Which clips an evaluation asks for, and what it was not given.

    Attributes:
        limit: At most this many; 0 is all that are stored, or `GENERATED_EXAMPLES`.
        seed: Of generated clips, and of crops.
        crop: Whether stored frames are cut to the configured size, or left whole.
        own_channels: Whether stored footage keeps its channels, whatever is configured.
        skip: Frames to leave out.
        trained: Frames whose clips are marked as `was_trained_on`.
        left_out: Filled in by the sampler: why a source, or a part of it, gave no clips.
        unusable: Filled in by the sampler: those of `left_out` that it could not read.
    """

    limit: int = 0
    seed: int = 0
    crop: bool = False
    own_channels: bool = False
    skip: Seen = dataclasses.field(default_factory=Seen)
    trained: Seen = dataclasses.field(default_factory=Seen)
    left_out: dict[str, str] = dataclasses.field(default_factory=dict)
    unusable: list[str] = dataclasses.field(default_factory=list)


class Sampler(abc.ABC):
    """One split of a data set, as clips of `T = config.clip_length` frames.

    Several threads call `batch` at once and in any order, and a resumed run starts at any index.
    So a batch must depend on the arguments alone, and never on an earlier call.
    """

    has_official_test = False  # Whether the files themselves say which of them are for testing.

    def __init__(self, config: DataConfig, split: str) -> None:
        self.config, self.split = config, split

    @abc.abstractmethod
    def batch(self, seed: int, index: int, rows: range) -> np.ndarray:
        """The `rows` of batch number `index`: float32 `[len(rows), T, H, W, C]` in [0, 1]."""

    def examples(self, survey: Survey) -> Iterator[Example]:
        """The clips that an evaluation scores. Unless overridden, those of the first batches."""
        rows = range(self.config.batch_size)
        batches = (self.batch(survey.seed, index, rows) for index in itertools.count())
        clips = itertools.chain.from_iterable(batches)
        for number, clip in enumerate(itertools.islice(clips, survey.limit or GENERATED_EXAMPLES)):
            yield Example(f"{self.config.dataset} {number}", clip)

    def used(self) -> dict[str, int]:
        """The stored frames that batches are cut from, in the form that `Seen` has them."""
        return {}

    def describe(self) -> str:
        """What the split holds, in a few words."""
        return "generated clips"

    def with_scenes(self) -> "Sampler":
        """This sampler with generated scenes in `config.scenes_share` of each training batch."""
        raise FdtnError(f"scenes_share mixes with footage only, not with {self.config.dataset}.")

    def random_numbers(self, seed: int, index: int) -> np.random.Generator:
        """The generator of one batch. No other seed, split or index gives the same numbers."""
        return np.random.default_rng([seed, SPLITS.index(self.split), index])


class BatchSampler(Sampler):
    """Clips that are made a batch at a time, in the configured height and width.

    Args:
        config: The size of the batches.
        split: One of `SPLITS`.
        generate: From `(rng, count, length)` to float32 `[count, length, H, W, C]` in [0, 1].
            Grey clips serve for colour too.
    """

    def __init__(
        self,
        config: DataConfig,
        split: str,
        generate: Callable[[np.random.Generator, int, int], np.ndarray],
    ) -> None:
        super().__init__(config, split)
        self.generate = generate

    def batch(self, seed: int, index: int, rows: range) -> np.ndarray:
        """Generates the whole batch, so that a row is the same whichever worker asks for it."""
        config = self.config
        rng = self.random_numbers(seed, index)
        clips = self.generate(rng, config.batch_size, config.clip_length)[rows.start : rows.stop]
        return np.broadcast_to(clips, (*clips.shape[:-1], config.channels))
