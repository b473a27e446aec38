"""usage: fdtn evaluate --model=SOURCE [--model=...] --dataset=D [--data_dir=DIR] [--report=DIR]

Prints MSE, MAE, PSNR, SSIM and MS-SSIM per step as one JSON object. Predictors stand beside
copying the last frame and a black one, and interpolators beside averaging their two frames.
Clips that a model has trained on are left out. A terminal also gets a short table, on stderr.
"""

import json
import os
import sys
from pathlib import Path

from absl import flags

from fdtn_tf import catalog, files
from fdtn_tf.cli import parsing
from fdtn_tf.cli.quiet import native_logs_hidden
from fdtn_tf.config import MAX_STEPS, DataConfig, EvaluationConfig
from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.evaluation import table

POSITIONALS = ()
_DATA = (
    *("data_dir", "context", "height", "width", "channels", "short_side"),
    *("axes", "key", "value_range"),
)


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
    values["smooth"].help += " On arrays it is the default."


@native_logs_hidden()
def run(values: flags.FlagValues) -> None:
    """Prints the scores as JSON, and writes the report if one is asked for."""
    data = parsing.given(values, ["dataset", *_DATA])
    if values.steps:
        data["horizon"] = values.steps
    defaults = {"smooth": catalog.dataset(values.dataset).has_fields}
    settings = EvaluationConfig.pick(defaults | parsing.given(values, EvaluationConfig.names()))
    page = files.user_path(values.report, "index.html") if values.report else None
    if page:
        _check_writable(page, values.overwrite)
        write_report = catalog.resolve("fdtn_tf.evaluation.report:write_report")
    elif values.overwrite:
        raise FdtnError("--overwrite has no effect without --report.")
    board = catalog.resolve("fdtn_tf.evaluation.evaluate:evaluate")(values.model, settings, **data)
    summary = board.summary()
    print(json.dumps(summary), flush=True)
    if sys.stderr.isatty():
        print(f"\n{table.as_text(summary)}", file=sys.stderr)
    for note in board.notes:
        print(note, file=sys.stderr)
    if page:
        write_report(board, page)
        print(f"The report is in {page}.", file=sys.stderr)


def _check_writable(page: Path, overwrite: bool) -> None:
    nearest = next(folder for folder in page.absolute().parents if folder.exists())
    if not nearest.is_dir():
        raise mismatch("report", "a folder", f"the file {nearest}")
    if not os.access(nearest, os.W_OK):
        raise mismatch("report", "a folder that can be written to", nearest)
    files.check_free(page, overwrite)
