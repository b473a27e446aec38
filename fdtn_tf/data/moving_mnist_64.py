"""The field's standard Moving MNIST (Srivastava et al., 2015): two digits in 64×64 pixels."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fdtn_tf import files
from fdtn_tf.config import DataConfig
from fdtn_tf.data.contract import BatchSampler, Example, Sampler, Survey
from fdtn_tf.data.moving_mnist import font_digits, load_digits
from fdtn_tf.errors import FdtnError, mismatch

OFFICIAL_TEST = "mnist_test_seq.npy"
_DIGIT = 28  # Pixels per side.
_STEP = 0.1  # Per frame, as a share of the room that a digit has.


def sampler(config: DataConfig, split: str) -> Sampler:
    """The test split is the official file if `data_dir` has it."""
    file = files.user_path(config.data_dir, OFFICIAL_TEST)
    if split == "test" and config.data_dir and file.exists():
        return _Official(file, config)
    return _two_digits(load_digits(config.data_dir, split), config, split)


def printed_digits(config: DataConfig, split: str) -> Sampler:
    """The same motion with `font_digits`, for checks that must need no files."""
    return _two_digits(font_digits(), config, split)


def _two_digits(digits: np.ndarray, config: DataConfig, split: str) -> Sampler:
    room = np.array([config.height, config.width]) - _DIGIT
    if room.min() < 1:
        raise mismatch("Sides of moving_mnist_64", f"over {_DIGIT}", config.frame_shape[:2])

    def generate(rng: np.random.Generator, count: int, length: int) -> np.ndarray:
        chosen = digits[rng.integers(len(digits), size=(count, 2))]
        position, angle = rng.random((count, 2, 2)), rng.uniform(0, 2 * np.pi, (count, 2))
        velocity = _STEP * np.stack([np.sin(angle), np.cos(angle)], axis=2)
        clips = np.zeros((count, length, *config.frame_shape[:2]), np.uint8)
        for time in range(length):
            position = (position + velocity).clip(0, 1)
            velocity = np.where((position == 0) | (position == 1), -velocity, velocity)
            corners = (position * room).astype(int)
            for clip, digit in np.ndindex(count, 2):
                top, left = corners[clip, digit]
                patch = clips[clip, time, top : top + _DIGIT, left : left + _DIGIT]
                np.maximum(patch, chosen[clip, digit], out=patch)
        return clips[..., None] / np.float32(255)

    return BatchSampler(config, split, generate)


class _Official(Sampler):
    """The file's clips in their order. It is uint8 `[20, N, 64, 64]`, with time first."""

    def __init__(self, file: Path, config: DataConfig) -> None:
        super().__init__(config, "test")
        try:
            self.clips = np.lib.format.open_memmap(file, "r").swapaxes(0, 1)
        except ValueError as error:
            raise FdtnError(f"{file} is empty, cut off, or not an array: {error}") from error
        size, shape = config.frame_shape[:2], self.clips.swapaxes(0, 1).shape
        if self.clips.dtype != np.uint8 or shape[2:] != size or shape[0] < config.clip_length:
            expected = f"uint8 [at least {config.clip_length}, N, {size[0]}, {size[1]}]"
            raise mismatch(str(file), expected, f"{self.clips.dtype} {list(shape)}")

    def batch(self, seed: int, index: int, rows: range) -> np.ndarray:
        config = self.config
        numbers = (index * config.batch_size + np.array(rows)) % len(self.clips)
        clips = self.clips[numbers, : config.clip_length][..., None] / np.float32(255)
        return clips.repeat(config.channels, axis=-1)

    def examples(self, survey: Survey) -> Iterator[Example]:
        limit = min(survey.limit or len(self.clips), len(self.clips))
        return super().examples(dataclasses.replace(survey, limit=limit))

    def describe(self) -> str:
        return f"the {len(self.clips):,} clips of {OFFICIAL_TEST}"
