"""Each architecture's training step, with and without the EIC loss."""

from collections.abc import Iterator
from pathlib import Path

import tensorflow as tf

from benchmarks.timing import milliseconds, table
from fdtn_tf import catalog
from fdtn_tf.config import RunConfig
from fdtn_tf.data.batches import batch_maker
from fdtn_tf.training.fit import create_trainer

_TIMED: dict[tuple, float] = {}


def run(scratch: Path) -> None:
    header = "Architecture", "Batch [B, T, H, W]", "Step (ms)", "With EIC (ms)", "Ratio"
    table("Training steps, at each architecture's defaults", header, _rows())


def step_milliseconds(config: RunConfig) -> float:
    """Each model is timed once, since tracing it takes longer than timing it."""
    data = config.data
    key = config.arch, config.training.interpolator, data.clip_length, data.frame_shape
    if key not in _TIMED:
        clips = tf.constant(batch_maker(data, "train")(0))
        step = tf.function(create_trainer(config).train_step, autograph=False)
        _TIMED[key] = milliseconds(lambda: step(clips)["loss"].numpy(), seconds=1.5, warmup=2)
    return _TIMED[key]


def _rows() -> Iterator[tuple]:
    for arch, row in catalog.ARCHITECTURES.items():
        dataset = "scenes" if catalog.resolve(row.factory).any_size else "bouncing_ball"
        plain, cycle = (
            catalog.configure(arch=arch, dataset=dataset, interpolator=name)
            for name in ("none", "default")
        )
        shape = [plain.data.batch_size, plain.data.clip_length, *plain.data.frame_shape[:2]]
        without = step_milliseconds(plain)
        if row.interpolates or row.own_loss_only:
            yield arch, shape, without, "", ""
        else:
            with_eic = step_milliseconds(cycle)
            yield arch, shape, without, with_eic, f"{with_eic / without:.2f}×"
