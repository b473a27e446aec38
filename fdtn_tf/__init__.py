"""Video frame prediction by phase arithmetic. Start with `fdtn_tf.load`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from fdtn_tf.errors import FdtnError

if TYPE_CHECKING:
    from fdtn_tf.runtime.predictor import Predictor

__all__ = ["FdtnError", "load"]


def load(
    source: str | os.PathLike[str] = "video", threads: int | None = None, device: str = "cpu"
) -> Predictor:
    """Opens a preset, a run folder, a SavedModel or a `.tflite` file for prediction.

    Presets and `.tflite` files need no TensorFlow. A run folder is converted to TFLite the first
    time, and then comes from a cache. A SavedModel runs on TensorFlow.

    Args:
        source: A preset's name or a path.
        threads: LiteRT's threads. The default is one per core, up to four.
        device: `"gpu"` runs a preset, a run or a `--target=gpu` export on LiteRT's GPU backend.
    """
    from fdtn_tf.runtime.sources import open_predictor  # Deferred so that `--help` is instant.

    return open_predictor(source, threads, device)
