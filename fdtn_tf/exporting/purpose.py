"""What to tell someone who has just exported: what the result is for, and what else there is."""

from fdtn_tf.config import ExportConfig
from fdtn_tf.models.base import FramePredictor
from fdtn_tf.models.network import Network

_SIZE_FLAGS = "--height and --width, such as --height=256 --width=448"


def purpose(network: Network, export: ExportConfig) -> str:
    """A few sentences about the `export` of `network`."""
    if not isinstance(network, FramePredictor):
        return "This SavedModel is for TF Serving, and for `train.py --interpolator`."
    shape = export.frame_shape(network.frame_shape, network.any_size)
    if export.format == "saved_model":
        flags = f"--format=tflite, {_SIZE_FLAGS}" if network.any_size else "--format=tflite"
        return f"This SavedModel is for TF Serving and for Python. For an app, export with {flags}."
    if shape is None:
        return (
            "This file is for Python (`fdtn_tf.load`, `fdtn predict`), and takes frames of any"
            f" size. It is not for an app: for one, export again with {_SIZE_FLAGS}."
        )
    size = "×".join(map(str, shape))
    text = f"This file is for an app or a web page: call its signature `step` with {size} frames."
    if export.target == "gpu":
        text += " It is made for a GPU. For a CPU, export without --target=gpu."
    else:
        text += " It is made for a CPU. For a GPU, export with --target=gpu."
    if network.any_size:
        text += " For Python and frames of any size, export without --height and --width."
    return text
