"""The protocol by which predicted frames are scored on footage."""

import itertools
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
from skimage.metrics import structural_similarity

from benchmarks import perceptual
from benchmarks.peers import Fill
from fdtn_tf import FdtnError
from fdtn_tf.data.segments import with_channels
from fdtn_tf.evaluation.methods import Method
from fdtn_tf.media.frames import to_bytes
from fdtn_tf.media.read import find_footage, open_footage
from fdtn_tf.runtime.between import Between
from fdtn_tf.runtime.predictor import Predictor

CONTEXT = 6
USUAL_SIDE = 256
SCORES = "PSNR (dB)", "SSIM", "LPIPS", "Sharpness"
_FRAMES, _WINDOWS, _BETWEEN_FRAMES = 100, 8, 7  # Per clip.
_SMALLEST_ERROR = 1e-5  # 50 dB, so that a still clip cannot decide the mean.


def scaled(frame: np.ndarray, short_side: int) -> np.ndarray:
    """As uint8 RGB with that `short_side`. It is enlarged only for a side above `USUAL_SIDE`."""
    scale = short_side / min(frame.shape[:2])
    scale = scale if short_side > USUAL_SIDE else min(scale, 1)
    sampling = cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA
    frame = with_channels(to_bytes(frame), 3)
    return cv2.resize(frame, None, fx=scale, fy=scale, interpolation=sampling)


def read_clips(
    folder: Path, short_side: int, least_frames: int, most_frames: int = _FRAMES
) -> Iterator[np.ndarray]:
    """The `scaled` start of each clip that is long enough."""
    found = False
    for name in find_footage(folder):
        frames = itertools.islice(open_footage(folder / name).frames(), most_frames)
        if len(clip := [scaled(frame, short_side) for frame in frames]) >= least_frames:
            found = True
            yield np.stack(clip)
    if not found:
        raise FdtnError(f"{folder} has no clip of at least {least_frames} frames.")


def fill_by(predictor: Predictor) -> Fill:
    """Makes the middle frames as `fdtn retime` does."""

    def fill(frames: np.ndarray) -> list[np.ndarray]:
        pairs = itertools.accumulate(
            frames[2:], Between.onward, initial=predictor.between(*frames[:2])
        )
        return [pair.at(0.5) for pair in pairs]

    return fill


def score_clip(
    methods: Mapping[str, Method],
    clip: np.ndarray,
    steps: Sequence[int],
    with_lpips: bool,
    count: int = _WINDOWS,
) -> np.ndarray:
    """`[steps, methods, SCORES]`, over `count` even windows. PSNR is that of the mean error."""
    windows = []
    for now in np.unique(np.linspace(CONTEXT, len(clip) - max(steps), count).astype(int)):
        futures = [method(clip[now - CONTEXT : now], max(steps)) for method in methods.values()]
        windows.append(
            [
                _measure([future[step - 1] for future in futures], clip[now + step - 1], with_lpips)
                for step in steps
            ]
        )
    return _scores(np.mean(windows, axis=0))


def score_between(methods: Mapping[str, Fill], clip: np.ndarray, with_lpips: bool) -> np.ndarray:
    """`[methods, SCORES + 1]`: the first odd frames made again from the even ones, and the ms."""
    real, made, milliseconds = clip[: 2 * _BETWEEN_FRAMES + 1 : 2], [], []
    for method in methods.values():
        method(real[:2])  # The first call at a size sets it up.
        began = time.perf_counter()
        made.append(method(real))
        milliseconds.append(1000 * (time.perf_counter() - began) / len(made[-1]))
    measured = [
        _measure(list(frames), clip[2 * number + 1], with_lpips)
        for number, frames in enumerate(zip(*made, strict=True))
    ]
    return np.column_stack([_scores(np.mean(measured, axis=0)), milliseconds])


def _scores(means: np.ndarray) -> np.ndarray:
    """`SCORES` on the last axis, from the means of `_measure`."""
    error, ssim, lpips, edges, true_edges = np.moveaxis(means, -1, 0)
    psnr = -10 * np.log10(np.maximum(error, _SMALLEST_ERROR))
    return np.stack([psnr, ssim, lpips, edges / (true_edges + 1e-6)], axis=-1)


def _measure(frames: list[np.ndarray], truth: np.ndarray, with_lpips: bool) -> np.ndarray:
    columns = [
        [cv2.norm(frame, truth, cv2.NORM_L2SQR) / (255**2 * truth.size) for frame in frames],
        [structural_similarity(frame, truth, channel_axis=2) for frame in frames],
        perceptual.distances(frames, truth) if with_lpips else [np.nan] * len(frames),
        [_edge_strength(frame) for frame in frames],
        [_edge_strength(truth)] * len(frames),
    ]
    return np.transpose(columns)


def _edge_strength(frame: np.ndarray) -> float:
    """The mean difference between neighbouring pixels, down plus across."""
    down, across = cv2.absdiff(frame[1:], frame[:-1]), cv2.absdiff(frame[:, 1:], frame[:, :-1])
    return float(down.mean() + across.mean())
