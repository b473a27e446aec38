"""The training loop: it fills a run folder, and resumes from one."""

import contextlib
import functools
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
from fdtn_tf.training import messages
from fdtn_tf.training.distribute import Cluster
from fdtn_tf.training.recorder import Recorder, check_finite
from fdtn_tf.training.result import TrainingResult
from fdtn_tf.training.trainer import Trainer

_OPTIMIZERS = {
    "adam": functools.partial(keras.optimizers.Adam, beta_2=0.99, epsilon=1e-9),
    # Muon's steps never shrink with the gradient, so only the decay bounds the weights.
    "muon": functools.partial(
        keras.optimizers.Muon, adam_beta_2=0.99, epsilon=1e-9, weight_decay=0.05
    ),
}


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
        if isinstance(auxiliary, type):
            auxiliary = auxiliary(network)
        has_gaps = catalog.dataset(config.data.dataset).has_fields
        trainer = Trainer(
            network, config.loss, auxiliary, interpolate, adversary, has_gaps, row.own_loss_only
        )
        trainer.compile(optimizer=_OPTIMIZERS[training.optimizer](schedule))
        trainer.optimizer.build(trainer.trainable_weights)
    return trainer


def fit(
    config: RunConfig,
    run: Run,
    max_minutes: float = 0,
    overwrite: bool = False,
    distribute: str = "none",
) -> TrainingResult:
    """Trains until `train_steps`, or for `max_minutes`, and says on stderr what happens."""
    deadline = time.monotonic() + (60 * max_minutes or math.inf)
    cluster = Cluster(distribute)
    if not overwrite:
        run.check_same(config)
    lock = run.lock() if cluster.is_chief else contextlib.nullcontext()
    with _exhaustion_explained(), cluster.lost_workers_explained(), lock:
        trainer = create_trainer(config, cluster)
        resumes = run.checkpoint.exists() and not overwrite
        has_first_weights = _load_first_weights(trainer, config, resumes)
        recorder = Recorder(run, config, trainer, has_first_weights) if cluster.is_chief else None
        if resumes:
            if recorder:
                recorder.resume()
            storage.load_weights(trainer, run.checkpoint)
        step, last = int(trainer.optimizer.iterations.numpy()), config.training.train_steps
        steps = cluster.steps(trainer.train_step, config, step)
        if recorder:
            # Nothing is removed or written until the settings and the data have proved usable.
            recorder.begin(step, cluster.strategy.num_replicas_in_sync, overwrite)
        bar = tqdm(total=last, initial=step, unit="step", disable=None, leave=False)
        with _interruption_explained(run), bar:
            while step < last:
                step += 1
                values = check_finite(step, next(steps), run)
                bar.update()
                out_of_time = cluster.mean(float(time.monotonic() > deadline)) > 0
                if recorder:
                    recorder.add(step, values, final=step == last or out_of_time)
                if out_of_time:
                    break
        return (
            recorder.end(step) if recorder else TrainingResult(run.folder, {}, step, step >= last)
        )


def _load_first_weights(trainer: Trainer, config: RunConfig, resumes: bool) -> bool:
    """Loads those of `init_from`. Returns False if they are gone, which a resumed run survives."""
    try:
        if config.training.init_from:
            storage.start_from(trainer.network, find_run(config.training.init_from))
    except FdtnError:
        if not resumes:
            raise
        return False
    return True


@contextlib.contextmanager
def _interruption_explained(run: Run) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if run.checkpoint.exists():
            messages.say(f"Stopped early, with a checkpoint in {run.folder}. {messages.RESUMING}")
        else:
            messages.say("Stopped before the first checkpoint. The same command starts anew.")
        raise


@contextlib.contextmanager
def _exhaustion_explained() -> Iterator[None]:
    try:
        yield
    except tf.errors.ResourceExhaustedError as error:
        raise FdtnError(f"The memory or the disk is full: {error.message[-300:]}") from error
