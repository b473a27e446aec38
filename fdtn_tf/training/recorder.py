"""Validates during training, and writes a run's metrics, weights, checkpoints and pictures."""

import collections
import dataclasses
import math
import time
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from fdtn_tf import files
from fdtn_tf.config import RunConfig
from fdtn_tf.data import usage
from fdtn_tf.data.batches import batch_maker
from fdtn_tf.errors import FdtnError
from fdtn_tf.layers.base import Tensors
from fdtn_tf.models import storage
from fdtn_tf.runs import Run, find_run
from fdtn_tf.seen import Seen
from fdtn_tf.training import messages, samples
from fdtn_tf.training.result import TrainingResult
from fdtn_tf.training.trainer import Trainer
from fdtn_tf.training.validation import Validation

CHECKPOINT_SECONDS = 40
# The entry of a line of the metrics that counts the validation sets. The first set's lines lack it.
VALIDATION_SET = "validation_set"
_SAME_LOSS = 1e-3  # The share by which two devices may differ on the same weights and clips.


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
    """Keeps the run folder of a trainer up to date. It writes nothing before `begin`.

    Args:
        run: The folder.
        config: The run's settings.
        trainer: At step 0.
        has_first_weights: Whether it has the weights that the run began with, to measure against.
    """

    def __init__(
        self, run: Run, config: RunConfig, trainer: Trainer, has_first_weights: bool
    ) -> None:
        self.run, self.config, self.trainer = run, config, trainer
        self.splits = usage.Splits(config.data)
        self.validation = Validation(config, trainer)
        self.shown = samples.moving_clips(self.validation.batches)
        self.first_scores = self.validation.scores() if has_first_weights else {}
        self.rows: list[dict[str, Any]] = []
        self.terms: dict[str, list[float]] = collections.defaultdict(list)
        self.saved_at = time.monotonic()

    def resume(self) -> None:
        """Takes up the run's metrics. This leaves the trainer with the run's best weights.

        Those are scored again. If the score has changed then so have the validation clips, and
        the earlier lines of the metrics no longer compete.
        """
        self.rows = self.run.read_metrics()
        if best := self.best():
            storage.load_weights(self.trainer.network, self.run.weights)
            scores = self.validation.scores()
            if math.isclose(scores["val_loss"], best["val_loss"], rel_tol=_SAME_LOSS):
                best |= scores | best  # Lines from older releases lack some scores.
            else:
                best |= scores | {VALIDATION_SET: self._validation_set() + 1}
                messages.say(
                    "The validation clips have changed. The best weights so far were scored on the"
                    " new ones, and earlier losses are not compared with later ones."
                )

    def begin(self, step: int, replicas: int, overwrite: bool) -> None:
        """Writes the settings and the record of the data. With `overwrite` it first clears all."""
        run, config = self.run, self.config
        seen = self.splits.seen()
        if step:
            seen |= usage.seen_by(run.read_config())
        elif config.training.init_from:
            seen |= usage.seen_by(find_run(config.training.init_from).read_config())
        messages.announce(config, run, step, replicas, self.splits.describe())
        if leaked := self.splits.trained_in_validation(Seen(seen.training)):
            messages.say(
                f"The model trains or has trained on {len(leaked):,} of the validation sources,"
                f" such as {leaked[0]}, so validation flatters it."
            )
        if overwrite:
            run.clear()
        run.write_config(dataclasses.replace(config, seen=seen))
        if self.rows:
            run.write_metrics(self.rows)
        self.writer = tf.summary.create_file_writer(str(run.tensorboard))
        if config.training.init_from and not step and not self.rows:
            # The starting weights compete too, so that fine-tuning never ends with worse ones.
            # Their `loss` is of a training batch, as later ones are: those are harder.
            clips = batch_maker(config.data, "train", config.training.seed)(0)
            terms = check_finite(0, self.trainer.loss_terms(tf.constant(clips)), run)
            self._record(0, terms | self.first_scores)
        if not self.first_scores and not self.rows:
            self.validation.prepare()

    def add(self, step: int, terms: dict[str, float], final: bool = False) -> None:
        """Takes the loss terms of a step, and validates or saves a checkpoint if that is due."""
        for name, value in terms.items():
            self.terms[name].append(value)
        if final or step % self.config.training.validate_every == 0:
            means = {name: np.mean(values) for name, values in self.terms.items()}
            self._record(step, check_finite(step, means | self.validation.scores(), self.run))
            self.terms.clear()
        elif time.monotonic() < self.saved_at + CHECKPOINT_SECONDS:
            return
        _save(self.trainer, self.run.checkpoint)
        self.saved_at = time.monotonic()

    def end(self, step: int) -> TrainingResult:
        """Says and returns how far the run has come, and what its best weights gain."""
        if not self.rows:  # A run that was killed before it first validated, and then shortened.
            self._record(step, check_finite(step, self.validation.scores(), self.run))
        best, last = self.best(), self.config.training.train_steps
        result = TrainingResult(
            self.run.folder,
            best,
            step,
            step >= last,
            best["val_psnr"] - self.validation.reference_psnr,
            best["val_psnr"] - self.first_scores["val_psnr"] if self.first_scores else None,
        )
        messages.conclude(result, last, self.validation.reference)
        return result

    def best(self) -> dict[str, Any]:
        """The line of the metrics with the lowest `val_loss` on the present validation clips."""
        present = self._validation_set()
        rows = [row for row in self.rows if row.get(VALIDATION_SET, 1) == present]
        return min(reversed(rows), key=lambda row: row["val_loss"], default={})

    def _validation_set(self) -> int:
        return max((row.get(VALIDATION_SET, 1) for row in self.rows), default=1)

    def _record(self, step: int, values: dict[str, float]) -> None:
        is_best = values["val_loss"] <= self.best().get("val_loss", math.inf)
        if is_best:
            _save(self.trainer.network, self.run.weights)
            with files.staged(self.run.samples) as draft:
                samples.draw(*self.validation.predictions(self.shown), draft)
        row = {"step": step} | values
        if (number := self._validation_set()) > 1:
            row[VALIDATION_SET] = number
        self.rows = [old for old in self.rows if old["step"] < step] + [row]
        self.run.write_metrics(self.rows)
        with self.writer.as_default(step):
            for name, value in values.items():
                tf.summary.scalar(name, value)
        self.writer.flush()
        messages.report_validation(row, self.validation, is_best)


def _save(model: keras.Model, file: Path) -> None:
    with files.staged(file) as draft:
        try:
            # HDF5 crashes the process if the disk fills under it, so the room is tried first.
            draft.write_bytes(bytes(2**20 + 4 * sum(math.prod(v.shape) for v in model.variables)))
            model.save_weights(draft)
        except OSError as error:
            raise FdtnError(f"{file} could not be written: {error.strerror}.") from error
