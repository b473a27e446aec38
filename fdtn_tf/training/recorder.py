"""Validates during training, and writes a run's metrics, weights, checkpoints and pictures."""

import collections
import math
import sys
import time
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from tqdm import tqdm

from fdtn_tf import files
from fdtn_tf.config import RunConfig
from fdtn_tf.data.batches import batch_maker
from fdtn_tf.errors import FdtnError
from fdtn_tf.layers.base import Tensors
from fdtn_tf.runs import Run
from fdtn_tf.training import samples
from fdtn_tf.training.trainer import Trainer

CHECKPOINT_SECONDS = 40


def check_finite(step: int, terms: Tensors, run: Run) -> dict[str, float]:
    """`terms` as plain numbers. Raises an `FdtnError` if one is NaN or infinite."""
    values = {name: float(term) for name, term in terms.items()}
    for name, value in values.items():
        if not math.isfinite(value):
            raise FdtnError(
                f"Training stopped at step {step}: {name} is {value}, not finite. The last good"
                f" weights are kept in {run.folder}. Try a lower --learning_rate."
            )
    return values


class Recorder:
    """Keeps the run folder of a trainer up to date. With `overwrite` it first clears it."""

    def __init__(self, run: Run, config: RunConfig, trainer: Trainer, overwrite: bool) -> None:
        self.run, self.trainer, self.every = run, trainer, config.training.validate_every
        make = batch_maker(config.data, "validation")
        self.validation = [make(index) for index in range(config.training.validation_batches)]
        if overwrite:
            run.clear()
        run.write_config(config)
        self.rows = run.read_metrics()
        self.terms: dict[str, list[float]] = collections.defaultdict(list)
        self.writer = tf.summary.create_file_writer(str(run.tensorboard))
        self.predict = tf.function(trainer.predict_step, autograph=False)
        self.saved_at = time.monotonic()
        if config.training.init_from and not self.rows:
            # The starting weights compete too, so that fine-tuning never ends with worse ones.
            terms = trainer.loss_terms(tf.constant(self.validation[0]))
            self.add(0, check_finite(0, terms, run))

    def add(self, step: int, terms: dict[str, float], final: bool = False) -> None:
        """Takes the loss terms of a step, and validates or saves a checkpoint if that is due."""
        for name, value in terms.items():
            self.terms[name].append(value)
        if final or step % self.every == 0:
            self._validate(step)
        elif time.monotonic() < self.saved_at + CHECKPOINT_SECONDS:
            return
        _save(self.trainer, self.run.checkpoint)
        self.saved_at = time.monotonic()

    def best(self) -> dict[str, Any]:
        """The row of the metrics with the lowest `val_loss`."""
        return min(reversed(self.rows), key=lambda row: row["val_loss"], default={})

    def _validate(self, step: int) -> None:
        scores = [self.trainer.scores(self.predict(clips), clips) for clips in self.validation]
        row = {name: np.mean(values) for name, values in self.terms.items()}
        row |= {f"val_{name}": np.mean([each[name] for each in scores]) for name in scores[0]}
        values = check_finite(step, row, self.run)
        self.terms.clear()
        if values["val_loss"] <= self.best().get("val_loss", math.inf):
            _save(self.trainer.network, self.run.weights)
            with files.staged(self.run.samples) as draft:
                _, truth = self.trainer.network.split(self.validation[0])
                samples.draw(np.asarray(truth), self.predict(self.validation[0]).numpy(), draft)
        self.rows = [old for old in self.rows if old["step"] < step] + [{"step": step} | values]
        self.run.write_metrics(self.rows)
        with self.writer.as_default(step):
            for name, value in values.items():
                tf.summary.scalar(name, value)
        self.writer.flush()
        text = f"step {step}: loss {values['loss']:.4g}, val_loss {values['val_loss']:.4g}"
        tqdm.write(text, sys.stderr)


def _save(model: keras.Model, file: Path) -> None:
    with files.staged(file) as draft:
        try:
            # HDF5 crashes the process if the disk fills under it, so the room is tried first.
            draft.write_bytes(bytes(2**20 + 4 * sum(math.prod(v.shape) for v in model.variables)))
            model.save_weights(draft)
        except OSError as error:
            raise FdtnError(f"{file} could not be written: {error.strerror}.") from error
