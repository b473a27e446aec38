"""usage: fdtn train --arch=A --dataset=D [--run_dir=DIR] [--flagfile=FILE] [flags]

Trains a model into a run folder. The same command again resumes it.
Data sets and architectures replace some defaults; the run's config.json lists what was used.
"""

import json
import os
from typing import Any

from absl import flags

from fdtn_tf import catalog
from fdtn_tf.cli import parsing
from fdtn_tf.cli.quiet import native_logs_hidden
from fdtn_tf.errors import FdtnError
from fdtn_tf.training import launch

POSITIONALS = ()


def define(values: flags.FlagValues) -> None:
    """Adds the command's flags to `values`."""
    names = ", ".join(catalog.ARCHITECTURES)
    flags.DEFINE_string("arch", None, f"One of: {names}. Default: by data set.", values)
    flags.DEFINE_string("run_dir", None, "Run folder. Default: runs/ARCH_DATASET.", values)
    flags.DEFINE_float("max_minutes", 0, "Stop after this long; 0 is no limit.", 0, None, values)
    flags.DEFINE_bool("overwrite", False, "Restart the run instead of resuming it.", values)
    text = "mirrored uses all GPUs of this machine, multi_worker the cluster in TF_CONFIG."
    flags.DEFINE_enum("distribute", "none", launch.DISTRIBUTIONS, text, values)
    for group in launch.setting_groups():
        parsing.define_settings(values, group, __name__)
    values["dataset"].help = f"One of: {', '.join(catalog.DATASETS)}."


@native_logs_hidden()
def run(values: flags.FlagValues) -> None:
    """Trains, and prints the run folder and its best metrics as JSON."""
    result = launch.train(**parsing.given(values, values))
    print(json.dumps({"run_dir": str(result.run_dir), "best": result.best}))


def read_flagfile(file: str | os.PathLike[str]) -> dict[str, Any]:
    """The flags that `file` sets, as keywords for `launch.train`."""
    values = flags.FlagValues()
    define(values)
    try:
        parsing.parse(values, [f"--flagfile={os.fspath(file)}"], POSITIONALS)
    except flags.Error as error:
        raise FdtnError(f"{file}: {error}") from error
    return parsing.given(values, values)
