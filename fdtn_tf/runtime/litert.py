"""Runs the signatures of a `.tflite` export on LiteRT."""

import contextlib
import functools
import os
import struct
import threading
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from fdtn_tf.errors import FdtnError
from fdtn_tf.runtime.description import TFLITE_METADATA, Description
from fdtn_tf.runtime.open_model import OpenModel
from fdtn_tf.runtime.predictor import Predictor
from fdtn_tf.runtime.signatures import WHOLE_CLIP, Arrays, Backend, Runner

_MOST_THREADS = 4
_SHAPES_KEPT = 4


def open_tflite(content: bytes, file: Path, threads: int | None, device: str) -> Predictor:
    """`file` is where `content` comes from, for messages."""
    description = read_description(content, file)
    if device == "gpu":
        if description.target != "gpu":
            raise FdtnError(f"{file} is not made for a GPU. Export it with --target=gpu.")
        return Predictor(description, OpenModel(_on_gpu, content))
    threads = int(threads) if threads else min(os.cpu_count() or 1, _MOST_THREADS)
    return Predictor(description, OpenModel(_PerThread, content, threads, file))


def read_description(content: bytes, origin: Path) -> Description:
    """The description in a `.tflite` file's `content`. `origin` names the file in messages."""
    if not schema.Model.ModelBufferHasIdentifier(content, 0):
        raise FdtnError(f"{origin} is not a TFLite file.")
    with _damage_named(origin):
        model = schema.Model.GetRootAs(content)
        for entry in map(model.Metadata, range(model.MetadataLength())):
            if entry.Name().decode() == TFLITE_METADATA:
                text = model.Buffers(entry.Buffer()).DataAsNumpy().tobytes()
                return Description.from_json(text, origin)
    raise FdtnError(f"{origin} was not written by `fdtn export`: it has no {TFLITE_METADATA}.")


class _PerThread(threading.local):
    """One interpreter per thread and input shape: they are not thread-safe, and slow to resize."""

    def __init__(self, content: bytes, threads: int, origin: Path) -> None:
        create = functools.partial(_interpret, content, threads, origin)
        self.for_shape = functools.lru_cache(_SHAPES_KEPT)(create)

    def __call__(self, shape: tuple[int, ...]) -> Runner:
        return self.for_shape(shape)


def _on_gpu(content: bytes) -> Backend:
    from fdtn_tf.runtime import gpu  # Deferred: it takes as long to import as all the rest.

    run = gpu.compile_runner(content)
    return lambda shape: run


def _interpret(content: bytes, threads: int, origin: Path, shape: tuple[int, ...]) -> Runner:
    # Waking a second thread takes longer than a small frame does.
    threads = threads if np.prod(shape) > 8192 else 1
    with _damage_named(origin):
        interpreter = Interpreter(model_content=content, num_threads=threads)
        signatures = interpreter.get_signature_list()
    runner = functools.cache(interpreter.get_signature_runner)

    def run(name: str, inputs: Arrays) -> Arrays:
        if name == WHOLE_CLIP:  # In TFLite it has no batch axis, since GPUs take at most four.
            return {"prediction": runner(name)(frames=inputs["frames"][0])["prediction"][None]}
        return runner(name)(**{key: inputs[key] for key in signatures[name]["inputs"]})

    return _damage_named(origin)(run)


@contextlib.contextmanager
def _damage_named(origin: Path) -> Iterator[None]:
    """Inputs are checked before they get here, so a failure is the file's."""
    try:
        yield
    except FdtnError:
        raise
    except (struct.error, LookupError, RuntimeError, TypeError, ValueError) as error:
        raise FdtnError(f"{origin} is cut off or damaged: {error}") from error
