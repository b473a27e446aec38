"""usage: fdtn predict INPUT --output=OUT [--model=video] [--steps=4]

Writes the frames that follow the last frame of INPUT.
INPUT and OUT are a video, a GIF, a folder of images, or a .npy file of shape [T, H, W, C].
INPUT can also be fields in any units: a .npy or .npz file, or a folder of them. OUT is then a .npy
file with the same axes.
"""

import json

from absl import flags

import fdtn_tf
from fdtn_tf import files
from fdtn_tf.cli import parsing
from fdtn_tf.cli.quiet import native_logs_hidden
from fdtn_tf.config import MAX_STEPS, SMOOTH_HELP, DataConfig
from fdtn_tf.errors import FdtnError

POSITIONALS = ("INPUT",)


def define(values: flags.FlagValues) -> None:
    """Adds the command's flags to `values`."""
    flags.DEFINE_string("output", None, "Its suffix names the form.", values, required=True)
    flags.DEFINE_string("model", "video", "A preset, run folder, SavedModel or .tflite.", values)
    flags.DEFINE_integer("steps", 4, "Frames to predict.", 1, MAX_STEPS, values)
    flags.DEFINE_integer("threads", None, "Default: one per core, up to four.", 1, None, values)
    flags.DEFINE_enum("device", "cpu", ["cpu", "gpu"], "Where LiteRT runs.", values)
    flags.DEFINE_bool("smooth", None, f"{SMOOTH_HELP} Default: only of fields.", values)
    flags.DEFINE_bool(
        "field", False, "Take arrays as fields even if they could be pictures.", values
    )
    parsing.define_settings(values, DataConfig, __name__, ("axes", "key"))
    flags.DEFINE_bool("overwrite", False, "Replace an existing output.", values)


@native_logs_hidden()
def run(values: flags.FlagValues, source: str) -> None:
    """Writes the frames that follow `source`, and prints their path and number as JSON."""
    from fdtn_tf.cli import predict_arrays  # Deferred so that `--help` is instant.
    from fdtn_tf.media import arrays, frames, read, write

    origin, output = files.user_path(source), files.user_path(values.output)
    sequences, footage = [], None
    if predict_arrays.holds_arrays(origin):
        sequences = arrays.find_sequences(origin, values.axes, values.key)
    else:
        footage = read.open_footage(origin)
    write.check_output(output, values.overwrite, origin)
    predictor = fdtn_tf.load(values.model, values.threads, values.device, values.smooth)
    description = predictor.description
    if footage is None:
        predict_arrays.write_future(predictor, sequences, output, values.steps, values.field)
    elif values.axes or values.key or values.field:
        raise FdtnError(f"--axes, --key and --field are for .npy and .npz files, not for {origin}.")
    elif description.takes_fields:
        raise FdtnError(f"{values.model} was trained on arrays, and {origin} holds pictures.")
    else:
        seen = footage.tail(description.context)
        if description.frame_shape:
            seen = frames.same_with_channels(seen, description.frame_shape[2])
        future = predictor.iterate(seen, values.steps)
        write.write_frames(output, future, values.steps, footage.final_playback())
    print(json.dumps({"output": str(output), "frames": values.steps}))
