"""Truth, prediction and error as images."""

import math

import matplotlib
import numpy as np

from fdtn_tf.media.frames import to_bytes

PANELS = "truth", "prediction", "error"
ERROR_RANGE = 0.5  # The error that takes the brightest colour.
_MISSING = 0.25, 0.4, 0.6  # The colour of a missing value: a blue that no grey or error has.
_SMALLEST = 120  # Frames are enlarged until their longer side has this many pixels.
_LINE_HEIGHT = 4  # Pixels for a frame of height 1.


def panels(truth: np.ndarray, prediction: np.ndarray) -> np.ndarray:
    """The `PANELS`, uint8 `[3, T, H, W, 3]`, from float frames `[T, H, W, C]`, enlarged and framed.

    Of frames that are neither grey nor RGB, the first channel is shown. Frames of height 1 become
    a single image in which time runs downward.
    """
    if truth.shape[3] != 3:
        truth, prediction = truth[..., :1], prediction[..., :1]
    error = np.abs(prediction - truth).mean(axis=3, keepdims=True) / ERROR_RANGE
    colours = matplotlib.colormaps["inferno"](error[..., 0])[..., :3]
    parts = [
        np.where(np.isnan(values), _MISSING, part)
        for values, part in ((truth, truth), (prediction, prediction), (error, colours))
    ]
    tiles = to_bytes(np.stack(parts))
    zoom = math.ceil(_SMALLEST / max(tiles.shape[2:4]))
    if tiles.shape[2] == 1:
        tiles = tiles.swapaxes(1, 2).repeat(_LINE_HEIGHT, axis=2)
    else:
        tiles = tiles.repeat(zoom, axis=2)
    tiles = tiles.repeat(zoom, axis=3)
    return np.pad(tiles, [(0, 0), (0, 0), (1, 1), (1, 1), (0, 0)], constant_values=128)


def shown_steps(steps: int, most: int) -> list[int]:
    """Up to `most` of the numbers below `steps`, evenly spread from the first to the last."""
    return np.unique(np.linspace(0, steps - 1, most).round().astype(int)).tolist()
