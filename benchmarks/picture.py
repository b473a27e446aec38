"""Pictures that show each method's frame beside the true one."""

from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np

from benchmarks.looks import CONTEXT
from benchmarks.peers import Fill
from fdtn_tf import files
from fdtn_tf.evaluation import pictures
from fdtn_tf.evaluation.methods import Method
from fdtn_tf.media.frames import to_unit

_TILE = 240, 270  # Three of them fit a page of the manual without being scaled.
_TRUTH = "The true frame"
_ROWS = ("Freezing", "Blending", "FFmpeg minterpolate"), ("DIS medium", "fdtn-tf", _TRUTH)
_TITLE_HEIGHT, _MARGIN = 30, 3


def of_predictions(methods: Mapping[str, Method], clip: np.ndarray, file: Path) -> None:
    """The next frame of each method beside the truth, each above its error."""
    truth = clip[CONTEXT:][:1]
    frames = {"Truth": truth} | {name: each(clip[:CONTEXT], 1) for name, each in methods.items()}
    columns = []
    for name, made in frames.items():
        _, frame, error = pictures.panels(to_unit(truth), to_unit(made))[:, 0]
        columns.append(_titled(np.vstack([frame, error]), name))
    _write(np.hstack(columns), file)


def of_frames_between(methods: Mapping[str, Fill], clip: np.ndarray, file: Path) -> None:
    """The second frame of `clip` as each method makes it again, unscaled, where most moves."""
    frames = {name: fill(clip[:3:2])[0] for name, fill in methods.items()}
    frames[_TRUTH] = clip[1]
    part = _busiest_part(clip[0], clip[2])
    rows = [np.hstack([_titled(frames[name][part], name) for name in row]) for row in _ROWS]
    _write(np.vstack(rows), file)


def _busiest_part(before: np.ndarray, after: np.ndarray) -> tuple[slice, slice]:
    height, width = np.minimum(_TILE, before.shape[:2]).tolist()
    change = cv2.absdiff(before, after).mean(axis=2)
    means = cv2.boxFilter(change, -1, (width, height), anchor=(0, 0))
    corners = means[: len(change) - height + 1, : change.shape[1] - width + 1]
    top, left = np.unravel_index(corners.argmax(), corners.shape)
    return slice(top, top + height), slice(left, left + width)


def _titled(image: np.ndarray, title: str) -> np.ndarray:
    margins = (_TITLE_HEIGHT, 0), (_MARGIN, _MARGIN), (0, 0)
    tile, origin = np.pad(image, margins, constant_values=255), (_MARGIN, _TITLE_HEIGHT - 8)
    return cv2.putText(
        tile, title, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.6, (0, 0, 0), 1, cv2.LINE_AA
    )


def _write(image: np.ndarray, file: Path) -> None:
    with files.staged(file) as draft:
        draft.write_bytes(cv2.imencode(file.suffix, image[..., ::-1])[1].data)
