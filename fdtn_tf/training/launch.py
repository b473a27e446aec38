"""From flags to a finished run: what `train.py` and `fdtn_tf.train` share.

This file imports no TensorFlow, so that a mistake in the flags is reported at once.
"""

import dataclasses
import numbers
import os
from collections.abc import Mapping
from typing import Any

from fdtn_tf import catalog, config, effects, files
from fdtn_tf.errors import check_name, mismatch
from fdtn_tf.runs import Run, find_run
from fdtn_tf.training.result import TrainingResult

DISTRIBUTIONS = ("none", "mirrored", "multi_worker")
FINE_TUNING_RATE = 5e-4  # A quarter of the rate for footage, so that what was learnt is kept.

# With the architecture's options, these say which network the weights fit.
_INHERITED = ("arch", "context")
_AIMS = ("error", "ssim_weight")  # And these say what it aims at.
# Older runs had other defaults for these. A resumed run keeps its own unless they are given.
_AS_STORED = ("interpolator", *config.FORMAT_1_LOCAL)
# For the type of a setting, the types of value that it takes.
_ACCEPTED: dict[type, tuple[type, ...]] = {
    bool: (bool,),
    int: (numbers.Integral,),
    float: (numbers.Real,),
    str: (str, os.PathLike),
}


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
    folder = files.user_path(run_dir or f"runs/{run_config.arch}_{run_config.data.dataset}")
    fit = catalog.resolve("fdtn_tf.training.fit:fit")
    from fdtn_tf.data import usage  # Deferred, for an instant `--help`.
    from fdtn_tf.drawing.threads import opencv_threads

    run = Run(folder)
    resumed = run.read_config() if run.exists() and not overwrite else None
    if resumed and resumed.arch == run_config.arch:
        kept = {name: value for name, value in resumed.flat().items() if name in _AS_STORED}
        run_config = resolve_settings(settings, kept)
    with opencv_threads(1):
        run_config = usage.with_measured_settings(run_config, settings, resumed)
        return fit(run_config, run, max_minutes, overwrite, distribute)


def resolve_settings(
    given: Mapping[str, object], kept: Mapping[str, object] | None = None
) -> config.RunConfig:
    """A run's settings: `given`, else `kept`, else those of `init_from`, else the catalog's."""
    types: dict[str, type] = {"arch": str}
    for group in setting_groups():
        types |= {field.name: type(field.default) for field in dataclasses.fields(group)}
    for name in given:
        check_name("setting", name, sorted(types))
    settings = {name: _as_type(name, value, types[name]) for name, value in given.items()}
    data_row = catalog.dataset(settings.get("dataset", config.DataConfig.dataset))
    implied: dict[str, object] = {}
    if settings.get("init_from"):
        implied |= _fine_tuning_defaults(settings["init_from"], data_row.has_fields)
    implied |= kept or {}
    if settings.get("eic_weight") and implied.get("interpolator", "none") == "none":
        implied["interpolator"] = "default"
    run_config = catalog.configure(**implied | settings)
    effects.check_training_flags(settings, run_config)
    return run_config


def _fine_tuning_defaults(source: str, on_fields: bool) -> dict[str, object]:
    origin = find_run(source).read_config()
    names = [*_INHERITED, *origin.options.names()]
    if on_fields == bool(origin.data.value_range):  # What suits pictures does not suit fields.
        names += _AIMS
    inherited = {name: origin.flat()[name] for name in names}
    return inherited | {"learning_rate": FINE_TUNING_RATE}


def _as_type(name: str, value: object, kind: type) -> Any:
    """`value` as its flag would give it: a path as a string, or a NumPy number as a plain one."""
    if not isinstance(value, _ACCEPTED[kind]) or (isinstance(value, bool) and kind is not bool):
        raise mismatch(name, kind.__name__, repr(value))
    return os.fspath(value) if isinstance(value, os.PathLike) else kind(value)
