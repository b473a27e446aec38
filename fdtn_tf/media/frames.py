"""What counts as frames, and the conversions between their value ranges."""

from collections.abc import Sequence

import numpy as np

from fdtn_tf.config import MAX_SIDE
from fdtn_tf.errors import mismatch

_ROUNDING = 1e-3  # Floats may leave [0, 1] by this much, as they do after resampling.


def check_frames(frames: np.ndarray, *layouts: str, channels: Sequence[int] = (1, 3)) -> None:
    """Refuses frames that are not in one of `layouts`, such as `"THWC"`, or are no pictures."""
    if frames.ndim not in map(len, layouts) or frames.shape[-1] not in channels or not frames.size:
        shapes = " or ".join(f"[{', '.join(layout)}]" for layout in layouts)
        counts = " or ".join(map(str, channels))
        raise mismatch("Frames", f"{shapes} with {counts} channels last", f"shape {frames.shape}")
    check_size(*frames.shape[-3:-1])
    if frames.dtype.kind == "f":
        if not is_in_unit_range(frames):
            low, high = frames.min(), frames.max()
            received = "NaN" if np.isnan(low) else f"values from {low:g} to {high:g}"
            raise mismatch("Float frames", "values in [0, 1]", received)
    elif frames.dtype not in (np.uint8, np.uint16):
        raise mismatch("Frames", "uint8, uint16 or floats", frames.dtype)


def is_in_unit_range(frames: np.ndarray) -> bool:
    """Whether all of the floats are in [0, 1]. NaN is not."""
    return bool(frames.min() >= -_ROUNDING and frames.max() <= 1 + _ROUNDING)


def check_size(height: int, width: int) -> None:
    """Refuses a side outside 1 to `MAX_SIDE` pixels."""
    if not 1 <= min(height, width) <= max(height, width) <= MAX_SIDE:
        raise mismatch("Frame size", f"sides of 1 to {MAX_SIDE} pixels", f"{height}×{width}")


def white(dtype: np.dtype) -> int:
    """The value of full brightness: 1 for floats, and else the largest of the type."""
    return 1 if dtype.kind == "f" else np.iinfo(dtype).max


def to_unit(frames: np.ndarray) -> np.ndarray:
    """float32 in [0, 1]."""
    return np.divide(frames, white(frames.dtype), dtype=np.float32)


def from_unit(frames: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Clips floats to [0, 1] and gives them in the full range of `dtype`."""
    frames = frames.clip(0, 1)
    if dtype.kind != "f":
        frames = np.rint(frames * white(dtype))
    return frames.astype(dtype, copy=False)


def to_bytes(frames: np.ndarray) -> np.ndarray:
    """uint8 from floats in [0, 1] or from the full range of an integer type."""
    return frames if frames.dtype == np.uint8 else from_unit(to_unit(frames), np.dtype(np.uint8))


def stack(frames: Sequence[np.ndarray]) -> np.ndarray:
    """Frames of one size as a clip, in the channels and the depth of the richest of them."""
    dtype = np.result_type(*frames)
    alike = [each if each.dtype == dtype else from_unit(to_unit(each), dtype) for each in frames]
    return np.stack(np.broadcast_arrays(*alike))


def same_with_channels(frames: np.ndarray, channels: int) -> np.ndarray:
    """The frames with that many channels, if no colour is lost. Files store grey as RGB too."""
    if frames.shape[-1] == channels or (frames != frames[..., :1]).any():
        return frames
    return frames[..., :1].repeat(channels, axis=-1)
