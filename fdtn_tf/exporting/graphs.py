"""Opens run folders and SavedModels on TensorFlow."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tensorflow as tf

from fdtn_tf.config import RunConfig
from fdtn_tf.exporting.signatures import Signature, runtime_steps
from fdtn_tf.layers import storage
from fdtn_tf.layers.base import Network
from fdtn_tf.models.base import FramePredictor
from fdtn_tf.runs import Run
from fdtn_tf.runtime.description import Description
from fdtn_tf.runtime.predictor import Predictor
from fdtn_tf.runtime.rollout import Arrays


def describe(network: Network, config: RunConfig, **changes: Any) -> Description:
    """The description of `runtime_steps(network)`, with `changes`."""
    fields: dict[str, Any] = {
        "frame_shape": None if network.any_size else network.frame_shape,
        "trained_on": config.trained_on,
        "interpolates": not isinstance(network, FramePredictor),
    }
    if isinstance(network, FramePredictor):
        fields |= {"renderer": network.renderer, "leaps": network.leaps}
        fields |= {"batches": network.renderer == "direct"}
    return Description(config.arch, network.context, **(fields | changes))


def open_predictor(folder: Path) -> Predictor:
    """`folder` is a predictor's run folder or one version of its SavedModel."""
    if (run := Run(folder)).exists():
        network = storage.restore(run)
        description = describe(network, run.read_config())
        return _predictor(description, runtime_steps(network).signatures, network)
    description = Description.of_saved_model(folder)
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
