"""Video frame prediction by phase arithmetic. Start with `fdtn_tf.load`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from fdtn_tf.errors import FdtnError

if TYPE_CHECKING:
    from fdtn_tf.runtime.predictor import Predictor

__all__ = ["FdtnError", "load"]


def load(source: str | os.PathLike[str] = "video", threads: int | None = None) -> Predictor:
    """Opens a preset, a run folder, a SavedModel or a `.tflite` file for prediction.

    Presets and `.tflite` files need no TensorFlow. `threads` bounds LiteRT's threads; the
    default is one per core, up to four.
    """
    from fdtn_tf.runtime.sources import open_predictor  # Deferred so that `--help` is instant.

    return open_predictor(source, threads)
