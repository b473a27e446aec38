"""Scores per frame. Frames are floats `[..., H, W, C]` in [0, 1]."""

import cv2
import numpy as np
from skimage.metrics import structural_similarity

HIGHEST_PSNR = 60.0  # Keeps identical frames from turning a mean into infinity.
_PIXELS = (-3, -2, -1)
_WINDOW = 7  # The side of scikit-image's SSIM window.
# MS-SSIM's constants, as Wang et al. give them.
_GAUSSIAN, _SIGMA = 11, 1.5
_C1, _C2 = 0.01**2, 0.03**2  # Keep the luminance and the structure term finite on black and flat.
_SCALE_WEIGHTS = 0.0448, 0.2856, 0.3001, 0.2363, 0.1333
# At this side or less, the coarsest scale has no room for one window.
_TOO_SMALL = (_GAUSSIAN - 1) * 2 ** (len(_SCALE_WEIGHTS) - 1)


def mse(prediction: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The mean squared error of each frame, `[...]`."""
    return np.square(prediction - truth).mean(axis=_PIXELS, dtype=np.float64)


def mae(prediction: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The mean absolute error of each frame, `[...]`."""
    return np.abs(prediction - truth).mean(axis=_PIXELS, dtype=np.float64)


def psnr(squared_error: np.ndarray) -> np.ndarray:
    """In dB, from each frame's `mse`, and at most `HIGHEST_PSNR`."""
    return -10 * np.log10(np.maximum(squared_error, 10 ** (-HIGHEST_PSNR / 10)))


def ssim(prediction: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """scikit-image's default: uniform windows of 7×7, or 7 at height 1. NaN if too small."""
    shape = truth.shape[-2:] if truth.shape[-3] == 1 else truth.shape[-3:]
    if min(shape[:-1]) < _WINDOW:
        return np.full(truth.shape[:-3], np.nan)
    pairs = zip(prediction.reshape(-1, *shape), truth.reshape(-1, *shape), strict=True)
    values = [structural_similarity(a, b, data_range=1, channel_axis=-1) for a, b in pairs]
    return np.reshape(values, truth.shape[:-3])


def ms_ssim(prediction: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Wang et al. (2003): five scales, 11×11 Gaussian windows. NaN for a side under 161 pixels."""
    if min(truth.shape[-3:-1]) <= _TOO_SMALL:
        return np.full(truth.shape[:-3], np.nan)
    a, b = (np.moveaxis(x, -1, -3).reshape(-1, *truth.shape[-3:-1]) for x in (prediction, truth))
    values = [_ms_ssim_of_plane(*pair) for pair in zip(a, b, strict=True)]
    return np.reshape(values, (*truth.shape[:-3], -1)).mean(axis=-1)


def _ms_ssim_of_plane(a: np.ndarray, b: np.ndarray) -> float:
    def local(plane: np.ndarray) -> np.ndarray:
        rim = _GAUSSIAN // 2
        return cv2.GaussianBlur(plane, (_GAUSSIAN, _GAUSSIAN), _SIGMA)[rim:-rim, rim:-rim]

    def halved(plane: np.ndarray) -> np.ndarray:
        plane = np.pad(plane, [(0, side % 2) for side in plane.shape], "edge")
        return cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)

    result = 1.0
    for scale, weight in enumerate(_SCALE_WEIGHTS, 1):
        mean_a, mean_b = local(a), local(b)
        product, squares = 2 * mean_a * mean_b, mean_a**2 + mean_b**2
        term = (2 * local(a * b) - product + _C2) / (local(a * a + b * b) - squares + _C2)
        if scale == len(_SCALE_WEIGHTS):
            term *= (product + _C1) / (squares + _C1)
        result *= max(0.0, float(term.mean())) ** weight
        a, b = halved(a), halved(b)
    return result


def score(prediction: np.ndarray, truth: np.ndarray) -> dict[str, np.ndarray]:
    """`frame_mse` and `frame_mae` are sums over a frame, as work on Moving MNIST reports them."""
    squared, absolute = mse(prediction, truth), mae(prediction, truth)
    values = np.prod(truth.shape[-3:])
    return {
        "mse": squared,
        "mae": absolute,
        "psnr": psnr(squared),
        "ssim": ssim(prediction, truth),
        "ms_ssim": ms_ssim(prediction, truth),
        "frame_mse": squared * values,
        "frame_mae": absolute * values,
    }
