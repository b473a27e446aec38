"""What a data set provides: `sampler(config, split)` returns a `Sampler`.

Training, evaluation and export use `Sampler` alone. A data set builds on one of two kinds:

- `BatchSampler` makes whole batches in the configured size, which are used as they are.
- `FootageSampler` (in `footage.py`) gives single clips of any size, to be cropped and augmented.
"""

import abc
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fdtn_tf.config import DataConfig
from fdtn_tf.errors import FdtnError

SPLITS = ("train", "validation", "test", "all")
GENERATED_EXAMPLES = 256  # How many clips of an endless data set are scored by default.


class Example(NamedTuple):
    """A clip to score: a name for reports, and float32 frames `[T, H, W, C]` in [0, 1]."""

    name: str
    frames: np.ndarray


class Sampler(abc.ABC):
    """One split of a data set, as clips of `T = config.clip_length` frames.

    Several threads call `batch` at once and in any order, and a resumed run starts at any index.
    So a batch must depend on the arguments alone, and never on an earlier call.
    """

    def __init__(self, config: DataConfig, split: str) -> None:
        self.config, self.split = config, split

    @abc.abstractmethod
    def batch(self, seed: int, index: int, rows: range) -> np.ndarray:
        """The `rows` of batch number `index`: float32 `[len(rows), T, H, W, C]` in [0, 1]."""

    def examples(self, limit: int, seed: int, crop: bool) -> Iterator[Example]:
        """The clips that an evaluation scores. Unless overridden, those of the first batches.

        Args:
            limit: At most this many; 0 is all that are stored, or `GENERATED_EXAMPLES`.
            seed: Of generated clips, and of crops.
            crop: Whether stored footage is cut to the configured size, or left whole.
        """
        rows = range(self.config.batch_size)
        clips = (clip for index in itertools.count() for clip in self.batch(seed, index, rows))
        for number, clip in enumerate(itertools.islice(clips, limit or GENERATED_EXAMPLES)):
            yield Example(f"{self.config.dataset} {number}", clip)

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
