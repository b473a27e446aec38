"""The picture of sample predictions in a run folder."""

from pathlib import Path

import matplotlib.image
import numpy as np

from fdtn_tf.evaluation.pictures import panels

_CLIPS = 4


def draw(truth: np.ndarray, prediction: np.ndarray, file: Path) -> None:
    """Three rows per clip: the truth, the prediction, and the error. Time runs to the right."""
    rows = [np.hstack(row) for clip in map(panels, truth[:_CLIPS], prediction) for row in clip]
    matplotlib.image.imsave(file, np.vstack(rows))
