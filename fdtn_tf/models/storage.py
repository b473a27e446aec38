"""Networks from their settings, and from run folders."""

import dataclasses
from pathlib import Path

import tensorflow as tf

from fdtn_tf import catalog
from fdtn_tf.config import RunConfig
from fdtn_tf.errors import FdtnError
from fdtn_tf.models.network import Network
from fdtn_tf.runs import Run


def create(config: RunConfig) -> Network:
    """The network that `config` describes, with fresh weights."""
    factory = catalog.resolve(catalog.architecture(config.arch).factory)
    options = dataclasses.asdict(config.options)
    return factory(config.data.frame_shape, config.data.context, **options)


def restore(run: Run) -> Network:
    """The network of a run, with its best weights."""
    network = create(run.read_config())
    load_weights(network, run.weights)
    return network


def start_from(network: Network, run: Run) -> None:
    """Gives `network` the best weights of `run`. Parts that the run lacks stay untrained.

    Raises:
        FdtnError: The run is of another architecture, or its weights have other shapes.
    """
    origin = restore(run)
    grown = origin.count_params() < network.count_params()
    if not (
        grown and type(origin) is type(network) and origin.parts.keys() <= network.parts.keys()
    ):
        load_weights(network, run.weights)
        return
    for name, part in origin.parts.items():
        known, own = part.get_weights(), network.parts[name]
        try:  # A part that has grown has its new weights last.
            own.set_weights(known + own.get_weights()[len(known) :])
        except ValueError as error:
            raise FdtnError(f"{run.weights} holds another model: {error}") from error


def load_weights(network: Network, file: Path) -> None:
    """Raises an `FdtnError` if `file` is missing, is damaged, or holds another model."""
    if not file.is_file():
        raise FdtnError(f"{file} is missing. A run has weights from its first validation on.")
    try:
        network.load_weights(file)
    except (OSError, ValueError) as error:
        reason = str(error).splitlines()[0]
        raise FdtnError(f"{file} is damaged or holds another model: {reason}") from error


def load_saved_model(folder: Path) -> tf.Module:
    """Raises an `FdtnError` if the SavedModel in `folder` is damaged."""
    try:
        return tf.saved_model.load(str(folder))
    except (OSError, ValueError, tf.errors.OpError) as error:
        raise FdtnError(f"{folder} is damaged or incomplete: {str(error)[:300]}") from error
