"""Opens run folders and SavedModels for prediction on TensorFlow."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tensorflow as tf

from fdtn_tf.errors import FdtnError
from fdtn_tf.exporting.signatures import Signature, runtime_steps
from fdtn_tf.layers import storage
from fdtn_tf.models.base import FramePredictor
from fdtn_tf.runs import Run
from fdtn_tf.runtime.description import SAVED_MODEL_ASSET, Description
from fdtn_tf.runtime.predictor import Predictor
from fdtn_tf.runtime.rollout import Arrays

_INTERPOLATES = "{} is an interpolator. It predicts no future: use it as --interpolator."


def describe(network: FramePredictor, arch: str, **changes: Any) -> Description:
    """The description of `runtime_steps(network)`, with `changes`."""
    fields = {
        "frame_shape": None if network.any_size else network.frame_shape,
        "renderer": network.renderer,
        "leaps": network.leaps,
    }
    return Description(arch, network.context, **(fields | changes))


def open_run(run: Run) -> Predictor:
    network = storage.restore(run)
    if not isinstance(network, FramePredictor):
        raise FdtnError(_INTERPOLATES.format(run.folder))
    description = describe(network, run.read_config().arch)
    return _predictor(description, runtime_steps(network, None).signatures, network)


def open_saved_model(folder: Path) -> Predictor:
    if not (asset := folder / SAVED_MODEL_ASSET).is_file():
        raise FdtnError(
            f"{folder} was not written by `fdtn export`: it has no {SAVED_MODEL_ASSET}."
        )
    description = Description.from_json(asset.read_bytes(), asset)
    if description.interpolates:
        raise FdtnError(_INTERPOLATES.format(folder))
    loaded = storage.load_saved_model(folder)
    return _predictor(description, loaded.signatures, loaded)


def _predictor(
    description: Description, signatures: Mapping[str, Signature], owner: object
) -> Predictor:
    def run(name: str, inputs: Arrays, _weights: object = owner) -> Arrays:
        # Signatures hold their variables weakly, so this function keeps their owner alive.
        keys = signatures[name].structured_input_signature[1]
        results = signatures[name](**{key: tf.constant(inputs[key]) for key in keys})
        return {key: value.numpy() for key, value in results.items()}

    return Predictor(description, lambda shape: run)
