"""usage: fdtn evaluate --model=SOURCE --dataset=D [--data_dir=DIR] [flags]

Prints MSE, MAE, PSNR and SSIM per step as one JSON object. A predictor stands beside copying the
last frame, and an interpolator beside averaging its two frames.
"""

import json

from absl import flags

from fdtn_tf import catalog
from fdtn_tf.cli import parsing
from fdtn_tf.cli.quiet import native_logs_hidden
from fdtn_tf.config import MAX_STEPS, DataConfig, EvaluationConfig

POSITIONALS = ()
_DATA = ("data_dir", "context", "height", "width", "channels", "short_side")


def define(values: flags.FlagValues) -> None:
    text = "A preset, a run folder, a SavedModel, a .tflite file, or the interpolator `default`."
    flags.DEFINE_string("model", None, text, values, required=True)
    names = ", ".join(catalog.DATASETS)
    flags.DEFINE_string("dataset", None, f"One of: {names}.", values, required=True)
    flags.DEFINE_integer("steps", None, "Default: by data set.", 1, MAX_STEPS, values)
    parsing.define_settings(values, DataConfig, __name__, _DATA)
    parsing.define_settings(values, EvaluationConfig, __name__)


@native_logs_hidden()
def run(values: flags.FlagValues) -> None:
    data = parsing.given(values, ["dataset", *_DATA])
    if values.steps:
        data["horizon"] = values.steps
    settings = EvaluationConfig(**parsing.given(values, EvaluationConfig.names()))
    evaluate = catalog.resolve("fdtn_tf.evaluation.evaluate:evaluate")
    print(json.dumps(evaluate(values.model, settings, **data)))
