"""What a model knows beside the frame, with one value per pixel."""

import cv2
import numpy as np

from fdtn_tf.errors import FdtnError
from fdtn_tf.runtime.description import Description
from fdtn_tf.runtime.moment import Moment


def check_motion(description: Description) -> None:
    """Refuses a model that has no motion to tell."""
    if not description.measures_motion:
        raise FdtnError(f"{description.arch} measures no motion. The FDTN models do.")


def check_confidence(description: Description) -> None:
    """Refuses a model that has no confidence to tell."""
    if not description.has_confidence:
        raise FdtnError(
            f"This {description.arch} model gives no confidence. The preset video does, and so do"
            " runs of fdtn_local and new exports of them."
        )


def confidence(moment: Moment, size: tuple[int, ...]) -> np.ndarray:
    """`[B, *size]` in [0, 1], for the frames that `moment` has advanced to."""
    return _enlarged(moment.confidence(), size).clip(0, 1)


def motion(moment: Moment, size: tuple[int, ...]) -> np.ndarray:
    """`[B, *size, 2]`: (dy, dx) in pixels per frame, for frames of `size` `(H, W)`."""
    measured = moment.motion()
    field = _enlarged(measured * np.array(size, np.float32), size)
    return moment.renderer.with_exact_motion(field, measured, moment.kept)


def _enlarged(fields: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    return np.stack([cv2.resize(field, size[::-1]) for field in fields])
