"""usage: fdtn train --arch=A --dataset=D [--run_dir=DIR] [--flagfile=FILE] [flags]

Trains a model into a run folder. The same command again resumes it.
Data sets and architectures replace some defaults; the run's config.json lists what was used.
"""

import json
from pathlib import Path

from absl import flags

from fdtn_tf import catalog, config
from fdtn_tf.cli import parsing
from fdtn_tf.cli.quiet import native_logs_hidden
from fdtn_tf.runs import Run, find_run

POSITIONALS = ()
_FINE_TUNING_RATE = 5e-4
_GROUPS: tuple[type[config.Settings], ...] = (
    config.DataConfig,
    config.TrainingConfig,
    config.LossConfig,
    *(row.options for row in catalog.ARCHITECTURES.values()),
)


def define(values: flags.FlagValues) -> None:
    names = ", ".join(catalog.ARCHITECTURES)
    flags.DEFINE_string("arch", None, f"One of: {names}. Default: by data set.", values)
    flags.DEFINE_string("run_dir", None, "Run folder. Default: runs/ARCH_DATASET.", values)
    flags.DEFINE_float("max_minutes", 0, "Stop after this long; 0 is no limit.", 0, None, values)
    flags.DEFINE_bool("overwrite", False, "Restart the run instead of resuming it.", values)
    text = "mirrored uses all GPUs of this machine, multi_worker the cluster in TF_CONFIG."
    flags.DEFINE_enum("distribute", "none", ["none", "mirrored", "multi_worker"], text, values)
    for group in _GROUPS:
        parsing.define_settings(values, group, __name__)
    values["dataset"].help = f"One of: {', '.join(catalog.DATASETS)}."


@native_logs_hidden()
def run(values: flags.FlagValues) -> None:
    given = parsing.given(values, ["arch", *(name for group in _GROUPS for name in group.names())])
    if given.get("init_from"):
        origin = find_run(given["init_from"]).read_config()
        names = "arch", "context", "error", "ssim_weight", *origin.options.names()
        inherited = {name: origin.flat()[name] for name in names}
        given = inherited | {"learning_rate": _FINE_TUNING_RATE} | given
    settings = catalog.configure(**given)
    folder = Path(values.run_dir or f"runs/{settings.arch}_{settings.data.dataset}").expanduser()
    fit = catalog.resolve("fdtn_tf.training.fit:fit")
    best = fit(settings, Run(folder), values.max_minutes, values.overwrite, values.distribute)
    print(json.dumps({"run_dir": str(folder), "best": best}))
