"""Compares a model with copying and with OpenCV's DIS optical flow on your footage.

Prints the quality of four frames predicted from six, and then the time per frame of a stream.
"""

import argparse
import itertools
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

import cv2
import numpy as np

from benchmarks.timing import milliseconds, table
from fdtn_tf import FdtnError, catalog, files
from fdtn_tf.data import videos
from fdtn_tf.evaluation import metrics, pictures
from fdtn_tf.evaluation.methods import Method, copy_last
from fdtn_tf.media.frames import to_unit
from fdtn_tf.runtime.predictor import Predictor
from fdtn_tf.runtime.sources import open_predictor

CONTEXT, STEPS = 6, 4
_SIZES = (256, 448), (720, 1280)


class Dis:
    """Each pixel keeps the motion that it had between the last two frames."""

    def __init__(self, preset: int) -> None:
        self.estimator = cv2.DISOpticalFlow.create(preset)

    def __call__(self, frames: np.ndarray, steps: int) -> np.ndarray:
        earlier, newest = (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames[-2:])
        back = self.estimator.calc(newest, earlier, None)
        offset, future = None, []
        for _ in range(steps):
            # The motion that counts is that of the place a pixel comes from, so look twice.
            guess = back if offset is None else offset + _fetch(back, offset)
            step = _fetch(back, guess)
            offset = step if offset is None else offset + step
            future.append(_fetch(frames[-1], offset))
        return np.stack(future)


def _fetch(image: np.ndarray, offset: np.ndarray) -> np.ndarray:
    mode = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
    return cv2.remap(image, offset, None, mode, borderMode=cv2.BORDER_REPLICATE)


def quality(methods: Mapping[str, Method], clips: Iterator[np.ndarray]) -> Iterator[tuple]:
    scores: dict[str, list] = {name: [] for name in methods}
    for clip in clips:
        truth = to_unit(clip[CONTEXT:])
        for name, method in methods.items():
            future = to_unit(method(clip[:CONTEXT], STEPS))
            psnr = metrics.psnr(metrics.mse(future, truth))
            scores[name].append([*psnr, metrics.ssim(future[0], truth[0])])
    for name, rows in scores.items():
        *psnr, ssim = np.mean(rows, axis=0)
        yield name, *(f"{value:.2f}" for value in psnr), f"{ssim:.3f}"


def speed(predictor: Predictor, peers: Mapping[str, Method], clip: np.ndarray) -> Iterator[tuple]:
    for height, width in _SIZES:
        frames = np.stack([cv2.resize(frame, (width, height)) for frame in clip])
        stream = predictor.stream()
        streamed = {"model": lambda pair, _, s=stream: s.push(pair[1]) or s.predict()}
        pairs = [frames[at : at + 2] for at in range(len(frames) - 1)]
        rounds = [  # The methods take turns, so that a busy moment hits them alike.
            [
                milliseconds(lambda m=method, p=pairs: [m(pair, 1) for pair in p], 0.3)
                for method in (streamed | peers).values()
            ]
            for _ in range(5)
        ]
        yield f"{height}×{width}", *(np.median(rounds, axis=0) / len(pairs)).tolist()


def draw(methods: Mapping[str, Method], clip: np.ndarray, file: Path) -> None:
    """The next frame of each method beside the truth, each above its error."""
    truth, columns = to_unit(clip[CONTEXT:][:1]), []
    for name, method in ({"truth": lambda *_: clip[CONTEXT:][:1]} | methods).items():
        _, frame, error = pictures.panels(truth, to_unit(method(clip[:CONTEXT], 1)))[:, 0]
        title = np.full((34, *frame.shape[1:]), 255, np.uint8)
        cv2.putText(title, name, (6, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (0, 0, 0), 1, cv2.LINE_AA)
        columns.append(np.vstack([title, frame, error]))
    with files.staged(file) as draft:
        draft.write_bytes(cv2.imencode(file.suffix, np.hstack(columns)[..., ::-1])[1].data)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.optical_flow", description=__doc__)
    parser.add_argument("footage", help="A video, or a folder of videos or frame folders.")
    parser.add_argument("--model", default="video")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--short_side", type=int, default=256, help="Larger clips shrink to this.")
    parser.add_argument("--picture", type=Path, help="A new .png or .jpg file to draw a clip in.")
    parser.add_argument("--clip", type=int, default=0, help="Which clip is timed and drawn.")
    given = parser.parse_args()
    if given.picture:
        files.check_free(given.picture, overwrite=False)
    cv2.setNumThreads(given.threads)
    predictor = open_predictor(given.model, given.threads)
    settings = {"data_dir": given.footage, "channels": 3, "short_side": given.short_side}
    library = videos.sampler(catalog.configure(dataset="videos", **settings).data, "all")

    def clips() -> Iterator[np.ndarray]:
        return (clip for _, clip in library.survey(CONTEXT + STEPS))

    peers = {
        "DIS medium": Dis(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM),
        "DIS ultrafast": Dis(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST),
    }
    copy = {"copy": copy_last}
    ours = {"fdtn-tf": predictor.predict}
    header = "Method", *(f"PSNR {step + 1}" for step in range(STEPS)), "SSIM 1"
    table("Quality", header, quality(ours | peers | copy, clips()))
    *_, clip = itertools.islice(clips(), given.clip + 1)
    table("Milliseconds per frame", ("Size", *ours, *peers), speed(predictor, peers, clip))
    if given.picture:
        draw(copy | {"DIS medium": peers["DIS medium"]} | ours, clip, given.picture)


if __name__ == "__main__":
    try:
        main()
    except FdtnError as error:
        sys.exit(f"error: {error}")
