"""The picture of sample predictions in a run folder."""

from pathlib import Path

import matplotlib.image
import numpy as np

from fdtn_tf.layers.base import Network

_CLIPS = 4
_SMALLEST = 64


def draw(network: Network, clips: np.ndarray, file: Path) -> None:
    """Three rows per clip: the truth, the prediction, and their absolute difference.

    Time runs to the right, or downward within each row for frames of height 1.
    """
    seen, truth = (np.asarray(part) for part in network.split(clips[:_CLIPS]))
    prediction = network(seen, steps=truth.shape[1]).numpy()
    tiles = np.stack([truth, prediction, np.abs(prediction - truth)], axis=1)
    if tiles.shape[3] == 1:
        tiles = tiles.swapaxes(2, 3)
    zoom = -(-_SMALLEST // tiles.shape[3])
    tiles = tiles.repeat(zoom, axis=3).repeat(zoom, axis=4)
    tiles = np.pad(tiles, [(0, 0)] * 3 + [(1, 1), (1, 1), (0, 0)], constant_values=0.5)
    rows = [np.hstack(row) for clip in tiles for row in clip]
    picture = np.vstack(rows)
    matplotlib.image.imsave(file, np.broadcast_to(picture, (*picture.shape[:2], 3)).copy())
