"""The axes of a stored array: N for sequences, T for time, H and W, and C for channels."""

import numpy as np

from fdtn_tf.errors import FdtnError, mismatch

STANDARD = "NTHWC"
FEW_CHANNELS = 4  # An axis of up to this length is too short to be a side of a frame.
# Frames that follow each other differ less than frames of two sequences. An axis is taken for time
# if the difference along it is at most this share of that along the other.
_TIME_LIKENESS = 0.8
_COMPARED = 6  # Frames along either axis, for that comparison.


def of(array: np.ndarray, given: str, origin: object) -> str:
    """The axes of `array`: the `given` ones, or else the only ones that it plausibly has.

    Raises:
        FdtnError: If `given` does not fit, or is needed. `origin` names the array in the message.
    """
    if given:
        axes = given.upper()
        if len(set(axes) & set(STANDARD)) != len(axes) or "W" not in axes:
            raise mismatch("axes", "W and any of N, T, H and C, each once, such as THWC", given)
        if len(axes) != array.ndim:
            raise mismatch(f"Shape of {origin}", f"the {len(axes)} axes {axes}", array.shape)
        return axes
    if not 2 <= array.ndim <= len(STANDARD) or not array.size:
        raise mismatch(f"Shape of {origin}", "[T, H, W], with or without N and C", array.shape)
    first, *others = _readings(array)
    if others:
        choices = " or ".join(f"--axes={axes}" for axes in (first, *others))
        raise FdtnError(
            f"The shape {array.shape} of {origin} can be read in several ways. Name its axes, with"
            f" N for sequences, T for time and C for channels, so that THWC has the"
            f" channels last: {choices}."
        )
    return first


def to_standard(array: np.ndarray, axes: str) -> np.ndarray:
    """A view `[N, T, H, W, C]` of `array`, with length 1 for the axes that it lacks."""
    lacking = "".join(axis for axis in STANDARD if axis not in axes)
    order = [(axes + lacking).index(axis) for axis in STANDARD]
    return np.expand_dims(array, tuple(range(len(axes), len(STANDARD)))).transpose(order)


def _readings(array: np.ndarray) -> list[str]:
    shape = array.shape
    if array.ndim == 2:
        return ["HW"]
    if array.ndim == 3:
        if shape[2] <= FEW_CHANNELS:
            return ["HWC", "TWC"]
        if shape[0] <= FEW_CHANNELS and shape[0] != 2:  # Two frames are enough to predict from.
            return ["THW", "CHW"]
        return ["THW", "HWT"] if shape[0] == shape[1] != shape[2] else ["THW"]
    ends_in_channels = shape[-1] <= FEW_CHANNELS or 2 * shape[-1] <= min(shape[-3:-1])
    if array.ndim == 4:
        if ends_in_channels:
            return ["THWC"]
        if shape[1] == 1:
            return ["TCHW"]
        if shape[1] > FEW_CHANNELS and (shape[0] == 1 or _is_time(array)):
            # Along the rows of a frame values are alike too, so square frames must decide.
            return ["NTHW", "THWC"] if shape[1] == shape[2] != shape[3] else ["NTHW"]
        return ["NTHW", "TCHW", "TNHW", "THWC"]
    if not ends_in_channels and shape[2] > FEW_CHANNELS:
        return ["NTCHW", "NCTHW", "NTHWC"]
    axes = "NTHWC" if ends_in_channels else "NTCHW"
    return [axes, "TN" + axes[2:]] if _is_time(array.swapaxes(0, 1)) else [axes]


def _is_time(array: np.ndarray) -> bool:
    """Whether neighbours along the second axis are clearly more alike than along the first."""
    if min(array.shape[:2]) < 2:
        return False
    corner = np.nan_to_num(array[:_COMPARED, :_COMPARED].astype(np.float32), posinf=0, neginf=0)
    across, along = (np.square(np.diff(corner, axis=axis)).mean() for axis in (0, 1))
    return bool(along < _TIME_LIKENESS * across)
