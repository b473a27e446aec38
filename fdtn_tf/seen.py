"""The record of the data that a model has seen, which its run folder and its exports carry."""

import collections
import dataclasses
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

WHOLE = 10**9  # A number of frames that stands for all of a source, however long it is.

Stored = dict[str, dict[str, str]]  # By use, and by number of frames: marks, joined by spaces.


class Use(NamedTuple):
    """How many frames at the start of a source were used, and for what."""

    frames: int
    purpose: str  # Such as "training".


@dataclasses.dataclass(frozen=True)
class Seen:
    """For each source that was used, how many of its frames, counted from its start.

    A source is known by a mark: a short hash that gives away neither its path nor its content.

    Attributes:
        training: What the weights were fitted to.
        validation: What the best weights were chosen by.
    """

    training: Mapping[str, int] = dataclasses.field(default_factory=dict)
    validation: Mapping[str, int] = dataclasses.field(default_factory=dict)

    def __hash__(self) -> int:
        return hash((len(self.training), len(self.validation)))

    def __bool__(self) -> bool:
        return bool(self.training or self.validation)

    def __or__(self, other: "Seen") -> "Seen":
        """What either has seen."""
        return Seen(
            _longest(self.training, other.training), _longest(self.validation, other.validation)
        )

    def use(self, marks: Iterable[str]) -> Use:
        """How the source that has any of `marks` was used. Of an unknown one, 0 frames were."""
        marks = list(marks)
        trained, validated = (
            max((frames.get(mark, 0) for mark in marks), default=0)
            for frames in (self.training, self.validation)
        )
        if trained and validated > trained:
            return Use(validated, "training and validation")
        return Use(max(trained, validated), "training" if trained else "validation")

    def to_stored(self) -> Stored:
        """A compact form for JSON, since a data set can have 100,000 sources."""
        stored: Stored = {}
        for purpose, frames_by_mark in vars(self).items():
            marks_by_frames = collections.defaultdict(list)
            for mark, frames in sorted(frames_by_mark.items()):
                marks_by_frames[str(frames)].append(mark)
            stored[purpose] = {frames: " ".join(marks) for frames, marks in marks_by_frames.items()}
        return stored

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        """The inverse of `to_stored`. An empty `stored` gives an empty record."""
        purposes = {
            purpose: {mark: int(frames) for frames, marks in rows.items() for mark in marks.split()}
            for purpose, rows in stored.items()
        }
        return cls(**purposes)


def _longest(first: Mapping[str, int], second: Mapping[str, int]) -> dict[str, int]:
    return {mark: max(first.get(mark, 0), second.get(mark, 0)) for mark in {*first, *second}}
