"""Compares a model with copying and with OpenCV's DIS optical flow on your footage.

Prints the quality of frames predicted from six, and then the time per frame of a stream.
"""

import argparse
import itertools
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import cv2
import numpy as np

import fdtn_tf
from benchmarks import looks, peers, perceptual, picture
from benchmarks.looks import CONTEXT
from benchmarks.timing import table
from fdtn_tf import FdtnError, files
from fdtn_tf.evaluation.methods import Method, copy_last
from fdtn_tf.runtime.predictor import Predictor

_SIZES = (256, 448), (720, 1280), (1080, 1920)
_TIMED_FRAMES, _ROUNDS = 30, 5
_COPYING = "Copying"


def quality(methods: Mapping[str, Method], given: argparse.Namespace) -> None:
    """Prints a table for each step."""
    clips = looks.read_clips(given.footage, given.short_side, CONTEXT + max(given.steps))
    scores = np.array([looks.score_clip(methods, c, given.steps, given.lpips) for c in clips])
    copying = list(methods).index(_COPYING)
    for step, of_step in zip(given.steps, scores.swapaxes(0, 1), strict=True):
        worst = np.min(of_step[..., 0] - of_step[:, [copying], 0], axis=0)
        rows = (
            (name, f"{psnr:.2f}", f"{ssim:.3f}", f"{lpips:.4f}", f"{sharp:.2f}", f"{loss:+.2f}")
            for name, (psnr, ssim, lpips, sharp), loss in zip(
                methods, of_step.mean(axis=0), worst, strict=True
            )
        )
        header = "Method", *looks.SCORES, "Worst clip against copying (dB)"
        table(f"Frame {step}, on {len(scores)} clips", header, rows)


def between(methods: Mapping[str, peers.Fill], given: argparse.Namespace) -> None:
    """Prints the table of frames that are made between two real ones."""
    clips = looks.read_clips(given.footage, given.short_side, least_frames=3)
    scores = np.array([looks.score_between(methods, clip, given.lpips) for clip in clips])
    rows = (
        (name, f"{psnr:.2f}", f"{ssim:.3f}", f"{lpips:.4f}", f"{sharp:.2f}", taken)
        for name, (psnr, ssim, lpips, sharp, taken) in zip(methods, scores.mean(0), strict=True)
    )
    table(f"Frames between, on {len(scores)} clips", ("Method", *looks.SCORES, "ms"), rows)


def speed(
    ours: Mapping[str, Predictor], others: Mapping[str, Method], clip: np.ndarray
) -> Iterator[tuple]:
    """Milliseconds from a new uint8 frame to the predicted one."""
    for height, width in _SIZES:
        frames = np.stack([cv2.resize(frame, (width, height)) for frame in clip[:_TIMED_FRAMES]])
        rounds = [  # The methods take turns, so that a busy moment hits them alike.
            [
                _per_frame(method, frames)
                for method in (*map(_streamed, ours.values()), *others.values())
            ]
            for _ in range(_ROUNDS)
        ]
        yield f"{height}×{width}", *np.median(rounds, axis=0).tolist()


def _streamed(predictor: Predictor) -> Method:
    stream = predictor.stream()

    def predict(frames: np.ndarray, _: int) -> np.ndarray:
        stream.push(frames[-1])
        return stream.predict()

    return predict


def _per_frame(method: Callable[[np.ndarray, int], object], frames: np.ndarray) -> float:
    """The mean in milliseconds, once the method has a full context."""
    seconds = []
    for now in range(2, len(frames) + 1):
        began = time.perf_counter()
        method(frames[now - 2 : now], 1)
        seconds.append(time.perf_counter() - began)
    return 1000 * float(np.mean(seconds[CONTEXT - 1 :]))


def _chosen_clip(given: argparse.Namespace) -> np.ndarray:
    """The frames that are timed and drawn."""
    least = given.start + (3 if given.between else CONTEXT + 1)
    clips = looks.read_clips(given.footage, given.short_side, least, given.start + _TIMED_FRAMES)
    *_, clip = itertools.islice(clips, given.clip + 1)
    return clip[given.start :]


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.optical_flow", description=__doc__)
    add = parser.add_argument
    add("footage", type=Path, help="A video, or a folder of videos or frame folders.")
    add("--model", default="video")
    add("--threads", type=int, default=2)
    add("--short_side", type=int, default=looks.USUAL_SIDE, help="Clips are scaled to this.")
    add("--steps", type=int, nargs="+", default=[1, 4], help="The frames ahead to score.")
    add("--no_lpips", dest="lpips", action="store_false", help="Needs no PyTorch.")
    add("--only", choices=["quality", "speed", "picture"])
    add("--between", action="store_true", help="Score `interpolate` instead of prediction.")
    add("--picture", type=Path, help="A new .png or .jpg file to draw a clip in.")
    add("--clip", type=int, default=0, help="Which clip is timed and drawn.")
    add("--start", type=int, default=0, help="The first frame of that clip that is used.")
    return parser.parse_args()


def main() -> None:
    given = _arguments()
    if given.picture:
        files.check_free(given.picture, overwrite=False)
    cv2.setNumThreads(given.threads)
    predictor = fdtn_tf.load(given.model, given.threads)
    if given.lpips and given.only in (None, "quality"):
        perceptual.load()
    clip = _chosen_clip(given)
    if given.between:
        fillers = {"fdtn-tf": looks.fill_by(predictor)} | peers.fillers()
        if given.only != "picture":
            between(fillers, given)
        if given.picture:
            picture.of_frames_between(fillers, clip, given.picture)
        return
    ours = {"fdtn-tf": predictor, "fdtn-tf, smooth": predictor.smoothed()}
    others = peers.optical_flow()
    methods = {name: each.predict for name, each in ours.items()} | others | {_COPYING: copy_last}
    if given.only in (None, "quality"):
        quality(methods, given)
    if given.only in (None, "speed"):
        table("Milliseconds per frame", ("Size", *ours, *others), speed(ours, others, clip))
    if given.picture:
        shown = {name: methods[name] for name in (_COPYING, "DIS medium", "fdtn-tf")}
        picture.of_predictions(shown, clip, given.picture)


if __name__ == "__main__":
    try:
        main()
    except FdtnError as error:
        sys.exit(f"error: {error}")
