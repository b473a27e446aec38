"""Opens a `.tflite` export on LiteRT."""

from pathlib import Path

from ai_edge_litert import schema_py_generated as schema

from fdtn_tf.errors import FdtnError
from fdtn_tf.runtime.description import TFLITE_METADATA, Description
from fdtn_tf.runtime.interpreters import PerThread, damage_named
from fdtn_tf.runtime.open_model import OpenModel
from fdtn_tf.runtime.predictor import Predictor
from fdtn_tf.runtime.signatures import Backend


def open_tflite(content: bytes, file: Path, threads: int | None, device: str) -> Predictor:
    """`file` is where `content` comes from, for messages."""
    description = read_description(content, file)
    if device == "gpu":
        if description.target != "gpu":
            raise FdtnError(f"{file} is not made for a GPU. Export it with --target=gpu.")
        return Predictor(description, OpenModel(_on_gpu, content), threads=threads)
    return Predictor(description, OpenModel(PerThread, content, threads, file), threads=threads)


def read_description(content: bytes, origin: Path) -> Description:
    """The description in a `.tflite` file's `content`. `origin` names the file in messages."""
    if not schema.Model.ModelBufferHasIdentifier(content, 0):
        raise FdtnError(f"{origin} is not a TFLite file.")
    with damage_named(origin):
        model = schema.Model.GetRootAs(content)
        for entry in map(model.Metadata, range(model.MetadataLength())):
            if entry.Name().decode() == TFLITE_METADATA:
                text = model.Buffers(entry.Buffer()).DataAsNumpy().tobytes()
                return Description.from_json(text, origin)
    raise FdtnError(f"{origin} was not written by `fdtn export`: it has no {TFLITE_METADATA}.")


def _on_gpu(content: bytes) -> Backend:
    from fdtn_tf.runtime import gpu  # Deferred: it takes as long to import as all the rest.

    run = gpu.runner(gpu.compile_model(content))
    return lambda shape: run
