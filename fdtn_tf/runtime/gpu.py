"""Runs the signatures of a `--target=gpu` export on LiteRT's GPU backend."""

import collections
import functools
import math
import threading
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from ai_edge_litert.compiled_model import CompiledModel
from ai_edge_litert.environment import Environment, LogSeverity
from ai_edge_litert.hardware_accelerator import HardwareAccelerator
from ai_edge_litert.options import GpuOptions, Options
from ai_edge_litert.tensor_buffer import TensorBuffer

from fdtn_tf.errors import FdtnError
from fdtn_tf.runtime.signatures import NEXT, WHOLE_CLIP, Arrays, Runner

_HOST_MEMORY = 1  # LiteRT's number for that type of buffer.


def compile_model(content: bytes, float32: bool = False) -> CompiledModel:
    """The whole model on the GPU, which computes in float16 unless `float32` is set."""
    options = Options(HardwareAccelerator.GPU, gpu_options=GpuOptions(enforce_f32=float32))
    # Otherwise LiteRT warns of each part of the state that a signature does not use.
    environment = Environment.create(min_logger_severity=LogSeverity.ERROR)
    try:
        return CompiledModel.from_buffer(content, environment=environment, options=options)
    except RuntimeError as error:
        raise FdtnError(
            "No GPU is available to LiteRT: it found no adapter that runs this model (on Linux it"
            f' needs a Vulkan driver). Use device="cpu". LiteRT says: {error}'
        ) from error


class GpuTensor:
    """An output that is still in its buffer, of LiteRT's type `memory`. `np.asarray` fetches it."""

    def __init__(self, buffer: TensorBuffer, memory: int, fetch: Callable[[], np.ndarray]) -> None:
        self.buffer, self.memory, self._fetch = buffer, memory, fetch

    def __array__(self, dtype: object = None, copy: object = None) -> np.ndarray:
        return self._fetch()


def runner(model: CompiledModel) -> Runner:
    """Runs the signatures of `compile_model`'s result, one call at a time.

    The state stays on the GPU, as `GpuTensor`s that later calls take in place of arrays.
    """
    signature = functools.cache(functools.partial(_Signature, model, threading.RLock()))
    return lambda name, inputs: signature(name).run(inputs)


class _Signature:
    """One signature, with its buffers. All those of a model share one `lock`."""

    def __init__(self, model: CompiledModel, lock: threading.RLock, name: str) -> None:
        self._model, self._lock, self._name = model, lock, name
        with lock:
            index = model.get_signature_index(name)
            keys = model.get_signature_by_index(index)
            self._inputs = {
                key: model.create_input_buffer_by_name(name, key) for key in keys["inputs"]
            }
            self._accepted = {
                key: model.get_input_buffer_requirements(number, index)["supported_types"]
                for number, key in enumerate(keys["inputs"])
            }
            self._output_memory = {
                key: model.get_output_buffer_requirements(number, index)["supported_types"][0]
                for number, key in enumerate(keys["outputs"])
            }
            self._output_details = model.get_output_tensor_details(name)
        self._spare_buffers: dict[str, list[TensorBuffer]] = collections.defaultdict(list)

    def run(self, inputs: Arrays) -> dict[str, Any]:
        with self._lock:
            given = {key: self._uploaded(key, inputs[key]) for key in self._inputs}
            outputs = {key: self._new_output(key) for key in self._output_memory}
            taken = {key: tensor.buffer for key, tensor in outputs.items()}
            self._model.run_by_name(self._name, given, taken)
        if self._name == WHOLE_CLIP:  # In TFLite it has no batch axis.
            return {"prediction": np.asarray(outputs["prediction"])[None]}
        return {
            key: tensor if key.startswith(NEXT) else np.asarray(tensor)
            for key, tensor in outputs.items()
        }

    def _uploaded(self, key: str, value: np.ndarray | GpuTensor) -> TensorBuffer:
        if isinstance(value, GpuTensor):
            if value.memory in self._accepted[key]:
                return value.buffer
            if self._accepted[key] == [_HOST_MEMORY]:  # All work is on the GPU, so none reads it.
                return self._inputs[key]
        self._inputs[key].write(np.ravel(value))
        return self._inputs[key]

    def _new_output(self, key: str) -> GpuTensor:
        """Its buffer is used again once no state holds the tensor."""
        spare = self._spare_buffers[key]
        buffer = spare.pop() if spare else self._model.create_output_buffer_by_name(self._name, key)
        fetch = functools.partial(self._read, buffer, self._output_details[key]["shape"])
        tensor = GpuTensor(buffer, self._output_memory[key], fetch)
        weakref.finalize(tensor, spare.append, buffer)
        return tensor

    def _read(self, buffer: TensorBuffer, shape: list[int]) -> np.ndarray:
        with self._lock:
            return buffer.read(math.prod(shape), np.float32).reshape(shape)
