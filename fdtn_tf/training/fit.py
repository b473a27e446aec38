"""The training loop: it fills a run folder, and resumes from one."""

import collections
import dataclasses
import math
import time
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from tqdm import tqdm

from fdtn_tf import catalog, files
from fdtn_tf.config import RunConfig
from fdtn_tf.data import pipeline
from fdtn_tf.data.batches import batch_maker
from fdtn_tf.errors import FdtnError
from fdtn_tf.interpolators.frozen import load_interpolator
from fdtn_tf.layers import storage
from fdtn_tf.runs import Run, find_run
from fdtn_tf.training import samples
from fdtn_tf.training.trainer import Trainer

CHECKPOINT_SECONDS = 45


def create_trainer(config: RunConfig) -> Trainer:
    """A compiled trainer at step 0."""
    training, row = config.training, catalog.architecture(config.arch)
    keras.utils.set_random_seed(training.seed)
    network = storage.create(config)
    interpolate = None
    if training.interpolator != "none" and config.loss.eic_weight:
        if row.interpolates:
            raise FdtnError(f"The EIC loss is for predictors, and {config.arch} interpolates.")
        interpolate = load_interpolator(training.interpolator, config.data.frame_shape)
    auxiliary = catalog.resolve(row.auxiliary) if row.auxiliary else None
    trainer = Trainer(network, config.loss, auxiliary, interpolate)
    warmup = min(50, training.train_steps // 10)
    schedule = keras.optimizers.schedules.CosineDecay(
        0.0 if warmup else training.learning_rate,
        training.train_steps - warmup,
        warmup_target=training.learning_rate,
        warmup_steps=warmup,
    )
    trainer.compile(optimizer=keras.optimizers.Adam(schedule, beta_2=0.99, epsilon=1e-9))
    trainer.optimizer.build(network.trainable_weights)
    return trainer


def fit(config: RunConfig, run: Run, max_minutes: float = 0, overwrite: bool = False) -> dict:
    """Trains until `train_steps`, or for `max_minutes`. Returns the best row of the metrics."""
    deadline = time.monotonic() + (60 * max_minutes or math.inf)
    with run.claim(config, overwrite):
        trainer = create_trainer(config)
        if run.checkpoint.exists() and not overwrite:
            storage.load_weights(trainer, run.checkpoint)
        elif config.training.init_from:
            origin = find_run(config.training.init_from)
            storage.load_weights(trainer.network, origin.weights)
        make = batch_maker(config.data, "validation", seed=0)
        validation = [make(index) for index in range(config.training.validation_batches)]
        start = int(trainer.optimizer.iterations)
        batches = pipeline.dataset(config.data, "train", config.training.seed, start)
        train_step = tf.function(trainer.train_step, autograph=False).get_concrete_function(
            batches.element_spec
        )
        # Nothing is removed or written until the settings and the data have proved usable.
        if overwrite:
            run.clear()
        run.write_config(config)
        recorder = _Recorder(run, trainer, validation)
        last, every = config.training.train_steps, config.training.validate_every
        with tqdm(total=last, initial=start, unit="step", mininterval=1, smoothing=0.05) as bar:
            for step, clips in zip(range(start + 1, last + 1), batches, strict=False):
                recorder.add(step, train_step(clips))
                bar.update()
                out_of_time = time.monotonic() > deadline
                if step % every == 0 or step == last or out_of_time:
                    bar.set_postfix(recorder.validate(step))
                elif time.monotonic() > recorder.saved_at + CHECKPOINT_SECONDS:
                    recorder.checkpoint()
                if out_of_time:
                    break
        return recorder.best()


@dataclasses.dataclass
class _Recorder:
    """Writes a run's metrics, weights, checkpoints and pictures."""

    run: Run
    trainer: Trainer
    validation: list[np.ndarray]

    def __post_init__(self) -> None:
        self.rows = self.run.read_metrics()
        self.terms: dict[str, list[float]] = collections.defaultdict(list)
        self.writer = tf.summary.create_file_writer(str(self.run.tensorboard))
        self.test_step = tf.function(self.trainer.test_step, autograph=False)
        self.saved_at = time.monotonic()

    def add(self, step: int, terms: dict[str, tf.Tensor]) -> None:
        for name, term in terms.items():
            if not math.isfinite(value := float(term)):
                raise FdtnError(
                    f"Training stopped at step {step}: {name} is {value}. The last good weights"
                    f" are kept in {self.run.folder}. Try a lower --learning_rate."
                )
            self.terms[name].append(value)

    def validate(self, step: int) -> dict[str, float]:
        scores = [self.test_step(clips) for clips in self.validation]
        row = {name: float(np.mean(values)) for name, values in self.terms.items()}
        row |= {f"val_{name}": float(np.mean([s[name] for s in scores])) for name in scores[0]}
        self.terms.clear()
        with self.writer.as_default(step):
            for name, value in row.items():
                tf.summary.scalar(name, value)
        self.writer.flush()
        if row["val_loss"] <= self.best().get("val_loss", math.inf):
            with files.staged(self.run.weights) as draft:
                self.trainer.network.save_weights(draft)
            with files.staged(self.run.samples) as draft:
                samples.draw(self.trainer.network, self.validation[0], draft)
        self.rows = [old for old in self.rows if old["step"] < step] + [{"step": step} | row]
        self.run.write_metrics(self.rows)
        self.checkpoint()
        return {name: row[name] for name in ("loss", "val_loss")}

    def checkpoint(self) -> None:
        with files.staged(self.run.checkpoint) as draft:
            self.trainer.save_weights(draft)
        self.saved_at = time.monotonic()

    def best(self) -> dict[str, Any]:
        return min(reversed(self.rows), key=lambda row: row["val_loss"], default={})
