"""Adds a user's own architectures and data sets to the catalog."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from fdtn_tf import catalog, config
from fdtn_tf.errors import FdtnError, check_name, mismatch

_BUILT_IN = {"architecture": set(catalog.ARCHITECTURES), "data set": set(catalog.DATASETS)}
_RUN_GROUPS = config.DataConfig, config.TrainingConfig, config.LossConfig
_COMMAND_FLAGS = "arch", "run_dir", "max_minutes", "overwrite", "distribute", "plugin", "flagfile"
_FLAG_TYPES = bool, int, float, str


def register_architecture(
    name: str, network: type, *, auxiliary: Callable[..., Any] | None = None, **defaults: Any
) -> None:
    """Makes `--arch=name` train `network`. Registering a name again replaces it.

    Args:
        name: Run folders store it, and open wherever it has been registered.
        network: A subclass of `fdtn_tf.models.FramePredictor`, `fdtn_tf.models.FrameByFrame` or
            `fdtn_tf.interpolators.Interpolator`. The fields of its `options_type` become flags.
        auxiliary: A loss of its own, from `(network, outputs, clips)` to a scalar.
        **defaults: Its defaults for any flags of training, such as `learning_rate`.

    Raises:
        FdtnError: If the name is that of a built-in architecture, `network` is no such class, one
            of its options clashes with another flag, or a default is for no flag.
    """
    _check_new("architecture", name)
    predictor = catalog.resolve("fdtn_tf.models.base:FramePredictor")
    interpolator = catalog.resolve("fdtn_tf.interpolators.base:Interpolator")
    if not (isinstance(network, type) and issubclass(network, (predictor, interpolator))):
        expected = "a subclass of fdtn_tf.models.FrameByFrame, FramePredictor or Interpolator"
        raise mismatch(f"Architecture {name}", expected, repr(network))
    options = network.options_type  # type: ignore[attr-defined]
    _check_options(name, options)
    _check_defaults(defaults, options.names())
    interpolates = issubclass(network, interpolator)
    catalog.ARCHITECTURES[name] = catalog.Architecture(
        network,
        options,
        auxiliary,
        interpolates=interpolates,
        defaults=(catalog.TRIPLETS if interpolates else {}) | defaults,
    )


def register_dataset(
    name: str, sampler: Callable[..., Any], *, reads: Sequence[str] = ("data_dir",), **defaults: Any
) -> None:
    """Makes `--dataset=name` take its clips from `sampler`. Registering a name again replaces it.

    Args:
        name: Run folders store it, but predict and export without it.
        sampler: From `(config, split)` to a `fdtn_tf.data.contract.Sampler`. `config` has the
            size of the batches, and the other flags of the data.
        reads: Which of the flags that not every data set has, such as `data_dir`, `validation_dir`
            and `augment`, have an effect on it. The others are refused.
        **defaults: Its defaults for any flags of training, such as `arch`, `height` and `context`.

    Raises:
        FdtnError: If the name is that of a built-in data set, or a default is for no flag.
    """
    _check_new("data set", name)
    if not callable(sampler):
        raise mismatch(f"Data set {name}", "a function of (config, split)", repr(sampler))
    options = [each for row in catalog.ARCHITECTURES.values() for each in row.options.names()]
    _check_defaults(defaults, ["arch", *options])
    for flag in reads:
        check_name("flag in reads", flag, catalog.OPTIONAL_DATA_FLAGS)
    row = catalog.OWN_DATASET
    catalog.DATASETS[name] = dataclasses.replace(
        row, factory=sampler, defaults={**row.defaults, **defaults}, reads=tuple(reads)
    )


def _check_new(kind: str, name: str) -> None:
    if not (isinstance(name, str) and name.replace("-", "_").isidentifier()):
        raise mismatch(f"Name of the {kind}", "letters, digits and underscores", repr(name))
    if name in _BUILT_IN[kind]:
        raise FdtnError(f"{name} is a built-in {kind}. Choose another name.")


def _check_defaults(defaults: Mapping[str, Any], options: list[str]) -> None:
    flags = {*options, *(name for group in _RUN_GROUPS for name in group.names())}
    for name in defaults:
        check_name("setting", name, sorted(flags))


def _check_options(name: str, options: type[config.Settings]) -> None:
    """All architectures share one set of flags, so an option must agree with its namesakes."""
    taken = {*_COMMAND_FLAGS, *(each for group in _RUN_GROUPS for each in group.names())}
    types = {
        field.name: type(field.default)
        for other, row in catalog.ARCHITECTURES.items()
        if other != name
        for field in dataclasses.fields(row.options)
    }
    if not (isinstance(options, type) and issubclass(options, config.Settings)):
        raise mismatch(f"options_type of {name}", "a subclass of fdtn_tf.config.Settings", options)
    for field in dataclasses.fields(options):
        kind = type(field.default)
        if kind not in _FLAG_TYPES or "help" not in field.metadata:
            expected = "`setting(default, help)` with a bool, an int, a float or a str"
            raise mismatch(f"The option {field.name} of {name}", expected, repr(field.default))
        if field.name in taken or types.get(field.name, kind) is not kind:
            raise FdtnError(f"The option {field.name} of {name} is another flag's name. Rename it.")
