"""A predictor's steps as graphs with named inputs and outputs, as every export has them."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeAlias

import tensorflow as tf

from fdtn_tf.layers.base import Tensors
from fdtn_tf.models.base import FramePredictor
from fdtn_tf.models.network import Network
from fdtn_tf.runtime.signatures import NEXT, SMOOTH_ADVANCE

Shape = Sequence[int | None]
Advance = Callable[[Tensors, tf.Tensor], tuple[Tensors, Tensors]]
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
            `network.encode` gives, and leave `network.painter` to the runtime.
        smooth: Whether `advance` is the network's `advance_smooth`. Otherwise a network that draws
            sharply has that as a further signature.
    """

    def __init__(
        self, network: FramePredictor, shape: Shape, whole_frames: bool, smooth: bool
    ) -> None:
        self.network, self.whole_frames = network, whole_frames
        start = trace(self._start, frame=shape)
        observe = trace(self._observe, frame=shape, **_state_shapes(start, shape[0]))
        self.signatures = {"start": start, "observe": observe}
        self._shapes = state = _state_shapes(observe, shape[0])
        # Whether the second frame adds entries to the state.
        self.state_grows = state.keys() != _state_shapes(start, shape[0]).keys()
        self._own_advance = network.advance_smooth if smooth else network.advance
        advances = {"advance": self._own_advance}
        if network.draws_sharp and not smooth:
            advances[SMOOTH_ADVANCE] = network.advance_smooth
        for name, advance in advances.items():
            step = functools.partial(self._advance, advance)
            self.signatures[name] = trace(step, time=[shape[0], 1, 1, 1], **state)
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

    def advancer(self, first: Tensors) -> Callable[[Tensors, tf.Tensor], tuple[Tensors, tf.Tensor]]:
        """From a state and a time to the next state and its frame, for the steps after `first`.

        Unlike the signature `advance`, it does only once what drawing needs for all of them.
        """

        def by_signature(state: Tensors, time: tf.Tensor) -> tuple[Tensors, tf.Tensor]:
            results = self.run("advance", state, time=time)
            return {name: results[name] for name in state}, results["prediction"]

        if self.network.renderer == "direct":
            return by_signature
        paint = self.network.painter(self._shaped(first))

        def by_painter(state: Tensors, time: tf.Tensor) -> tuple[Tensors, tf.Tensor]:
            state, maps = self._own_advance(self._shaped(state), time)
            return state, tf.clip_by_value(paint(maps)["frame"], 0.0, 1.0)

        return by_painter

    def _shaped(self, state: Tensors) -> Tensors:
        """A state that has been through a loop, with the lengths that are known of it."""
        return {name: tf.ensure_shape(state[name], self._shapes[name]) for name in state}

    def _start(self, inputs: Tensors) -> Tensors:
        start = self.network.start_whole if self.whole_frames else self.network.start
        return _changes({}, start(inputs["frame"]))

    def _observe(self, inputs: Tensors) -> Tensors:
        observe = self.network.observe_whole if self.whole_frames else self.network.observe
        return _changes({}, observe(inputs, inputs["frame"]))

    def _advance(self, advance: Advance, inputs: Tensors) -> Tensors:
        state, outputs = advance(inputs, inputs["time"])
        if self.whole_frames:
            outputs = painted(self.network, state, outputs)
        return _changes(inputs, state) | outputs


def painted(network: FramePredictor, state: Tensors, outputs: Tensors) -> Tensors:
    """The `prediction` in [0, 1], and any `confidence`, from the results of `network.advance`."""
    drawn = network.painter(state)(outputs)
    results = {"prediction": tf.clip_by_value(drawn["frame"], 0.0, 1.0)}
    return results | ({"confidence": drawn["confidence"]} if network.has_confidence else {})


def runtime_steps(
    network: FramePredictor, batch: int | None, size: Shape, smooth: bool
) -> StepGraphs:
    """The steps in the form that the runtime runs fastest. `size` is that of encoded frames."""
    if network.renderer == "direct":
        shape = (None, None, None) if network.any_size else network.frame_shape
        return StepGraphs(network, [batch, *shape], whole_frames=True, smooth=smooth)
    return StepGraphs(network, [1, *size, 1], whole_frames=False, smooth=smooth)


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
