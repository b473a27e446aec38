"""Training on several devices and workers, with the result that one device would reach."""

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import Any

import tensorflow as tf

from fdtn_tf.config import RunConfig
from fdtn_tf.data import pipeline
from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.layers.base import Tensors
from fdtn_tf.ops.replicas import across_replicas
from fdtn_tf.training import messages

# What a call to a worker that is gone ends with. It depends on how far the call had come.
_LOST_CONNECTION = (
    tf.errors.UnavailableError,
    tf.errors.AbortedError,
    tf.errors.CancelledError,
    tf.errors.DeadlineExceededError,
)


class Cluster:
    """One device, all of a machine's GPUs (`mirrored`), or the workers in `TF_CONFIG`.

    Create it before any tensor.
    """

    def __init__(self, kind: str = "none") -> None:
        self.is_chief, self._has_workers = True, kind == "multi_worker"
        if self._has_workers:
            with self.lost_workers_explained():
                self.strategy = _join_workers()
            self.is_chief = self.strategy.extended.should_checkpoint
        elif kind == "mirrored":
            devices = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
            self.strategy = tf.distribute.MirroredStrategy(devices)
        else:
            self.strategy = tf.distribute.get_strategy()
        self._mean = tf.function(
            lambda x: self.strategy.run(across_replicas, (x,)), autograph=False
        )

    @contextlib.contextmanager
    def lost_workers_explained(self) -> Iterator[None]:
        """Raises an `FdtnError` if another worker ends, or is cut off, during the block."""
        try:
            yield
        except _LOST_CONNECTION as error:
            if not self._has_workers:
                raise
            raise FdtnError(
                "Another worker has ended or cannot be reached; its own output may say why. Start"
                " the same command on all workers again, to resume from the last checkpoint."
            ) from error

    def mean(self, value: float) -> float:
        """Over the workers, which must all call this."""
        if not self._has_workers:
            return value
        return float(self._local(self._mean(tf.constant(value, tf.float64))))

    def steps(
        self, train_step: Callable[[tf.Tensor], Tensors], config: RunConfig, start: int
    ) -> Iterator[Tensors]:
        """Takes a step, from batch `start` on, each time that it is advanced."""
        replicas, size = self.strategy.num_replicas_in_sync, config.data.batch_size
        if size % replicas:
            raise mismatch("batch_size", f"a multiple of the {replicas} replicas", size)
        if self.mean(start) != start:
            raise FdtnError("The workers are at different steps. They must share --run_dir.")

        def shard(context: tf.distribute.InputContext) -> tf.data.Dataset:
            share = size // context.num_input_pipelines
            rows = range(share * context.input_pipeline_id, share * (context.input_pipeline_id + 1))
            own = pipeline.dataset(config.data, "train", config.training.seed, start, rows)
            return own.rebatch(size // replicas, drop_remainder=True) if replicas > 1 else own

        batches = self.strategy.distribute_datasets_from_function(shard)
        step = tf.function(
            lambda clips: self._local(self.strategy.run(train_step, (clips,))), autograph=False
        )
        return map(step.get_concrete_function(batches.element_spec), batches)

    def _local(self, results: Any) -> Any:
        return self.strategy.experimental_local_results(results)[0]


def _join_workers() -> tf.distribute.MultiWorkerMirroredStrategy:
    if not os.environ.get("TF_CONFIG"):
        raise mismatch("distribute=multi_worker", "a cluster in TF_CONFIG", "none")
    messages.say("Waiting for all workers in TF_CONFIG to start.")
    try:
        return tf.distribute.MultiWorkerMirroredStrategy()
    except (ValueError, KeyError) as error:
        raise FdtnError(f"TF_CONFIG does not describe a cluster: {error}") from error
