"""Stores the learned kernels of a TFLite model in fewer bits. Arithmetic stays in floats.

The converter's own modes would also round the Fourier basis and, for int8, the activations,
which hold motion to a hundredth of a pixel.
"""

import copy
from collections.abc import Sequence

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils

_OPS = schema.BuiltinOperator


def shrink_weights(model: schema.ModelT, kind: str, learned: Sequence[np.ndarray]) -> None:
    """Replaces kernels with the sizes of `learned` by `kind` and a DEQUANTIZE, in place."""
    sizes = {(weight.shape[-1], weight.size) for weight in learned if weight.ndim > 1}
    model.operatorCodes.append(
        schema.OperatorCodeT(_OPS.DEQUANTIZE, version=5, builtinCode=_OPS.DEQUANTIZE)
    )
    originals = [buffer.data for buffer in model.buffers]
    stored: dict[tuple[int, int], int] = {}  # Signatures share their weights.
    for graph in model.subgraphs:
        kernels = {
            op.inputs[1]
            for op in graph.operators
            if flatbuffer_utils.get_builtin_code_from_operator_code(
                model.operatorCodes[op.opcodeIndex]
            )
            in (_OPS.CONV_2D, _OPS.FULLY_CONNECTED)
        }
        for index in sorted(kernels):
            tensor = graph.tensors[index]
            data, outputs = originals[tensor.buffer], tensor.shape[0]
            if data is None or (outputs, len(data) // 4) not in sizes:
                continue
            small = copy.copy(tensor)
            values = _narrow(small, np.frombuffer(data, np.float32).reshape(outputs, -1), kind)
            small.buffer = stored.setdefault((tensor.buffer, outputs), len(model.buffers))
            if small.buffer == len(model.buffers):
                model.buffers.append(schema.BufferT(values.ravel().view(np.uint8)))
            tensor.buffer = 0
            widen = schema.OperatorT(len(model.operatorCodes) - 1, [len(graph.tensors)], [index])
            graph.tensors.append(small)
            graph.operators.insert(0, widen)
    used = {tensor.buffer for graph in model.subgraphs for tensor in graph.tensors}
    for index in {original for original, _ in stored} - used:
        model.buffers[index].data = None


def _narrow(tensor: schema.TensorT, rows: np.ndarray, kind: str) -> np.ndarray:
    """`rows` in `kind`, and `tensor` set to match. int8 has a scale per output channel."""
    if kind == "float16":
        tensor.type = schema.TensorType.FLOAT16
        return rows.astype(np.float16)
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-12) / 127
    tensor.type = schema.TensorType.INT8
    tensor.quantization = schema.QuantizationParametersT(scale=scales, zeroPoint=[0] * len(rows))
    return np.rint(rows / scales[:, None]).astype(np.int8)
