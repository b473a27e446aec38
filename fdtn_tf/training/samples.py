"""The picture of sample predictions in a run folder."""

from pathlib import Path

import matplotlib.image
import numpy as np

from fdtn_tf.evaluation.pictures import panels
from fdtn_tf.models.network import Network

_CLIPS = 4


def draw(network: Network, clips: np.ndarray, file: Path) -> None:
    """Three rows per clip: the truth, the prediction, and the error. Time runs to the right."""
    seen, truth = (np.asarray(part) for part in network.split(clips[:_CLIPS]))
    prediction = network(seen, steps=truth.shape[1]).numpy()
    rows = [np.hstack(row) for clip in map(panels, truth, prediction) for row in clip]
    matplotlib.image.imsave(file, np.vstack(rows))
