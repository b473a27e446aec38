"""Refuses what a predictor cannot take, with the cause."""

import numbers

import numpy as np
from numpy.typing import ArrayLike

from fdtn_tf.config import MAX_STEPS
from fdtn_tf.errors import mismatch
from fdtn_tf.media.frames import check_frames
from fdtn_tf.runtime.description import Description


def as_array(frames: ArrayLike) -> np.ndarray:
    """`frames` as a plain array. What a masked array hides becomes NaN."""
    if isinstance(frames, np.ma.MaskedArray) and np.ma.is_masked(frames):
        return np.where(frames.mask, np.float32(np.nan), frames.data)
    try:
        return np.asarray(frames)
    except ValueError as error:
        raise mismatch("Frames", "all of one size", "mixed sizes") from error


def checked_frames(description: Description, frames: ArrayLike, *layouts: str) -> np.ndarray:
    """`frames` as an array in one of `layouts`, such as `"THWC"`, that suits the model."""
    array, shape = as_array(frames), description.frame_shape
    check_frames(
        array, *layouts, channels=shape[2:] if shape and shape[2] not in (1, 3) else (1, 3)
    )
    if shape not in (None, array.shape[-3:]):
        expected = f"(H, W, C) = {shape}"
        raise mismatch("This model has a fixed frame size", expected, array.shape[-3:])
    return array


def check_steps(steps: int) -> None:
    """Refuses a number of frames to predict that is not whole or is out of range."""
    if not (isinstance(steps, numbers.Integral) and 1 <= steps <= MAX_STEPS):
        raise mismatch("steps", f"a whole number from 1 to {MAX_STEPS}", repr(steps))
