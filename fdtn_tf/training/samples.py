"""The picture of sample predictions in a run folder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from fdtn_tf.evaluation import metrics, pictures

_CLIPS = 4
_MOST_STEPS = 8
_DPI = 100
_LEFT, _TOP, _GAP = 150, 30, 10  # Pixels: for the labels, and between two clips.


def moving_clips(batches: Sequence[np.ndarray]) -> np.ndarray:
    """A few clips of `batches` `[B, T, H, W, C]`, spread over the quarter that changes most.

    The very busiest would often be cuts, and crops of one moment.
    """
    clips = [clip for batch in batches for clip in batch]
    change = np.nan_to_num([metrics.mae(clip[-2], clip[-1]) for clip in clips])
    busy = np.argsort(-change, kind="stable")[: max(_CLIPS, len(clips) // 4)]
    return np.stack(
        [clips[part[len(part) // 2]] for part in np.array_split(busy, _CLIPS) if part.size]
    )


def draw(truth: np.ndarray, prediction: np.ndarray, file: Path) -> None:
    """Three labelled rows per clip: the truth, the prediction, and the error."""
    clips = list(map(pictures.panels, truth, prediction))
    steps = pictures.shown_steps(clips[0].shape[1], _MOST_STEPS)
    height, width = clips[0].shape[2:4]
    block = len(pictures.PANELS) * height + _GAP
    size = _LEFT + len(steps) * width, _TOP + len(clips) * block
    figure = Figure((size[0] / _DPI, size[1] / _DPI), _DPI)

    def label(x: float, y: float, text: str, align: str) -> None:
        figure.text(x / size[0], 1 - y / size[1], text, ha=align, va="center")

    for column, step in enumerate(steps):
        title = "time runs downward" if truth.shape[2] == 1 else f"step {step + 1}"
        label(_LEFT + (column + 0.5) * width, _TOP / 2, title, "center")
    for number, panels in enumerate(clips):
        top = _TOP + number * block
        image = np.vstack([np.hstack(row[steps]) for row in panels])
        figure.figimage(image, _LEFT, size[1] - top - len(image), origin="upper")
        for row, title in enumerate(pictures.PANELS):
            label(_LEFT - _GAP, top + (row + 0.5) * height, f"clip {number + 1}: {title}", "right")
    figure.savefig(file, dpi=_DPI)
