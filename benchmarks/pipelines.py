"""Each data set's pipeline, beside the training step that it feeds."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.timing import table
from benchmarks.training import step_milliseconds
from fdtn_tf import catalog
from fdtn_tf.data import pipeline

_WARMUP, _BATCHES = 48, 48


def run(scratch: Path) -> None:
    header = "Data set", "Batch (ms)", "Step of its default model (ms)", "Headroom"
    table("Pipelines, with no clip cached beforehand", header, _rows(scratch))


def _rows(scratch: Path) -> Iterator[tuple]:
    for name in catalog.DATASETS:
        config = catalog.configure(dataset=name, data_dir=inputs.data_dir(name, scratch, 400))
        batches = iter(pipeline.dataset(config.data, "train"))
        for _ in range(_WARMUP):
            next(batches)
        began = time.perf_counter()  # A mean, since a few batches do all the decoding.
        for _ in range(_BATCHES):
            next(batches)
        batch = 1000 * (time.perf_counter() - began) / _BATCHES
        step = step_milliseconds(config)
        yield name, batch, step, f"{step / batch:.1f}×"
