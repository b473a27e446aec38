"""Describes exported graphs, and runs those of a SavedModel."""

from pathlib import Path
from typing import Any

import tensorflow as tf

from fdtn_tf.config import RunConfig
from fdtn_tf.models import storage
from fdtn_tf.models.base import FramePredictor
from fdtn_tf.models.network import Network
from fdtn_tf.runtime.description import Description
from fdtn_tf.runtime.open_model import OpenModel
from fdtn_tf.runtime.predictor import Predictor
from fdtn_tf.runtime.signatures import Arrays, Backend


def describe(network: Network, config: RunConfig, smooth: bool, **changes: Any) -> Description:
    """The description of the `runtime_steps` of `network`, with `changes`."""
    fields: dict[str, Any] = {
        "frame_shape": None if network.any_size else network.frame_shape,
        "trained_on": config.trained_on,
        "seen": config.seen,
        "interpolates": not isinstance(network, FramePredictor),
    }
    if limits := config.data.value_limits:
        fields |= {"takes_fields": True, "value_range": limits}
    if isinstance(network, FramePredictor):
        fields |= {
            "renderer": network.renderer,
            "any_time": network.any_time,
            "measures_motion": network.measures_motion,
            "has_confidence": network.has_confidence,
            "sharp": network.draws_sharp and not smooth,
            "fine": network.sees_fine,
            "batches": network.renderer == "direct",
        }
    return Description(config.arch, network.context, **(fields | changes))


def open_saved_model(folder: Path) -> Predictor:
    """`folder` is one version of a predictor's SavedModel."""
    description = Description.of_saved_model(folder)
    return Predictor(description, OpenModel(_saved_model_backend, folder.absolute()))


def _saved_model_backend(folder: Path) -> Backend:
    loaded = storage.load_saved_model(folder)

    def run(name: str, inputs: Arrays) -> Arrays:
        signature = loaded.signatures[name]
        keys = signature.structured_input_signature[1]
        results = signature(**{key: tf.constant(inputs[key]) for key in keys})
        return {key: value.numpy() for key, value in results.items()}

    return lambda shape: run
