"""From a source to a checked export in its place."""

import dataclasses
from pathlib import Path

from fdtn_tf import files
from fdtn_tf.config import ExportConfig, RunConfig
from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.exporting import saved_model, tflite, verify
from fdtn_tf.exporting.purpose import purpose
from fdtn_tf.models import storage
from fdtn_tf.models.base import FramePredictor
from fdtn_tf.models.network import Network
from fdtn_tf.runs import Run
from fdtn_tf.runtime.sources import Source, find_model, versions


def export_model(
    source: Source, output: Path, export: ExportConfig, overwrite: bool = False
) -> dict:
    """Writes a `.tflite` file, or the next version below `output`.

    Returns its `output` path, its `bytes`, what the check measured, and its `purpose` in words.
    """
    path = find_model(source)
    if path.is_file():
        raise FdtnError(f"{source} is a file. Export from the run folder or SavedModel behind it.")
    if export.format == "tflite":
        if output.is_dir():
            raise mismatch("Output", "a file name", f"the folder {output}")
        files.check_free(output, overwrite)
    else:
        if output.is_file() or (output / "saved_model.pb").exists():
            raise mismatch(
                "Output", "a folder of versions", f"{output}, which is a model or a file"
            )
        output /= str(max((number for number, _ in versions(output)), default=0) + 1)
    if (run := Run(path)).exists():
        network, config = storage.restore(run), run.read_config()
    else:
        network, config = saved_model.restore(path)
    return export_network(network, config, output, export)


def export_network(network: Network, config: RunConfig, path: Path, export: ExportConfig) -> dict:
    """Puts the export at `path` once it has been run and compared with `network`."""
    if export.format == "tflite" and not isinstance(network, FramePredictor):
        raise mismatch(f"The format for {config.arch}, an interpolator", "saved_model", "tflite")
    export = dataclasses.replace(export, steps=export.steps or config.data.horizon)
    if config.data.value_range:  # Fields are smooth, and have the channels of training.
        channels = export.channels or (network.frame_shape[2] if export.height else 0)
        export = dataclasses.replace(export, smooth=True, channels=channels)
    write = tflite.write if export.format == "tflite" else saved_model.write
    clips = verify.probe_clips(network, config, export)
    with files.staged(path) as draft:
        write(network, config, export, clips, draft)
        measured = verify.verify(network, export, clips, draft)
    size = sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())
    return {"output": str(path), "bytes": size} | measured | {"purpose": purpose(network, export)}
