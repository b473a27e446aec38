"""Scores per frame. Frames are floats `[..., H, W, C]` in [0, 1]."""

import numpy as np
from skimage.metrics import structural_similarity

from fdtn_tf.errors import mismatch

HIGHEST_PSNR = 60.0  # Keeps identical frames from turning a mean into infinity.
_PIXELS = (-3, -2, -1)
_WINDOW = 7


def mse(prediction: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return np.square(prediction - truth).mean(axis=_PIXELS, dtype=np.float64)


def mae(prediction: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return np.abs(prediction - truth).mean(axis=_PIXELS, dtype=np.float64)


def psnr(squared_error: np.ndarray) -> np.ndarray:
    return -10 * np.log10(np.maximum(squared_error, 10 ** (-HIGHEST_PSNR / 10)))


def ssim(prediction: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """scikit-image's default: 7×7 uniform windows. A frame of height 1 has windows of 7."""
    shape = truth.shape[-2:] if truth.shape[-3] == 1 else truth.shape[-3:]
    if min(shape[:-1]) < _WINDOW:
        raise mismatch("Frames for SSIM", f"sides of at least {_WINDOW}", truth.shape[-3:-1])
    pairs = zip(prediction.reshape(-1, *shape), truth.reshape(-1, *shape), strict=True)
    values = [structural_similarity(a, b, data_range=1, channel_axis=-1) for a, b in pairs]
    return np.reshape(values, truth.shape[:-3])


def score(prediction: np.ndarray, truth: np.ndarray) -> dict[str, np.ndarray]:
    squared = mse(prediction, truth)
    return {
        "mse": squared,
        "mae": mae(prediction, truth),
        "psnr": psnr(squared),
        "ssim": ssim(prediction, truth),
    }
