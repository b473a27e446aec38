"""A predictor's steps as graphs with named inputs and outputs, as every export has them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import tensorflow as tf

from fdtn_tf.layers.base import Tensors
from fdtn_tf.models.base import FramePredictor
from fdtn_tf.models.network import Network
from fdtn_tf.runtime.rollout import NEXT

Shape = Sequence[int | None]
Signature = Any  # A concrete function from keyword tensors to a dict of tensors.


def trace(
    function: Callable[[Tensors], Tensors], dtype: tf.DType = tf.float32, **shapes: Shape
) -> Signature:
    specs = {name: tf.TensorSpec(shape, dtype, name) for name, shape in shapes.items()}
    return tf.function(lambda **inputs: function(inputs), autograph=False).get_concrete_function(
        **specs
    )


class Steps:
    """`start`, `observe` and `advance` for frames of `shape` `[B, H, W, C]`.

    Each signature returns the entries of the state that it changed, under `next_` and their name.

    Args:
        network: The predictor.
        shape: Of the frames; `None` stands for any.
        draws: Whether the graphs take and give whole frames. Otherwise they take what
            `network.encode` gives, and leave `network.render` to the runtime.
    """

    def __init__(self, network: FramePredictor, shape: Shape, draws: bool) -> None:
        self.network = network
        self.keeps_frames = draws and network.renderer != "direct"
        self.draws = draws
        start = trace(self._start, frame=shape)
        observe = trace(self._observe, frame=shape, **_state_shapes(start, shape[0]))
        advance = trace(self._advance, time=[shape[0], 1, 1, 1], **_state_shapes(observe, shape[0]))
        self.signatures = {"start": start, "observe": observe, "advance": advance}

    def run(self, name: str, state: Tensors, **inputs: tf.Tensor) -> Tensors:
        """The state after a signature, along with its outputs."""
        signature = self.signatures[name]
        given, specs = state | inputs, signature.structured_input_signature[1]
        results = signature(
            **{k: tf.ensure_shape(given[k], spec.shape) for k, spec in specs.items()}
        )
        return state | {key.removeprefix(NEXT): value for key, value in results.items()}

    def _start(self, inputs: Tensors) -> Tensors:
        frame = inputs["frame"]
        state = self.network.start(self._encode(frame))
        return _changes({}, state | ({"last": frame} if self.keeps_frames else {}))

    def _observe(self, inputs: Tensors) -> Tensors:
        frame = inputs["frame"]
        state = self.network.observe(inputs, self._encode(frame))
        if self.keeps_frames:
            state |= {"last": frame}
        return _changes({}, state)

    def _advance(self, inputs: Tensors) -> Tensors:
        state, outputs = self.network.advance(inputs, inputs["time"])
        if self.draws:
            frame = self.network.render(outputs, inputs.get("last"))
            return _changes(inputs, state) | {"prediction": tf.clip_by_value(frame, 0.0, 1.0)}
        return _changes(inputs, state) | {name: outputs[name] for name in self.network.drawn_from}

    def _encode(self, frame: tf.Tensor) -> tf.Tensor:
        return self.network.encode(frame) if self.draws else frame


def runtime_steps(
    network: FramePredictor, batch: int | None = None, size: Shape = (None, None)
) -> Steps:
    """The steps in the form that the runtime runs fastest. `size` is that of encoded frames."""
    if network.renderer == "direct":
        shape = (None, None, None) if network.any_size else network.frame_shape
        return Steps(network, [batch, *shape], draws=True)
    return Steps(network, [1, *size, 1], draws=False)


def save(network: Network, signatures: dict[str, Signature], folder: Path) -> None:
    """A SavedModel with these signatures and the network's weights, and nothing of Keras."""
    holder = tf.Module()
    holder.weights = [weight.value for weight in network.weights]
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(holder, str(folder), signatures, options)


def _changes(old: Tensors, new: Tensors) -> Tensors:
    return {NEXT + name: value for name, value in new.items() if value is not old.get(name)}


def _state_shapes(signature: Signature, batch: int | None) -> dict[str, Shape]:
    outputs = signature.structured_outputs
    return {name.removeprefix(NEXT): [batch, *value.shape[1:]] for name, value in outputs.items()}
