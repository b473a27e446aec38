"""usage: fdtn export --model=SOURCE --format=saved_model|tflite --output=PATH [flags]

Writes a TFLite file, or a SavedModel as the next version below PATH. The export is run and
compared with the Keras model before it is put in place.

For an app or a web page, give --height and --width: that file is self-contained. Without them, a
TFLite file of the preset video, or of a run tuned from it, is for Python only.
"""

import json
import sys

from absl import flags

from fdtn_tf import catalog
from fdtn_tf.cli import parsing
from fdtn_tf.cli.quiet import native_logs_hidden
from fdtn_tf.config import ExportConfig
from fdtn_tf.files import user_path

POSITIONALS = ()


def define(values: flags.FlagValues) -> None:
    """Adds the command's flags to `values`."""
    text = "A preset, a run folder or a SavedModel."
    flags.DEFINE_string("model", None, text, values, required=True)
    flags.DEFINE_string("output", None, "File, or folder of versions.", values, required=True)
    flags.DEFINE_bool("overwrite", False, "Replace an existing TFLite file.", values)
    parsing.define_settings(values, ExportConfig, __name__)


@native_logs_hidden()
def run(values: flags.FlagValues) -> None:
    """Exports, and prints the result of the check as JSON, and on stderr what the file is for."""
    settings = ExportConfig(**parsing.given(values, ExportConfig.names()))
    export = catalog.resolve("fdtn_tf.exporting.export:export_model")
    output = user_path(values.output)
    result = export(values.model, output, settings, values.overwrite)
    purpose = result.pop("purpose")
    print(json.dumps(result))
    print(purpose, file=sys.stderr)
