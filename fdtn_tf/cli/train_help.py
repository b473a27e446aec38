"""The help of `fdtn train`: its flags in groups, with the defaults of the chosen data set."""

import shutil
import textwrap
from collections.abc import Mapping
from typing import Any

from absl import flags

from fdtn_tf import catalog, config
from fdtn_tf.training import launch

_CHOICES = "dataset", "arch", "init_from"  # The flags on which the defaults of others depend.
_WIDEST = 100
_INDENT = " " * 6


def text(values: flags.FlagValues, given: Mapping[str, Any]) -> str:
    """The flags that `values` defines, with the defaults that hold beside the `given` ones."""
    run = launch.resolve_settings({name: given[name] for name in _CHOICES if name in given})
    dataset, defaults = catalog.dataset(run.data.dataset), run.flat()
    unread = [name for name in catalog.OPTIONAL_DATA_FLAGS if name not in dataset.reads]
    groups = {
        "Data": [name for name in config.DataConfig.names() if name not in unread],
        "Training": config.TrainingConfig.names(),
        "Loss": config.LossConfig.names(),
        f"Options of {run.arch}": run.options.names(),
        "Only for other data sets": unread,
    }
    of_settings = {name for group in launch.setting_groups() for name in group.names()}
    groups = {"Run": [name for name in _names(values) if name not in of_settings]} | groups
    groups["Options of other architectures"] = sorted(of_settings - defaults.keys())
    lines = [
        f"The defaults are those of --dataset={run.data.dataset} --arch={run.arch}.",
        "Give others along with --help to see theirs.",
    ]
    for title, names in groups.items():
        lines += ["", f"{title}:"] if names else []
        for name in names:
            default = defaults.get(name, values[name].default)
            lines += _entry(values[name], default, is_measured=name in dataset.measured)
    return "\n".join(lines)


def _names(values: flags.FlagValues) -> list[str]:
    return list(dict.fromkeys(values[name].name for name in values))


def _entry(flag: flags.Flag, default: object, is_measured: bool) -> list[str]:
    if flag.boolean:
        head = f"--[no]{flag.name} (default: {'on' if default else 'off'})"
    else:
        head = f"--{flag.name}={'' if default is None else default}"
    if is_measured:
        head += " (adapted to the data)"
    width = min(_WIDEST, shutil.get_terminal_size().columns)
    body = textwrap.wrap(flag.help or "", width, initial_indent=_INDENT, subsequent_indent=_INDENT)
    return [f"  {head}", *body]
