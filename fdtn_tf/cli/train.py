"""usage: fdtn train --arch=A --dataset=D [--run_dir=DIR] [--flagfile=FILE] [flags]

Trains a model into a run folder. The same command again resumes it.
"""

import dataclasses
import json
import os
from collections.abc import Sequence
from typing import Any

from absl import flags

from fdtn_tf import catalog
from fdtn_tf.cli import parsing, plugins, train_help
from fdtn_tf.cli.quiet import native_logs_hidden
from fdtn_tf.errors import FdtnError
from fdtn_tf.training import launch

POSITIONALS = ()


def define(values: flags.FlagValues) -> None:
    """Adds the command's flags to `values`."""
    names = ", ".join(catalog.ARCHITECTURES)
    flags.DEFINE_string("arch", None, f"One of: {names}.", values)
    flags.DEFINE_string("run_dir", None, "Run folder. Default: runs/ARCH_DATASET.", values)
    flags.DEFINE_float("max_minutes", 0, "Stop after this long; 0 is no limit.", 0, None, values)
    flags.DEFINE_bool("overwrite", False, "Restart the run instead of resuming it.", values)
    text = "mirrored uses all GPUs of this machine, multi_worker the cluster in TF_CONFIG."
    flags.DEFINE_enum("distribute", "none", launch.DISTRIBUTIONS, text, values)
    for group in launch.setting_groups():
        parsing.define_settings(values, group, __name__)
    values["dataset"].help = f"One of: {', '.join(catalog.DATASETS)}."


def help_text(values: flags.FlagValues, arguments: Sequence[str]) -> str:
    """The flags in groups, with the defaults of the data set that `arguments` choose."""
    parsing.parse(values, [each for each in arguments if each not in ("--help", "-h")], POSITIONALS)
    return train_help.text(values, _keywords(values))


@native_logs_hidden()
def run(values: flags.FlagValues) -> None:
    """Trains, and prints the run folder, its best metrics and its gains as JSON."""
    result = launch.train(**_keywords(values))
    print(json.dumps(dataclasses.asdict(result) | {"run_dir": str(result.run_dir)}))


def read_flagfile(file: str | os.PathLike[str]) -> dict[str, Any]:
    """The flags that `file` sets, as keywords for `launch.train`."""
    values, arguments = flags.FlagValues(), [f"--flagfile={os.fspath(file)}"]
    try:
        plugins.load(values, arguments, __name__)
        define(values)
        parsing.parse(values, arguments, POSITIONALS)
    except flags.Error as error:
        raise FdtnError(f"{file}: {error}") from error
    return _keywords(values)


def _keywords(values: flags.FlagValues) -> dict[str, Any]:
    return parsing.given(values, [name for name in values if name != "plugin"])
