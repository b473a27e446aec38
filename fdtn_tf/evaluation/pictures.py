"""Truth, prediction and error as images."""

import math

import matplotlib
import numpy as np

from fdtn_tf.media.frames import to_bytes

ERROR_RANGE = 0.5  # The error that takes the brightest colour.
_SMALLEST = 120  # Frames are enlarged until their longer side has this many pixels.
_LINE_HEIGHT = 4  # Pixels for a frame of height 1.


def panels(truth: np.ndarray, prediction: np.ndarray) -> np.ndarray:
    """uint8 `[3, T, H, W, 3]` from float frames `[T, H, W, C]`, enlarged and framed.

    Frames of height 1 become a single image in which time runs downward.
    """
    error = np.abs(prediction - truth).mean(axis=3) / ERROR_RANGE
    parts = np.broadcast_arrays(truth, prediction, matplotlib.colormaps["inferno"](error)[..., :3])
    tiles = to_bytes(np.stack(parts))
    zoom = math.ceil(_SMALLEST / max(tiles.shape[2:4]))
    if tiles.shape[2] == 1:
        tiles = tiles.swapaxes(1, 2).repeat(_LINE_HEIGHT, axis=2)
    else:
        tiles = tiles.repeat(zoom, axis=2)
    tiles = tiles.repeat(zoom, axis=3)
    return np.pad(tiles, [(0, 0), (0, 0), (1, 1), (1, 1), (0, 0)], constant_values=128)
