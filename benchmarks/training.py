"""Each architecture's training step, with and without the EIC loss."""

from collections.abc import Callable, Iterator
from pathlib import Path

import tensorflow as tf

from benchmarks.timing import in_turns, milliseconds, table
from fdtn_tf import catalog
from fdtn_tf.config import RunConfig
from fdtn_tf.data.batches import batch_maker
from fdtn_tf.training.fit import create_trainer

_TRACED: dict[tuple, Callable[[], object]] = {}


def run(scratch: Path) -> None:
    header = "Architecture", "Batch [B, T, H, W]", "Step (ms)", "With EIC (ms)", "Ratio"
    table("Training steps, at each architecture's defaults", header, _rows())


def step_milliseconds(config: RunConfig) -> float:
    """The median of one step."""
    return milliseconds(_step(config), seconds=1.5)


def _step(config: RunConfig) -> Callable[[], object]:
    """Each model is traced once, since that takes longer than timing it."""
    data = config.data
    key = config.arch, config.training.interpolator, data.clip_length, data.frame_shape
    if key not in _TRACED:
        clips = tf.constant(batch_maker(data, "train")(0))
        step = tf.function(create_trainer(config).train_step, autograph=False)
        _TRACED[key] = lambda: step(clips)["loss"].numpy()
    return _TRACED[key]


def _rows() -> Iterator[tuple]:
    for arch, row in catalog.ARCHITECTURES.items():
        dataset = "scenes" if catalog.resolve(row.factory).any_size else "bouncing_ball"
        plain, cycle = (
            catalog.configure(arch=arch, dataset=dataset, interpolator=name)
            for name in ("none", "default")
        )
        shape = [plain.data.batch_size, plain.data.clip_length, *plain.data.frame_shape[:2]]
        if row.interpolates or row.own_loss_only:
            yield arch, shape, step_milliseconds(plain), "", ""
        else:
            without, with_eic = in_turns([_step(plain), _step(cycle)], rounds=5, seconds=0.3)
            yield arch, shape, without, with_eic, f"{with_eic / without:.2f}×"
