"""The TFLite file that `runtime.between` runs."""

from ai_edge_litert.tools.flatbuffer_utils import convert_object_to_bytearray

from fdtn_tf.drawing.between.passes import CANDIDATES, FINALISTS, NOTES
from fdtn_tf.exporting import tflite
from fdtn_tf.exporting.signatures import Signature, trace
from fdtn_tf.interpolators.fdtn_between import BetweenFDTN
from fdtn_tf.layers.base import Block
from fdtn_tf.ops import kernels


def convert(network: BetweenFDTN) -> bytes:
    """The two passes as the signatures `coarse` and `fine`, for any size."""
    with kernels.use("cpu"):
        signatures = {
            "coarse": _trace(network.coarse, CANDIDATES),
            "fine": _trace(network.fine, FINALISTS),
        }
    model = tflite.builtin_model(network, signatures)
    tflite.name_tensors(model)
    return bytes(convert_object_to_bytearray(model))


def _trace(layer: Block, flows: int) -> Signature:
    depths = {"early": flows, "late": flows, "flows": 2 * flows, "notes": NOTES}
    shapes = {name: [1, None, None, depth] for name, depth in depths.items()}
    return trace(lambda inputs: layer(**inputs), **shapes)
