"""Scores and times a model on rain radar, beside pysteps. It needs the extra `benchmarks`.

The data is 10 log10 of mm/h, with -15 where it is dry and NaN beyond the radars' reach, in any
form that `--dataset=arrays` takes. A nowcast starts at every seventh frame. Each score is pooled
over a sequence, and then averaged over the sequences.
"""

import argparse
import contextlib
import functools
import io
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

import fdtn_tf
from benchmarks.timing import table
from fdtn_tf.media.arrays import find_sequences

Method = Callable[[np.ndarray, int], np.ndarray]  # From frames `[T, H, W]` and steps to frames.

CONTEXT, STEPS = 6, 12
SCORED_STEPS = 1, 6, 12  # 5, 30 and 60 minutes, at 5 minutes a frame.
DRY = -15.0  # dB.
_EVERY = 7  # Frames between two nowcasts.
_HIT = 0.0  # dB: CSI counts rain of 1 mm/h or more.
_PYSTEPS_FRAMES = 3
_SPROG = {"n_cascade_levels": 6, "precip_thr": -10.0}


def pysteps_methods(threads: int) -> dict[str, Method]:
    """S-PROG and plain extrapolation, both on Lucas-Kanade motion. Gaps count as dry."""
    with contextlib.redirect_stdout(io.StringIO()):
        from pysteps import motion, nowcasts

    def nowcast(frames: np.ndarray, steps: int, name: str) -> np.ndarray:
        recent = np.nan_to_num(frames[-_PYSTEPS_FRAMES:].astype(np.float64), nan=DRY)
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            velocity = motion.get_method("LK")(recent)
            if name == "extrapolation":
                return nowcasts.get_method(name)(recent[-1], velocity, steps)
            return nowcasts.get_method(name)(recent, velocity, steps, num_workers=threads, **_SPROG)

    return {
        "pysteps, S-PROG": functools.partial(nowcast, name="sprog"),
        "pysteps, extrapolation": functools.partial(nowcast, name="extrapolation"),
    }


def copy_last(frames: np.ndarray, steps: int) -> np.ndarray:
    """The nowcast of no change."""
    return frames[-1:].repeat(steps, axis=0)


def score(method: Method, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[float]]:
    """RMSE and CSI at `SCORED_STEPS` on one sequence `[T, H, W]`, and the seconds of each nowcast.

    Where a method gives NaN, it has predicted no rain.
    """
    rows, seconds = [], []
    for now in range(CONTEXT, len(frames) - STEPS, _EVERY):
        seen = frames[now - CONTEXT : now].copy()
        began = time.perf_counter()
        future = method(seen, STEPS)
        seconds.append(time.perf_counter() - began)
        rows.append([_errors(future[step - 1], frames[now + step - 1]) for step in SCORED_STEPS])
    squared, hits, either = np.mean(rows, axis=0).T
    return np.sqrt(squared), hits / either, seconds


def _errors(prediction: np.ndarray, truth: np.ndarray) -> tuple[float, int, int]:
    """The MSE, and the pixels with rain in both frames and in either."""
    known = np.isfinite(truth)
    guess, true = np.fmax(prediction, DRY)[known], truth[known]
    both, either = (guess >= _HIT) & (true >= _HIT), (guess >= _HIT) | (true >= _HIT)
    return float(np.mean((guess - true) ** 2)), int(both.sum()), int(either.sum())


def _rows(methods: dict[str, Method], sequences: Sequence[np.ndarray]) -> Iterator[tuple]:
    for name, method in methods.items():
        rmse, csi, seconds = zip(*(score(method, frames) for frames in sequences), strict=True)
        scores = (", ".join(f"{value:.3f}" for value in np.mean(each, 0)) for each in (rmse, csi))
        yield name, *scores, 1000 * statistics.mean(map(statistics.median, seconds))


def main() -> None:
    """Prints the table."""
    parser = argparse.ArgumentParser("python -m benchmarks.nowcast", description=__doc__)
    parser.add_argument("radar", type=Path, help="A .npy or .npz file, or a folder of them.")
    parser.add_argument("--model", default="video")
    parser.add_argument("--threads", type=int, default=2)
    given = parser.parse_args()
    cv2.setNumThreads(given.threads)
    found = [each for each in find_sequences(given.radar) if each.shape[0] > CONTEXT + STEPS]
    if not found:
        raise fdtn_tf.FdtnError(f"{given.radar} has no sequence of over {CONTEXT + STEPS} frames.")
    predictor = fdtn_tf.load(given.model, given.threads)
    methods: dict[str, Method] = {
        "fdtn-tf": functools.partial(predictor.predict, field=True),
        "fdtn-tf, smooth=False": functools.partial(predictor.smoothed(False).predict, field=True),
    }
    try:
        methods |= pysteps_methods(given.threads)
    except ModuleNotFoundError as error:
        remedy = 'pip install ".[benchmarks]"'
        print(f"pysteps is left out, for want of {error.name}: {remedy}", file=sys.stderr)
    sequences = [each.read(0, each.shape[0])[..., 0] for each in found]
    header = "Method", "RMSE, dB", "CSI", f"ms for {STEPS} frames"
    title = f"Rain radar at steps {', '.join(map(str, SCORED_STEPS))}"
    table(title, header, _rows(methods | {"Copying": copy_last}, sequences))


if __name__ == "__main__":
    try:
        main()
    except fdtn_tf.FdtnError as error:
        sys.exit(f"error: {error}")
