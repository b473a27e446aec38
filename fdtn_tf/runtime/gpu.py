"""Runs the signatures of a `--target=gpu` export on LiteRT's GPU backend."""

import functools
import math
import threading
from typing import Any

import numpy as np
from ai_edge_litert.compiled_model import CompiledModel
from ai_edge_litert.hardware_accelerator import HardwareAccelerator
from ai_edge_litert.options import GpuOptions, Options

from fdtn_tf.errors import FdtnError
from fdtn_tf.runtime.signatures import WHOLE_CLIP, Arrays, Runner


def compile_model(content: bytes, float32: bool = False) -> CompiledModel:
    """The whole model on the GPU, which computes in float16 unless `float32` is set."""
    options = Options(HardwareAccelerator.GPU, gpu_options=GpuOptions(enforce_f32=float32))
    try:
        return CompiledModel.from_buffer(content, options=options)
    except RuntimeError as error:
        raise FdtnError(
            "No GPU is available to LiteRT: it found no adapter that runs this model (on Linux it"
            f' needs a Vulkan driver). Use device="cpu". LiteRT says: {error}'
        ) from error


def runner(model: CompiledModel) -> Runner:
    """Runs the signatures of `compile_model`'s result, one call at a time."""
    lock = threading.Lock()  # All threads share one set of buffers.

    @functools.cache
    def buffers(name: str) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        keys = model.get_signature_list()[name]
        return (
            {key: model.create_input_buffer_by_name(name, key) for key in keys["inputs"]},
            {key: model.create_output_buffer_by_name(name, key) for key in keys["outputs"]},
            {key: detail["shape"] for key, detail in model.get_output_tensor_details(name).items()},
        )

    def run(name: str, inputs: Arrays) -> Arrays:
        with lock:
            given, taken, shapes = buffers(name)
            for key, buffer in given.items():
                buffer.write(np.ravel(inputs[key]))
            model.run_by_name(name, given, taken)
            batch = [1] if name == WHOLE_CLIP else []
            return {
                key: taken[key].read(math.prod(shape), np.float32).reshape([*batch, *shape])
                for key, shape in shapes.items()
            }

    return run
