"""Each data set's pipeline at 1 and 2 workers, beside the training step that it feeds."""

import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from benchmarks import inputs
from benchmarks.timing import table
from benchmarks.training import step_milliseconds
from fdtn_tf import catalog
from fdtn_tf.config import DataConfig
from fdtn_tf.data import pipeline, usage
from fdtn_tf.drawing.threads import opencv_threads

_WARMUP, _BATCHES = 48, 96
_WORKERS = 1, 2


def run(scratch: Path) -> None:
    """Prints the table. Generated footage and its cache go into `scratch`."""
    header = "Data set", "Batches/s, 1 worker", "2 workers", "Steps/s of its default model"
    table("Pipelines, with no clip cached beforehand", header, _rows(scratch))


def batches_per_second(config: DataConfig, workers: int, scratch: Path) -> float:
    """From an empty cache. It is a mean, since a few batches do all the decoding."""
    with (
        tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as cache,
        mock.patch.dict(os.environ, FDTN_CACHE_DIR=cache),
        opencv_threads(1),
    ):
        batches = iter(pipeline.dataset(config, "train", workers=workers))
        for _ in range(_WARMUP):
            next(batches)
        began = time.perf_counter()
        for _ in range(_BATCHES):
            next(batches)
        seconds = time.perf_counter() - began
        del batches  # Stops the workers, which write to the cache.
    return _BATCHES / seconds


def _rows(scratch: Path) -> Iterator[tuple]:
    for name in catalog.DATASETS:
        config = catalog.configure(dataset=name, data_dir=inputs.data_dir(name, scratch, 400))
        config = usage.with_measured_settings(config, {}, None)  # As `fdtn train` has them.
        rates = [batches_per_second(config.data, workers, scratch) for workers in _WORKERS]
        yield name, *rates, 1000 / step_milliseconds(config)
