"""`arrays`: the user's own fields, with any units, any channels and gaps, and no augmentation."""

import functools
import operator
import re
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from fdtn_tf import catalog, files
from fdtn_tf.config import DataConfig, RunConfig
from fdtn_tf.data import marks
from fdtn_tf.data.contract import Survey
from fdtn_tf.data.stored import StoredSampler
from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.media.arrays import SPLIT_WORDS, FieldSequence, find_sequences
from fdtn_tf.runtime.scaling import Scale, filled

_MEASURED_VALUES = 2**26  # About as many are read to find the range of the data.
_MEASURED_FRAMES = 2000  # At most, however small they are.
_DRAWS = 50  # Windows that are tried for a clip, since one may lie in a gap.


def sampler(config: DataConfig, split: str) -> "Fields":
    """The last tenth is for testing and the tenth before it for validation.

    Those are tenths of the sequences if there are enough, and else of each sequence's time.
    `validation_dir` and names such as `test.npy` take precedence.
    """
    sequences = _find(config, "data_dir", config.data_dir)
    root = files.user_path(config.data_dir)
    named: dict[str, list[FieldSequence]] = {"train": [], "validation": [], "test": []}
    for sequence in sequences:
        named[_named_split(sequence.name.removeprefix(str(root)))].append(sequence)
    if config.validation_dir:
        held_out = _find(config, "validation_dir", config.validation_dir)
        paths = {Path(each.name).resolve() for each in held_out}
        kept = [each for each in named["train"] if Path(each.name).resolve() not in paths]
        named |= {"train": kept, "validation": held_out, "test": named["test"] or held_out}
    chosen, part = (sequences, "all") if split == "all" else _share(named, split)
    if not chosen:
        raise FdtnError(
            f"{config.data_dir} has no sequences in the {split} split. Those in --validation_dir,"
            " and those with val or test in their names, are not trained on."
        )
    fields = Fields(config, split, chosen, part)
    fields.has_official_test = bool(named["test"])
    return fields


def measure(config: RunConfig, given: Collection[str]) -> dict[str, object]:
    """The frame size, the channels and the range of values for a run.

    A network for any frame size trains on crops of one channel at a time. Any other is built for
    the whole frame and all channels.
    """
    data, row = config.data, catalog.architecture(config.arch)
    if row.interpolates:
        raise mismatch("arch for arrays", "a predictor", f"the interpolator {config.arch}")
    fields = sampler(data, "train")
    shapes = np.array([sequence.shape for sequence in fields.sequences.values()])
    _, height, width, channels = shapes.min(axis=0).tolist()
    if catalog.resolve(row.factory).any_size:
        if data.channels != 1:
            expected = "1, since it takes the channels of arrays one at a time"
            raise mismatch(f"channels of {config.arch}", expected, data.channels)
        height, width, channels = min(height, data.height), min(width, data.width), 1
    measured: dict[str, object] = {"height": height, "width": width, "channels": channels}
    if "value_range" not in given:
        scale = fields.scale()
        limits = zip(scale.low.tolist(), (scale.low + scale.span).tolist(), strict=True)
        measured["value_range"] = ",".join(f"{low!r}:{high!r}" for low, high in limits)
    return measured


class Fields(StoredSampler):
    """Windows of `sequences`, drawn so that every start in time is as likely as any other.

    Batches are scaled by `config.value_range`. Gaps are filled in the frames that a model sees,
    and are NaN in its targets. With `config.channels` at 1, the clips take the channels in turn.
    """

    noun = "sequence"

    def __init__(
        self, config: DataConfig, split: str, sequences: Sequence[FieldSequence], part: str
    ) -> None:
        super().__init__(config, split, [sequence.name for sequence in sequences], part)
        self.sequences = {sequence.name: sequence for sequence in sequences}
        first = sequences[0]
        self.channels = first.shape[3]
        for other in sequences:
            if other.shape[3] != self.channels:
                expected = f"{self.channels}, as in {first.name}"
                raise mismatch(f"Channels of {other.name}", expected, other.shape[3])
        if (ranges := len(config.value_limits) // 2) not in (0, 1, self.channels):
            raise mismatch("value_range", f"one range, or {self.channels} for the channels", ranges)

    def batch(self, seed: int, index: int, rows: range) -> np.ndarray:
        config = self.config
        row_rngs = self.random_numbers(seed, index).spawn(config.batch_size)
        return np.stack(
            [self._clip(row_rngs[row], index * config.batch_size + row) for row in rows]
        )

    def scale(self) -> Scale:
        """`config.value_range`, or else the range of frames from all over this split."""
        if limits := self.config.value_limits:
            return Scale.from_limits(limits)
        names, _ = self._windows
        frame_values = int(np.prod(self.sequences[names[0]].shape[1:]))
        count = np.clip(_MEASURED_VALUES // frame_values, 1, _MEASURED_FRAMES)
        spans = [self.span(name) for name in names]
        ends = np.cumsum([stop - first for first, stop in spans])
        scales = []
        for place in np.unique(np.linspace(0, ends[-1] - 1, count, dtype=int)):
            which = int(np.searchsorted(ends, place, side="right"))
            time = spans[which][1] - int(ends[which] - place)
            scales.append(Scale.of(self.sequences[names[which]].read(time, time + 1)))
        scale = functools.reduce(operator.or_, scales)
        if (empty := np.flatnonzero(scale.low > scale.high)).size:
            raise FdtnError(f"Channel {empty[0]} of {names[0]} has only missing values.")
        return scale

    def describe(self) -> str:
        first = self.sequences[self.sources[0]]
        size = "×".join(map(str, first.shape[1:]))
        return f"{super().describe()} (axes {first.axes}, frames of {size})"

    def too_short(self, name: str) -> FdtnError:
        advice = "Lower --context, or --horizon in training and --steps in scoring."
        return FdtnError(f"{super().too_short(name)} {advice}")

    def length(self, name: str) -> int:
        return self.sequences[name].shape[0]

    def marks(self, name: str) -> list[str]:
        frames = (self.sequences[name].read(time, time + 1) for time in range(self.length(name)))
        return [marks.of_frames(frame.tobytes() for frame in frames)]

    def recorded(self, name: str) -> dict[str, int]:
        """The true length, so that frames which are added later count as unseen."""
        return dict.fromkeys(self.marks(name), self.span(name)[1])

    def starts(self, first: int, last: int) -> list[int]:
        """Each frame is a target once."""
        return list(range(first, last + 1, self.config.horizon))

    def scored_clip(
        self, name: str, start: int, survey: Survey, rng: np.random.Generator
    ) -> np.ndarray | None:
        """In the field's own units. A target counts only where some frame before it has a value."""
        context = self.config.context
        window = self._random_window(rng, name) if survey.crop else ()
        stored = self.sequences[name].read(start, start + self.config.clip_length, window)
        clip = stored.astype(np.result_type(stored.dtype.type, np.float32))
        clip[~np.isfinite(clip)] = np.nan
        clip[context:, np.isnan(clip[:context]).all(axis=0)] = np.nan
        return None if np.isnan(clip[context:]).all() else clip

    @functools.cached_property
    def _windows(self) -> tuple[list[str], np.ndarray]:
        """The sequences that are long enough, and the running count of their clips' starts."""
        counts, faults = {}, {}
        for name in self.sources:
            try:
                first, stop = self.span(name)
                counts[name] = stop - first - self.config.clip_length + 1
            except FdtnError as error:
                faults[name] = str(error)
        if not counts:
            raise self.none_usable(next(iter(faults.values())))
        for name, fault in faults.items():
            self.failures.report(name, fault)
        return list(counts), np.cumsum(list(counts.values()))

    def _clip(self, rng: np.random.Generator, number: int) -> np.ndarray:
        config, (names, ends) = self.config, self._windows
        if config.channels not in (1, self.channels):
            raise mismatch("channels", f"1, or all {self.channels} of the arrays", config.channels)
        channels = [number % self.channels] if config.channels == 1 else slice(None)
        for _ in range(_DRAWS):
            name = names[np.searchsorted(ends, rng.integers(ends[-1]), side="right")]
            first, stop = self.span(name)
            start = int(rng.integers(first, stop - config.clip_length + 1))
            window = self._random_window(rng, name)
            frames = self.sequences[name].read(start, start + config.clip_length, window)
            clip = (self._fixed_scale | Scale.of(frames[: config.context])).to_unit(frames)
            seen, targets = np.split(clip[..., channels], [config.context])
            if not (np.isnan(seen).all() or np.isnan(targets).all()):
                break
        return np.concatenate([filled(seen), targets])

    @functools.cached_property
    def _fixed_scale(self) -> Scale:
        return self.scale()

    def _random_window(self, rng: np.random.Generator, name: str) -> tuple[slice, ...]:
        size, whole = self.config.frame_shape[:2], self.sequences[name].shape[1:3]
        room = np.subtract(whole, size)
        if room.min() < 0:
            expected = f"at least the model's {size[0]}×{size[1]}"
            raise mismatch(f"Frames of {name}", expected, f"{whole[0]}×{whole[1]}")
        top, left = rng.integers(room + 1)
        return slice(top, top + size[0]), slice(left, left + size[1])


def _find(config: DataConfig, flag: str, path: str) -> list[FieldSequence]:
    if not path:
        raise mismatch(flag, "a .npy or .npz file, or a folder of them", "none")
    return find_sequences(files.user_path(path), config.axes, config.key)


def _named_split(name: str) -> str:
    """The split that a word of `name` stands for, as in `radar_test.npy`, or else `train`."""
    words = re.findall("[a-z]+", name.lower())
    return next((SPLIT_WORDS[word] for word in reversed(words) if word in SPLIT_WORDS), "train")


def _share(named: dict[str, list[FieldSequence]], split: str) -> tuple[list[FieldSequence], str]:
    """The sequences of `split`, and the part of their time.

    They are held out in their order and not at random, because neighbours are often windows of one
    recording that overlap.
    """
    held_out = [each for each in ("validation", "test") if not named[each]]
    rest = named["train"]
    if split not in ("train", *held_out) or not held_out:
        return named[split], "all"
    if len(rest) <= len(held_out):
        return rest, split
    size = max(1, len(rest) // 10)
    training = len(rest) - size * len(held_out)
    if split == "train":
        return rest[:training], "all"
    first = training + size * held_out.index(split)
    return rest[first : first + size], "all"
