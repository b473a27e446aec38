"""Truth, prediction and error as images."""

import matplotlib
import numpy as np

from fdtn_tf.media.frames import to_bytes

ERROR_RANGE = 0.5  # The error that takes the brightest colour.
_SMALLEST = 120


def panels(truth: np.ndarray, prediction: np.ndarray) -> np.ndarray:
    """uint8 `[3, T, H, W, 3]` from float frames `[T, H, W, C]`, enlarged and framed.

    Frames of height 1 become a single image in which time runs downward.
    """
    error = np.abs(prediction - truth).mean(axis=3) / ERROR_RANGE
    parts = np.broadcast_arrays(truth, prediction, matplotlib.colormaps["inferno"](error)[..., :3])
    tiles = to_bytes(np.stack(parts))
    zoom = -(-_SMALLEST // max(tiles.shape[2:4]))
    rows = 4 if tiles.shape[2] == 1 else zoom
    tiles = tiles.swapaxes(1, 2) if tiles.shape[2] == 1 else tiles
    tiles = tiles.repeat(rows, axis=2).repeat(zoom, axis=3)
    return np.pad(tiles, [(0, 0), (0, 0), (1, 1), (1, 1), (0, 0)], constant_values=128)
