"""A predictor's steps as graphs with named inputs and outputs, as every export has them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeAlias

import tensorflow as tf

from fdtn_tf.layers.base import Tensors
from fdtn_tf.models.base import FramePredictor
from fdtn_tf.models.network import Network
from fdtn_tf.runtime.signatures import NEXT

Shape = Sequence[int | None]
# A graph from keyword tensors to a dict of tensors.
Signature: TypeAlias = tf.types.experimental.ConcreteFunction


def trace(
    function: Callable[[Tensors], Tensors], dtype: tf.DType = tf.float32, **shapes: Shape
) -> Signature:
    """The graph of `function` for inputs of `dtype` that have these names and `shapes`."""
    specs = {name: tf.TensorSpec(shape, dtype, name) for name, shape in shapes.items()}
    return tf.function(lambda **inputs: function(inputs), autograph=False).get_concrete_function(
        **specs
    )


class StepGraphs:
    """`start`, `observe` and `advance` for frames of `shape` `[B, H, W, C]`.

    Each signature returns the entries of the state that it changed, under `next_` and their name.

    Args:
        network: The predictor.
        shape: Of the frames; `None` stands for any.
        whole_frames: Whether the graphs take and give whole frames. Otherwise they take what
            `network.encode` gives, and leave `network.render` to the runtime.
    """

    def __init__(self, network: FramePredictor, shape: Shape, whole_frames: bool) -> None:
        self.network = network
        self.keeps_frames = whole_frames and network.renderer != "direct"
        self.whole_frames = whole_frames
        start = trace(self._start, frame=shape)
        observe = trace(self._observe, frame=shape, **_state_shapes(start, shape[0]))
        state = _state_shapes(observe, shape[0])
        advance = trace(self._advance, time=[shape[0], 1, 1, 1], **state)
        self.signatures = {"start": start, "observe": observe, "advance": advance}
        if network.measures_motion:
            motion = trace(lambda inputs: {"motion": network.measured_motion(inputs)}, **state)
            self.signatures["motion"] = motion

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
        if self.whole_frames:
            frame = self.network.render(outputs, inputs.get("last"))
            return _changes(inputs, state) | {"prediction": tf.clip_by_value(frame, 0.0, 1.0)}
        return _changes(inputs, state) | {name: outputs[name] for name in self.network.drawn_from}

    def _encode(self, frame: tf.Tensor) -> tf.Tensor:
        return self.network.encode(frame) if self.whole_frames else frame


def runtime_steps(
    network: FramePredictor, batch: int | None = None, size: Shape = (None, None)
) -> StepGraphs:
    """The steps in the form that the runtime runs fastest. `size` is that of encoded frames."""
    if network.renderer == "direct":
        shape = (None, None, None) if network.any_size else network.frame_shape
        return StepGraphs(network, [batch, *shape], whole_frames=True)
    return StepGraphs(network, [1, *size, 1], whole_frames=False)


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
