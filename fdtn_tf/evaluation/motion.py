"""The motion that an FDTN has measured, read from its state."""

import numpy as np

from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.runtime.predictor import Predictor


def measured_motion(predictor: Predictor, frames: np.ndarray) -> np.ndarray | None:
    """`[h, w, 2]`: (dy, dx) in pixels per frame, on a grid over the last of `frames`.

    None for a model whose state holds no motion.
    """
    state, size = predictor.observe(frames[None]).state, np.array(frames.shape[1:3])
    if "motions" in state:
        field = state["motions"][0, ..., :2]
        return field * size / (CELL * np.array(field.shape[:2]))
    if "velocity" in state:
        return state["velocity"][None]
    if "r" in state:
        real, imag = np.split(state["r"][0], 2)
        r = (real + 1j * imag).sum(axis=0)
        # The lowest frequency of an axis turns once per side, so its phase cannot have wrapped.
        lowest = [r[1, 0] if len(r) > 1 else 1, r[0, 1]]
        return (np.angle(lowest) * size / (-2 * np.pi))[None, None]
    return None
