"""Refuses what a predictor cannot take, with the cause."""

import numbers

import av
import numpy as np
from numpy.typing import ArrayLike

from fdtn_tf.config import MAX_STEPS
from fdtn_tf.errors import mismatch
from fdtn_tf.media import layers
from fdtn_tf.media.frames import check_frames
from fdtn_tf.media.layers import Frame, Layers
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


def checked_layers(description: Description, frame: Frame) -> Layers:
    """One frame in any form that streams take, as the layers that the model draws."""
    draws_layers = description.renderer != "direct"  # The others give whole frames, and no maps.
    if isinstance(frame, av.VideoFrame):
        is_grey = description.frame_shape and description.frame_shape[2] == 1
        whole = "gray" if is_grey else "rgb24"
        result = layers.of_video_frame(frame, None if draws_layers else whole)
    else:
        result = layers.of_array(array := as_array(frame))
        if len(result.arrays) > 1 and not draws_layers:
            result = Layers([array], lambda arrays: arrays[0])
    return Layers([checked_frames(description, each, "HWC") for each in result.arrays], result.join)


def check_alike(subject: str, first: Layers, second: Layers, in_size: bool = False) -> None:
    """Refuses two frames that differ in dtype or channels, or also `in_size`."""

    def form(frame: Layers) -> str:
        channels = "+".join(str(array.shape[2]) for array in frame.arrays)
        sizes = dict.fromkeys("×".join(map(str, array.shape[:2])) for array in frame.arrays)
        text = f"{frame.arrays[0].dtype} with {channels} channels"
        return f"{text} of {' and '.join(sizes)}" if in_size else text

    if form(first) != form(second):
        raise mismatch(subject, form(first), form(second))
