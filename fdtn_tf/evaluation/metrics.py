"""Scores per frame. Frames are floats `[..., H, W, C]`, and NaN in the truth is left out."""

import cv2
import numpy as np
from skimage.metrics import structural_similarity

from fdtn_tf.runtime.scaling import Scale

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
    return _mean_where_known(np.square(prediction - truth), truth)


def mae(prediction: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The mean absolute error of each frame, `[...]`."""
    return _mean_where_known(np.abs(prediction - truth), truth)


def _mean_where_known(
    values: np.ndarray, truth: np.ndarray, axes: tuple[int, ...] = _PIXELS
) -> np.ndarray:
    """NaN for a frame whose truth is all missing."""
    known = ~np.isnan(truth)
    if known.all():
        return values.mean(axis=axes, dtype=np.float64)
    count = known.sum(axis=axes)
    return values.sum(axis=axes, dtype=np.float64, where=known) / np.where(count, count, np.nan)


def psnr(squared_error: np.ndarray) -> np.ndarray:
    """In dB, from each frame's `mse`, and at most `HIGHEST_PSNR`."""
    return -10 * np.log10(np.maximum(squared_error, 10 ** (-HIGHEST_PSNR / 10)))


def ssim(prediction: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """scikit-image's default: uniform windows of 7×7, or 7 at height 1. NaN if too small."""
    shape = truth.shape[-2:] if truth.shape[-3] == 1 else truth.shape[-3:]
    if min(shape[:-1]) < _WINDOW:
        return np.full(truth.shape[:-3], np.nan)
    pairs = zip(prediction.reshape(-1, *shape), truth.reshape(-1, *shape), strict=True)
    return np.reshape([_ssim_of_frame(*pair) for pair in pairs], truth.shape[:-3])


def _ssim_of_frame(prediction: np.ndarray, truth: np.ndarray) -> float:
    """Where the truth is missing, both frames are given the same value, and it is not counted."""
    missing = np.isnan(truth)
    if not missing.any():
        return structural_similarity(prediction, truth, data_range=1, channel_axis=-1)
    shared = np.nan_to_num(prediction)
    pair = shared, np.where(missing, shared, truth)
    _, local = structural_similarity(*pair, data_range=1, channel_axis=-1, full=True)
    inner = (slice(_WINDOW // 2, -(_WINDOW // 2)),) * (truth.ndim - 1)
    if not missing[inner].all():  # scikit-image leaves out the rim, where windows do not fit.
        local, missing = local[inner], missing[inner]
    return np.nan if missing.all() else float(local[~missing].mean())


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


def score(
    prediction: np.ndarray, truth: np.ndarray, scale: Scale | None = None
) -> dict[str, np.ndarray]:
    """All scores of frames in [0, 1], or of fields that have a `scale`.

    `frame_mse` and `frame_mae` are sums over a frame, as work on Moving MNIST reports them. The
    errors of fields are in their own units, and their PSNR and SSIM are relative to `scale`.
    """
    squared, absolute = mse(prediction, truth), mae(prediction, truth)
    scores = {"mse": squared, "mae": absolute}
    if scale:
        if truth.shape[-1] > 1:
            errors = np.square(prediction - truth)
            scores["channel_mse"] = _mean_where_known(errors, truth, axes=(-3, -2))
        unit = scale.to_unit(prediction), scale.to_unit(truth)
        scores |= {"psnr": psnr(mse(*unit)), "ssim": ssim(*unit)}
    else:
        likeness = {"ssim": ssim(prediction, truth), "ms_ssim": ms_ssim(prediction, truth)}
        scores |= {"psnr": psnr(squared)} | likeness
    values = np.count_nonzero(~np.isnan(truth), axis=_PIXELS)
    return scores | {"frame_mse": squared * values, "frame_mae": absolute * values}
