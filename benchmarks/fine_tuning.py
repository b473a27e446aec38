"""Measures what fine-tuning the preset video gains on your footage, and from how much of it.

The last 100 frames of each video are kept for scoring. A run trains on the frames just before
them, as `train.py --init_from=video --dataset=videos` does on a single video.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import fdtn_tf
from benchmarks import looks, perceptual
from benchmarks.timing import table
from fdtn_tf.runtime.predictor import Predictor

_TEST_FRAMES, _WINDOWS = 100, 32
_STEPS = 1, 4
_PSNR, _LPIPS = (looks.SCORES.index(name) for name in ("PSNR (dB)", "LPIPS"))


def _rows(given: argparse.Namespace) -> Iterator[tuple]:
    preset = fdtn_tf.load("video")
    for video in given.videos:
        least = min(given.frames) + _TEST_FRAMES
        (clip,) = looks.read_clips(video, looks.USUAL_SIDE, least, most_frames=sys.maxsize)
        earlier, test = clip[:-_TEST_FRAMES], clip[-_TEST_FRAMES:]
        for count in (count for count in given.frames if count <= len(earlier)):
            tuned = _fine_tuned(earlier[-count:], given.train_steps)
            methods = {"preset": preset.predict, "tuned": tuned.predict}
            scores = looks.score_clip(methods, test, _STEPS, given.lpips, _WINDOWS)
            (before, after), (later_before, later_after) = scores
            gains = after[_PSNR] - before[_PSNR], later_after[_PSNR] - later_before[_PSNR]
            looked = f"{before[_LPIPS]:.4f} to {after[_LPIPS]:.4f}"
            yield video.name, count, f"{before[_PSNR]:.2f}", *(f"{g:+.2f}" for g in gains), looked


def _fine_tuned(frames: np.ndarray, steps: int) -> Predictor:
    with tempfile.TemporaryDirectory() as scratch:
        np.save(footage := Path(scratch, "footage.npy"), frames)
        flags = {"dataset": "videos", "data_dir": footage, "run_dir": Path(scratch, "run")}
        return fdtn_tf.load(fdtn_tf.train(init_from="video", train_steps=steps, **flags).run_dir)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.fine_tuning", description=__doc__)
    add = parser.add_argument
    add("videos", type=Path, nargs="+", help="Video files. Each is held in memory, at 256 pixels.")
    add("--frames", type=int, nargs="+", default=[200, 1300], help="Amounts of footage to try.")
    add("--train_steps", type=int, default=500)
    add("--no_lpips", dest="lpips", action="store_false", help="Needs no PyTorch.")
    given = parser.parse_args()
    if given.lpips:
        perceptual.load()
    header = "Video", "Frames", "Preset (dB)", "Gain, next frame", "Gain, fourth", "LPIPS, next"
    table("Fine-tuning", header, _rows(given))


if __name__ == "__main__":
    try:
        main()
    except fdtn_tf.FdtnError as error:
        sys.exit(f"error: {error}")
