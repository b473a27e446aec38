"""Moving MNIST as in the FDTN paper: one digit that moves by whole pixels and bounces."""

import zipfile
from pathlib import Path

import cv2
import numpy as np

from fdtn_tf import files
from fdtn_tf.config import DataConfig
from fdtn_tf.data.contract import BatchSampler, Sampler
from fdtn_tf.errors import FdtnError, mismatch

_URL = "https://storage.googleapis.com/tensorflow/tf-keras-datasets/mnist.npz"
_SMALLEST = 28 + 4  # A digit, and room for the longest step in either direction.


def sampler(config: DataConfig, split: str) -> Sampler:
    """Each split has its own MNIST digits, from `data_dir` or else downloaded."""
    return _bouncing(load_digits(config.data_dir, split), config, split)


def printed_digits(config: DataConfig, split: str) -> Sampler:
    """The same motion with `font_digits`, for checks that must need no files."""
    return _bouncing(font_digits(), config, split)


def font_digits() -> np.ndarray:
    """Stand-ins for MNIST's digits, which need no download."""
    digits = np.zeros((10, 28, 28), np.uint8)
    for number, digit in enumerate(digits):
        cv2.putText(digit, str(number), (5, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.8, 255, 2, cv2.LINE_AA)
    return digits


def _bouncing(digits: np.ndarray, config: DataConfig, split: str) -> Sampler:
    size = np.array([config.height, config.width])
    if size.min() < _SMALLEST:
        raise mismatch("Sides of moving_mnist", f"at least {_SMALLEST}", f"{size[0]}×{size[1]}")
    inked = [digits.max(axis=2) > 0, digits.max(axis=1) > 0]
    corners = np.stack([lines.argmax(axis=1) for lines in inked], axis=1)
    ends = np.stack([lines.shape[1] - lines[:, ::-1].argmax(axis=1) for lines in inked], axis=1)

    def generate(rng: np.random.Generator, count: int, length: int) -> np.ndarray:
        chosen = rng.integers(len(digits), size=count)
        room = size - (ends - corners)[chosen]
        position = rng.integers(room + 1)
        velocity = rng.choice([-2, -1, 1, 2], (count, 2))
        path = np.empty((count, length, 2), int)
        for time in range(length):
            leaves = (position + velocity < 0) | (position + velocity > room)
            velocity = np.where(leaves, -velocity, velocity)
            path[:, time] = position = position + velocity
        # Each frame is a window onto the digit on a large empty sheet.
        sheets = np.pad(digits[chosen], [(0, 0), (size[0], size[0]), (size[1], size[1])])
        windows = np.lib.stride_tricks.sliding_window_view(sheets, tuple(size), axis=(1, 2))
        top, left = np.moveaxis(size + corners[chosen, None] - path, 2, 0)
        return windows[np.arange(count)[:, None], top, left][..., None] / np.float32(255)

    return BatchSampler(config, split, generate)


def load_digits(data_dir: str, split: str) -> np.ndarray:
    """uint8 `[N, 28, 28]`. Validation takes the last twelfth of MNIST's training digits."""
    train, test = _read(files.user_path(data_dir, "mnist.npz")) if data_dir else _download()
    cut = len(train) * 11 // 12
    parts = {"train": [train[:cut]], "validation": [train[cut:]], "test": [test]}
    return np.concatenate(parts.get(split, [train, test]))


def _read(file: Path) -> tuple[np.ndarray, np.ndarray]:
    try:
        with np.load(file) as archive:
            return archive["x_train"], archive["x_test"]
    except (OSError, KeyError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise FdtnError(f"Expected MNIST at {file}, as found at {_URL}: {error}") from error


def _download() -> tuple[np.ndarray, np.ndarray]:
    import keras  # Deferred: scoring a .tflite file on local digits needs no TensorFlow.

    try:
        (train, _), (test, _) = keras.datasets.mnist.load_data()
    except Exception as error:  # Keras raises a bare Exception when the download fails.
        raise FdtnError(
            f"MNIST could not be downloaded. Fetch {_URL} elsewhere, put mnist.npz in a folder,"
            " and pass that folder as --data_dir."
        ) from error
    return train, test
