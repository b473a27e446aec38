"""The clips that a run validates on, and the scores of weights on them."""

import concurrent.futures
import math

import numpy as np
import tensorflow as tf

from fdtn_tf.config import RunConfig
from fdtn_tf.data.batches import batch_maker
from fdtn_tf.evaluation import methods, metrics
from fdtn_tf.interpolators.base import Interpolator
from fdtn_tf.runtime.scaling import Scale
from fdtn_tf.training.trainer import Trainer


class Validation:
    """The same batches for the whole of a run.

    Attributes:
        batches: Clips `[B, T, H, W, C]`.
        reference: What a model must beat: "copying", or for an interpolator "averaging".
        reference_psnr: Its `val_psnr`.
    """

    def __init__(self, config: RunConfig, trainer: Trainer) -> None:
        make = batch_maker(config.data, "validation")
        self.batches = [make(index) for index in range(config.training.validation_batches)]
        self._trainer, self._limits = trainer, config.data.value_limits
        self._predict = tf.function(trainer.predict_step, autograph=False)
        self._truths = [np.asarray(trainer.network.split(clips)[1]) for clips in self.batches]
        interpolates = isinstance(trainer.network, Interpolator)
        self.reference = "averaging" if interpolates else "copying"
        method = methods.average if interpolates else methods.copy_last
        errors = [
            metrics.mse(method(np.asarray(seen), len(truth)), truth)
            for clips, truths in zip(self.batches, self._truths, strict=True)
            for seen, truth in zip(trainer.network.split(clips)[0], truths, strict=True)
        ]
        self.reference_psnr = _mean_psnr(np.array(errors))

    def prepare(self) -> None:
        """Builds the graph on another thread, while the first step has TensorFlow optimise its own.

        An error there is dropped, since `scores` meets it again.
        """
        worker = concurrent.futures.ThreadPoolExecutor(1)
        worker.submit(self._predict, self.batches[0])
        worker.shutdown(wait=False)

    def scores(self) -> dict[str, float]:
        """Of the trainer's present weights: the `val_…` entries of a line of the metrics."""
        parts, errors = [], []
        for clips, truth in zip(self.batches, self._truths, strict=True):
            looks = self._predict(clips)
            parts.append(self._trainer.scores(looks, clips))
            errors.append(metrics.mse(looks["frame"].numpy(), truth))
        scores = {name: float(np.mean([part[name] for part in parts])) for name in parts[0]}
        scores["psnr"] = _mean_psnr(np.array(errors))
        if len(self._limits) == 2:  # Channels with ranges of their own have no unit in common.
            span = Scale.from_limits(self._limits).span[0]
            scores["rmse"] = float(span * np.sqrt(np.nanmean(errors)))
        return {f"val_{name}": value for name, value in scores.items()}

    def predictions(self, clips: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The targets in `clips`, and what the present weights make of them."""
        size = len(self.batches[0])  # Another batch size would need another graph.
        whole_batches = np.resize(clips, (math.ceil(len(clips) / size), size, *clips.shape[1:]))
        frames = np.concatenate([self._predict(batch)["frame"] for batch in whole_batches])
        return np.asarray(self._trainer.network.split(clips)[1]), frames[: len(clips)]


def _mean_psnr(errors: np.ndarray) -> float:
    """As `fdtn evaluate` has it: the mean over the frames that are not wholly missing."""
    known = errors[~np.isnan(errors)]
    return float(metrics.psnr(known).mean()) if known.size else math.nan
