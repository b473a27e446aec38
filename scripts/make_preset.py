"""Ships a run as a preset: python scripts/make_preset.py RUN_DIR NAME"""

import dataclasses
import shutil
import sys
from pathlib import Path

from fdtn_tf import presets
from fdtn_tf.config import ExportConfig
from fdtn_tf.exporting import between
from fdtn_tf.exporting.export import export_model
from fdtn_tf.models import storage
from fdtn_tf.runs import Run
from fdtn_tf.seen import Seen


def main(run_dir: str, name: str) -> None:
    run, preset = Run(Path(run_dir)), Run(presets.FOLDER / name)
    config = run.read_config().without_paths()
    # With no data_dir, `fdtn evaluate` knows that the model has not seen the user's files.
    data = dataclasses.replace(config.data, data_dir="", validation_dir="", stills_dir="")
    training = config.training
    if not Path(start := run.read_config().training.init_from).is_absolute():
        training = dataclasses.replace(training, init_from=start)  # A run in this checkout.
    preset.write_config(dataclasses.replace(config, data=data, training=training, seen=Seen()))
    shutil.copyfile(run.weights, preset.weights)
    if preset.folder == presets.BETWEEN:
        (preset.folder / presets.TFLITE["cpu"]).write_bytes(
            between.convert(storage.restore(preset))
        )
    elif name in presets.PREDICTORS:
        # Only `video` has frames large enough to gain from a GPU.
        for target in ("cpu", "gpu") if name == "video" else ("cpu",):
            file = preset.folder / presets.TFLITE[target]
            print(export_model(preset.folder, file, ExportConfig(target=target), overwrite=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
