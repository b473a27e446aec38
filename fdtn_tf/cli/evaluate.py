"""usage: fdtn evaluate --model=SOURCE [--model=...] --dataset=D [--data_dir=DIR] [--report=DIR]

Prints MSE, MAE, PSNR, SSIM and MS-SSIM per step as one JSON object. Predictors stand beside
copying the last frame and a black one, and interpolators beside averaging their two frames.
"""

import json
from pathlib import Path

from absl import flags

from fdtn_tf import catalog, files
from fdtn_tf.cli import parsing
from fdtn_tf.cli.quiet import native_logs_hidden
from fdtn_tf.config import MAX_STEPS, DataConfig, EvaluationConfig
from fdtn_tf.errors import mismatch

POSITIONALS = ()
_DATA = ("data_dir", "context", "height", "width", "channels", "short_side")


def define(values: flags.FlagValues) -> None:
    """Adds the command's flags to `values`."""
    text = "A preset, a run folder, a SavedModel, a .tflite file, or the interpolator `default`."
    flags.DEFINE_multi_string("model", None, text, values, required=True)
    names = ", ".join(catalog.DATASETS)
    flags.DEFINE_string("dataset", None, f"One of: {names}.", values, required=True)
    flags.DEFINE_integer("steps", None, "Default: by data set.", 1, MAX_STEPS, values)
    flags.DEFINE_string("report", None, "Write index.html, with pictures, to this folder.", values)
    flags.DEFINE_bool("overwrite", False, "Replace an existing report.", values)
    parsing.define_settings(values, DataConfig, __name__, _DATA)
    parsing.define_settings(values, EvaluationConfig, __name__)


@native_logs_hidden()
def run(values: flags.FlagValues) -> None:
    """Prints the scores as JSON, and writes the report if one is asked for."""
    data = parsing.given(values, ["dataset", *_DATA])
    if values.steps:
        data["horizon"] = values.steps
    settings = EvaluationConfig(**parsing.given(values, EvaluationConfig.names()))
    page = Path(values.report, "index.html").expanduser() if values.report else None
    if page:
        if page.parent.is_file():
            raise mismatch("report", "a folder", f"the file {page.parent}")
        files.check_free(page, values.overwrite)
    board = catalog.resolve("fdtn_tf.evaluation.evaluate:evaluate")(values.model, settings, **data)
    print(json.dumps(board.summary()), flush=True)
    if page:
        catalog.resolve("fdtn_tf.evaluation.report:write_report")(board, page)
