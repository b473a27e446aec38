"""Video frame prediction by phase arithmetic. Start with `fdtn_tf.load`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from fdtn_tf.errors import FdtnError
from fdtn_tf.registry import register_architecture, register_dataset

if TYPE_CHECKING:
    from fdtn_tf.models.network import Network
    from fdtn_tf.runtime.predictor import Predictor
    from fdtn_tf.training.result import TrainingResult

__all__ = ["FdtnError", "load", "load_keras", "register_architecture", "register_dataset", "train"]


def load(
    source: str | os.PathLike[str] = "video",
    threads: int | None = None,
    device: str = "cpu",
    smooth: bool | None = None,
) -> Predictor:
    """Opens a preset, a run folder, a SavedModel or a `.tflite` file for prediction.

    Presets and `.tflite` files need no TensorFlow. A run folder is converted to TFLite the first
    time, and then comes from a cache. A SavedModel runs on TensorFlow.

    Args:
        source: A preset's name or a path.
        threads: LiteRT's threads. The default is one per core, up to four.
        device: `"gpu"` runs a preset, a run or a `--target=gpu` export on LiteRT's GPU backend.
        smooth: Predict the frame with the least squared error, which is blurred where the model is
            unsure, and not the sharp one. It suits measurements, and is the default for fields.
            Only `fdtn_local` draws sharply, so other models are the same either way.

    Raises:
        FdtnError: The source is missing or damaged, or there is no such device.
    """
    from fdtn_tf.runtime.sources import open_predictor  # Deferred so that `--help` is instant.

    predictor = open_predictor(source, threads, device)
    return predictor.smoothed(smooth)


def load_keras(source: str | os.PathLike[str] = "video") -> Network:
    """Opens a preset or a run folder as a trainable Keras model, with its best weights.

    It needs the `train` extra. `model(frames, steps=4)` takes float32 `[B, T, H, W, C]` in [0, 1],
    and gives `[B, steps, H, W, C]`. Unlike `load`, it does not scale the values of arrays.

    Raises:
        FdtnError: If `source` is neither, or its architecture is a user's and is not registered.
    """
    from fdtn_tf import catalog, runs  # Deferred, so that `import fdtn_tf` stays light.

    run = runs.find_run(os.fspath(source))
    return catalog.resolve("fdtn_tf.models.storage:restore")(run)


def train(*, flagfile: str | os.PathLike[str] | None = None, **flags: Any) -> TrainingResult:
    """Trains exactly as `train.py` does. The same call again resumes the run.

    It needs the `train` extra. `fdtn_tf.train(dataset="morse", train_steps=500)` is
    `python train.py --dataset=morse --train_steps=500`.

    Args:
        flagfile: A file of flags, one per line. Keywords take precedence over it.
        **flags: Any flags that `fdtn train --help` lists, such as `arch`, `dataset`, `data_dir`,
            `run_dir`, `init_from`, `max_minutes` and `overwrite`. None stands for the default.

    Returns:
        The run folder as `run_dir`, which `load` opens, the best line of its `metrics.jsonl` as
        `best`, whether it has `finished`, and its `gain_over_copying` and `gain_over_start` in dB.

    Raises:
        FdtnError: For an unknown or invalid flag, unusable data, a run folder that holds a run
            with other settings, or a loss that is not finite.
    """
    # Deferred, so that `import fdtn_tf` stays light.
    from fdtn_tf.cli.train import read_flagfile
    from fdtn_tf.training import launch

    given = {name: value for name, value in flags.items() if value is not None}
    return launch.train(**(read_flagfile(flagfile) if flagfile else {}) | given)
