"""From flags to a finished run: what `train.py` and `fdtn_tf.train` share.

This file imports no TensorFlow, so that a mistake in the flags is reported at once.
"""

import dataclasses
import numbers
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fdtn_tf import catalog, config
from fdtn_tf.errors import check_name, mismatch
from fdtn_tf.runs import Run, find_run

DISTRIBUTIONS = ("none", "mirrored", "multi_worker")
FINE_TUNING_RATE = 5e-4  # A quarter of the rate for footage, so that what was learnt is kept.

# With the architecture's options, these say which network the weights fit and what it aims at.
_INHERITED = ("arch", "context", "error", "ssim_weight")
# For the type of a setting, the types of value that it takes.
_ACCEPTED: dict[type, tuple[type, ...]] = {
    bool: (bool,),
    int: (numbers.Integral,),
    float: (numbers.Real,),
    str: (str, os.PathLike),
}


@dataclasses.dataclass(frozen=True)
class TrainingResult:
    """Where a run is, and how well it did.

    Attributes:
        run_dir: The run folder, which `fdtn_tf.load` opens.
        best: The line of `metrics.jsonl` with the lowest `val_loss`. Of several workers, only the
            chief has one.
    """

    run_dir: Path
    best: Mapping[str, float]


def setting_groups() -> list[type[config.Settings]]:
    """The groups whose fields are flags of training, with the options of every architecture."""
    options = [row.options for row in catalog.ARCHITECTURES.values()]
    return [config.DataConfig, config.TrainingConfig, config.LossConfig, *options]


def train(
    *,
    run_dir: str | os.PathLike[str] = "",
    max_minutes: float = 0,
    overwrite: bool = False,
    distribute: str = "none",
    **settings: object,
) -> TrainingResult:
    """Trains into `run_dir`, by default `runs/ARCH_DATASET`. See `fdtn_tf.train`."""
    check_name("distribute", distribute, DISTRIBUTIONS)
    overwrite = _as_type("overwrite", overwrite, bool)
    max_minutes = _as_type("max_minutes", max_minutes, float)
    if not max_minutes >= 0:
        raise mismatch("max_minutes", "at least 0", max_minutes)
    run_config = resolve_settings(settings)
    folder = Path(run_dir or f"runs/{run_config.arch}_{run_config.data.dataset}").expanduser()
    fit = catalog.resolve("fdtn_tf.training.fit:fit")
    from fdtn_tf.data.batches import single_threaded_opencv  # Deferred, for an instant `--help`.

    with single_threaded_opencv():
        best = fit(run_config, Run(folder), max_minutes, overwrite, distribute)
    return TrainingResult(folder, best)


def resolve_settings(given: Mapping[str, object]) -> config.RunConfig:
    """A run's settings: `given`, else those inherited through `init_from`, else the catalog's."""
    types: dict[str, type] = {"arch": str}
    for group in setting_groups():
        types |= {field.name: type(field.default) for field in dataclasses.fields(group)}
    for name in given:
        check_name("setting", name, sorted(types))
    settings = {name: _as_type(name, value, types[name]) for name, value in given.items()}
    if settings.get("init_from"):
        settings = _fine_tuning_defaults(settings["init_from"]) | settings
    return catalog.configure(**settings)


def _fine_tuning_defaults(source: str) -> dict[str, object]:
    origin = find_run(source).read_config()
    inherited = {name: origin.flat()[name] for name in (*_INHERITED, *origin.options.names())}
    return inherited | {"learning_rate": FINE_TUNING_RATE}


def _as_type(name: str, value: object, kind: type) -> Any:
    """`value` as its flag would give it: a path as a string, or a NumPy number as a plain one."""
    if not isinstance(value, _ACCEPTED[kind]) or (isinstance(value, bool) and kind is not bool):
        raise mismatch(name, kind.__name__, repr(value))
    return os.fspath(value) if isinstance(value, os.PathLike) else kind(value)
