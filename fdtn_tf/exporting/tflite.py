"""TFLite files with builtin operations only."""

import copy
import sys
import tempfile
from pathlib import Path

import numpy as np
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils
from tensorflow.lite.python.convert_phase import ConverterError

from fdtn_tf.config import ExportConfig, RunConfig
from fdtn_tf.errors import mismatch
from fdtn_tf.exporting import quantize
from fdtn_tf.exporting.graphs import describe
from fdtn_tf.exporting.signatures import Signature, StepGraphs, runtime_steps, save, trace
from fdtn_tf.exporting.step import step_signature
from fdtn_tf.layers.base import Tensors
from fdtn_tf.models import storage
from fdtn_tf.models.base import FramePredictor
from fdtn_tf.models.network import Network
from fdtn_tf.ops import kernels
from fdtn_tf.ops.images import pieces
from fdtn_tf.runs import Run
from fdtn_tf.runtime.description import TFLITE_METADATA, Description
from fdtn_tf.runtime.signatures import STEP, WHOLE_CLIP

# A GPU needs fixed shapes. The runtime scales frames of any size to this one, made for 16:9.
_GPU_NETWORK_SIZE = 128, 224
_RESHAPE = schema.BuiltinOperator.RESHAPE
_NO_LOOPS = (
    "TFLite cannot run this model in a loop. So `step` looks at most one frame ahead, and starts"
    " afresh after a lost frame."
)


def write(
    network: FramePredictor, config: RunConfig, export: ExportConfig, clips: np.ndarray, file: Path
) -> None:
    """Writes the result of `convert`. It needs no `clips`, which a SavedModel warms up with."""
    file.write_bytes(convert(network, config, export))


def convert_run(run: Run, target: str) -> bytes:
    """Only the steps, since `serving_default` would take several times as long to convert."""
    network = storage.restore(run)
    assert isinstance(network, FramePredictor)
    return convert(network, run.read_config(), ExportConfig(target=target))


def convert(network: FramePredictor, config: RunConfig, export: ExportConfig) -> bytes:
    """With a fixed size and `export.steps`, the model also has `serving_default` and `step`."""
    needs_loops = export.steps and not network.any_time and export.target != "gpu"
    try:
        model, description = _converted(network, config, export, loops=bool(needs_loops))
    except ConverterError:
        if not needs_loops:
            raise
        # The converter fails on some sound loops, such as one that transposes a sum.
        model, description = _converted(network, config, export, loops=False)
        print(_NO_LOOPS, file=sys.stderr)
    if export.quantize != "none":
        quantize.shrink_weights(model, export.quantize, network.get_weights())
    if not description.batches and (description.frame_shape or description.network_size):
        _separate_outputs(model)
    _separate_loop_variables(model)
    name_tensors(model)
    model.metadata.append(schema.MetadataT(TFLITE_METADATA, len(model.buffers)))
    model.buffers.append(schema.BufferT(np.frombuffer(description.to_json().encode(), np.uint8)))
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))


def builtin_model(network: Network, signatures: dict[str, Signature]) -> schema.ModelT:
    """What TensorFlow's converter makes of the `signatures`, which use `network`'s weights."""
    with tempfile.TemporaryDirectory() as folder:
        save(network, signatures, Path(folder))
        converter = tf.lite.TFLiteConverter.from_saved_model(folder, list(signatures))
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
        converter.exclude_conversion_metadata = True  # Nothing reads it, and it takes seconds.
        return flatbuffer_utils.convert_bytearray_to_object(converter.convert())


def _converted(
    network: FramePredictor, config: RunConfig, export: ExportConfig, loops: bool
) -> tuple[schema.ModelT, Description]:
    with kernels.use(export.target):
        signatures, description = _signatures(network, config, export, loops)
    return builtin_model(network, signatures), description


def _signatures(
    network: FramePredictor, config: RunConfig, export: ExportConfig, loops: bool
) -> tuple[dict[str, Signature], Description]:
    on_gpu = export.target == "gpu"
    shape = export.frame_shape(network.frame_shape, network.any_size)
    batch = 1 if on_gpu or network.any_size else None
    common = {"target": export.target, "batches": batch is None}
    if shape is None:
        if on_gpu and network.renderer == "direct":
            raise mismatch(f"{config.arch} on a GPU", "a fixed --height and --width", "none")
        size = _GPU_NETWORK_SIZE if on_gpu else None
        seen = [2 * side if network.sees_fine else side for side in size] if size else [None, None]
        steps = runtime_steps(network, batch, seen, export.smooth)
        return steps.signatures, describe(
            network, config, export.smooth, network_size=size, **common
        )

    def whole(inputs: Tensors) -> Tensors:
        future = network.roll(
            pieces(inputs["frames"], network.context, 0), export.steps, smooth=export.smooth
        )
        frames = tf.concat([outputs["frame"] for outputs in future], axis=0)
        return {"prediction": tf.clip_by_value(frames, 0.0, 1.0)}

    signatures = {}
    if export.steps:
        signatures[WHOLE_CLIP] = trace(whole, frames=[network.context, *shape])
        signatures[STEP] = step_signature(network, shape, export.smooth, loops)
    signatures |= StepGraphs(
        network, [batch, *shape], whole_frames=True, smooth=export.smooth
    ).signatures
    fixed = {"frame_shape": shape, "renderer": "direct", "steps": export.steps}
    return signatures, describe(network, config, export.smooth, **common, **fixed)


def _separate_outputs(model: schema.ModelT) -> None:
    """Copies each output that is also an input or another output: GPUs and LiteRT.js need that.

    All shapes must be fixed.
    """
    for signature in model.signatureDefs:
        graph = model.subgraphs[signature.subgraphIndex]
        taken = set(graph.inputs)
        for entry in signature.outputs:
            if entry.tensorIndex in taken:
                entry.tensorIndex = _copied(model, graph, entry.tensorIndex)
            taken.add(entry.tensorIndex)
        graph.outputs = [entry.tensorIndex for entry in signature.outputs]


def _separate_loop_variables(model: schema.ModelT) -> None:
    """Copies each variable that a loop hands on to another, as when its frames move up by one.

    LiteRT updates the variables one by one, and would hand on one that it has just overwritten.
    """
    options = (op.builtinOptions for graph in model.subgraphs for op in graph.operators)
    loops = [each for each in options if isinstance(each, schema.WhileOptionsT)]
    for body in (model.subgraphs[loop.bodySubgraphIndex] for loop in loops):
        body.outputs = [
            _copied(model, body, new) if new != old and new in body.inputs else new
            for old, new in zip(body.inputs, body.outputs, strict=True)
        ]


def _copied(model: schema.ModelT, graph: schema.SubGraphT, index: int) -> int:
    """Adds a copy of a tensor of fixed shape to `graph`, and returns its index."""
    twin = copy.copy(graph.tensors[index])
    if model.buffers[twin.buffer].data is None:  # A constant needs no operation.
        codes = [code.builtinCode for code in model.operatorCodes]
        if _RESHAPE not in codes:
            model.operatorCodes.append(schema.OperatorCodeT(_RESHAPE, builtinCode=_RESHAPE))
        graph.operators.append(
            schema.OperatorT(
                [*codes, _RESHAPE].index(_RESHAPE),
                [index],
                [len(graph.tensors)],
                schema.BuiltinOptions.ReshapeOptions,
                schema.ReshapeOptionsT(twin.shape),
            )
        )
    graph.tensors.append(twin)
    return len(graph.tensors) - 1


def name_tensors(model: schema.ModelT) -> None:
    """Inputs and outputs take their names in the signature. Other names only fill the file."""
    for graph in model.subgraphs:
        for tensor in graph.tensors:
            tensor.name = b""
    for signature in model.signatureDefs:
        for entry in (*signature.inputs, *signature.outputs):
            model.subgraphs[signature.subgraphIndex].tensors[entry.tensorIndex].name = entry.name
