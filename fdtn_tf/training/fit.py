"""The training loop: it fills a run folder, and resumes from one."""

import contextlib
import math
import time
from collections.abc import Iterator

import keras
import tensorflow as tf
from tqdm import tqdm

from fdtn_tf import catalog
from fdtn_tf.config import RunConfig
from fdtn_tf.errors import FdtnError
from fdtn_tf.interpolators.frozen import load_interpolator
from fdtn_tf.models import storage
from fdtn_tf.runs import Run, find_run
from fdtn_tf.training.distribute import Cluster
from fdtn_tf.training.recorder import Recorder, check_finite
from fdtn_tf.training.trainer import Trainer


def create_trainer(config: RunConfig, cluster: Cluster | None = None) -> Trainer:
    """A compiled trainer at step 0."""
    training, row = config.training, catalog.architecture(config.arch)
    interpolate = None
    if training.interpolator != "none" and config.loss.eic_weight:
        if row.interpolates:
            raise FdtnError(f"The EIC loss is for predictors, and {config.arch} interpolates.")
        interpolate = load_interpolator(training.interpolator, config.data.frame_shape)
    auxiliary = catalog.resolve(row.auxiliary) if row.auxiliary else None
    warmup = min(50, training.train_steps // 10)
    schedule = keras.optimizers.schedules.CosineDecay(
        0.0 if warmup else training.learning_rate,
        training.train_steps - warmup,
        warmup_target=training.learning_rate,
        warmup_steps=warmup,
    )
    keras.utils.set_random_seed(training.seed)
    with (cluster or Cluster()).strategy.scope():
        network, adversary = storage.create(config), None
        if config.loss.adversarial_weight:
            adversary = catalog.resolve(row.adversary)(network)
        trainer = Trainer(network, config.loss, auxiliary, interpolate, adversary)
        trainer.compile(optimizer=keras.optimizers.Adam(schedule, beta_2=0.99, epsilon=1e-9))
        trainer.optimizer.build(trainer.trainable_weights)
    return trainer


def fit(
    config: RunConfig,
    run: Run,
    max_minutes: float = 0,
    overwrite: bool = False,
    distribute: str = "none",
) -> dict:
    """Trains until `train_steps`, or for `max_minutes`. Returns the best row of the metrics."""
    deadline = time.monotonic() + (60 * max_minutes or math.inf)
    cluster = Cluster(distribute)
    if not overwrite:
        run.check_same(config)
    with _exhaustion_explained(), run.lock() if cluster.is_chief else contextlib.nullcontext():
        trainer = create_trainer(config, cluster)
        if run.checkpoint.exists() and not overwrite:
            storage.load_weights(trainer, run.checkpoint)
        elif config.training.init_from:
            storage.start_from(trainer.network, find_run(config.training.init_from))
        start, last = int(trainer.optimizer.iterations.numpy()), config.training.train_steps
        steps = cluster.steps(trainer.train_step, config, start)
        # Nothing is removed or written until the settings and the data have proved usable.
        recorder = Recorder(run, config, trainer, overwrite) if cluster.is_chief else None
        device = "GPU" if tf.config.list_logical_devices("GPU") else "CPU"
        with tqdm(desc=device, total=last, initial=start, unit="step", disable=None) as bar:
            for step, terms in zip(range(start + 1, last + 1), steps, strict=False):
                values = check_finite(step, terms, run)
                bar.update()
                out_of_time = cluster.mean(float(time.monotonic() > deadline)) > 0
                if recorder:
                    recorder.add(step, values, final=step == last or out_of_time)
                if out_of_time:
                    break
        return recorder.best() if recorder else {}


@contextlib.contextmanager
def _exhaustion_explained() -> Iterator[None]:
    try:
        yield
    except tf.errors.ResourceExhaustedError as error:
        raise FdtnError(f"The memory or the disk is full: {error.message[-300:]}") from error
