"""The signature `step`: a stream's `push` and `predict` in one call, with one tensor of state."""

from collections.abc import Sequence

import tensorflow as tf

from fdtn_tf.config import MAX_STEPS
from fdtn_tf.exporting.loops import GraphLoops
from fdtn_tf.exporting.packing import Packing
from fdtn_tf.exporting.signatures import Signature, painted, trace
from fdtn_tf.layers.base import Tensors
from fdtn_tf.models.base import FramePredictor
from fdtn_tf.ops import kernels
from fdtn_tf.runtime.rollout import LONGEST_GAP, ON_TIME, whole_steps
from fdtn_tf.runtime.signatures import NEXT

_SHORTEST_GAP = 1 / LONGEST_GAP  # Motions are divided by the gap, and have to fit float16.
_NUMBER = 1, 1, 1, 1
# An entry beside the model's own: the frames taken in, counted up to 2, when a motion is known.
_FRAMES_SEEN = "frames_seen"


def step_signature(
    network: FramePredictor, shape: Sequence[int], smooth: bool, loops: bool = True
) -> Signature:
    """`step` for one stream of frames of `shape` `(H, W, C)`.

    It takes `frame` `[1, H, W, C]`, `state`, and `gap` and `ahead` `[1]` in frame times. It gives
    the `prediction` `[1, H, W, C]` and the `next_state`. A state of zeros starts a stream, and so
    does a gap that the model cannot cross. The prediction is then the frame itself.

    A model that advances by whole frames needs `loops` to cross a gap or to look further than one
    frame ahead. Without them, a larger `ahead` counts as 1.
    """
    frame_shape = [1, *shape]
    two_frames = trace(lambda inputs: _after_two(network, inputs["frame"]), frame=frame_shape)
    shapes = {name: entry.shape for name, entry in two_frames.structured_outputs.items()}
    follow = trace(
        lambda inputs: _follow(network, smooth, loops, inputs),
        frame=frame_shape,
        gap=_NUMBER,
        ahead=_NUMBER,
        **shapes,
    )
    stored = {name: shapes[name] for name in sorted(_needed(follow) & shapes.keys())}
    packing = Packing(stored | {_FRAMES_SEEN: tf.TensorShape(_NUMBER)})

    def step(inputs: Tensors) -> Tensors:
        # Both cases are computed. A GPU cannot branch, and a CPU would copy the state to do so.
        select = kernels.current().select
        frame, state = inputs["frame"], inputs["state"]
        gap, ahead = (tf.reshape(inputs[name], _NUMBER) for name in ("gap", "ahead"))
        goes_on = _can_cross(network, loops, gap, packing.entry(state, _FRAMES_SEEN))
        blank = {name: tf.zeros(entry_shape) for name, entry_shape in shapes.items()}
        results = follow(
            frame=frame,
            gap=select(goes_on, gap, tf.ones(_NUMBER)),
            ahead=tf.minimum(select(ahead, ahead, tf.zeros(_NUMBER)), MAX_STEPS),
            **blank | {name: packing.entry(state, name) for name in stored},
        )
        first = blank | network.start_whole(frame) | {_FRAMES_SEEN: tf.ones(_NUMBER)}
        later = {name: results[NEXT + name] for name in stored}
        later[_FRAMES_SEEN] = tf.fill(_NUMBER, 2.0)
        return {
            "prediction": select(goes_on, results["prediction"], frame),
            NEXT + "state": select(goes_on, packing.pack(later), packing.pack(first)),
        }

    return trace(step, frame=frame_shape, state=packing.shape, gap=[1], ahead=[1])


def _after_two(network: FramePredictor, frame: tf.Tensor) -> Tensors:
    """A state with all its entries, some of which come only with the second frame."""
    state = network.start_whole(frame)
    return state | network.observe_whole(state, frame)


def _can_cross(network: FramePredictor, loops: bool, gap: tf.Tensor, seen: tf.Tensor) -> tf.Tensor:
    """1 if a stream that has `seen` so many frames goes on after `gap`, and 0 otherwise."""
    crosses = _flag(seen > 0) * _flag(gap >= _SHORTEST_GAP) * _flag(gap <= LONGEST_GAP)
    if network.any_time:
        return crosses
    # Such a model fills a gap with its own predictions, which needs a motion and a loop.
    on_time = _flag(gap <= 1 + ON_TIME)
    if loops:
        return crosses * tf.maximum(on_time, _flag(seen > 1))
    return crosses * on_time


def _follow(network: FramePredictor, smooth: bool, loops: bool, inputs: Tensors) -> Tensors:
    """The state after a frame that is not the first, and the `prediction` from there."""
    state = dict(inputs)
    frame, gap, ahead = (state.pop(name) for name in ("frame", "gap", "ahead"))
    advance = network.advance_smooth if smooth else network.advance

    def by_whole_frames(now: Tensors, time: tf.Tensor, rest: float) -> tuple[Tensors, tf.Tensor]:
        if not loops:
            return now, tf.minimum(time, rest)

        def one_frame_on(earlier: Tensors) -> Tensors:
            return earlier | advance(earlier, 1.0)[0]

        now, left = whole_steps(one_frame_on, now, tf.reshape(time, []), rest, GraphLoops())
        return now, tf.reshape(left, _NUMBER)

    if network.any_time:
        state = state | advance(state, gap - 1)[0]
    else:
        state, _ = by_whole_frames(state, gap - 1, ON_TIME)
    state = state | network.observe_whole(state, frame)
    nearly_there, rest = (state, ahead) if network.any_time else by_whole_frames(state, ahead, 1)
    prediction = painted(network, *advance(nearly_there, rest))["prediction"]
    return {NEXT + name: entry for name, entry in state.items()} | {"prediction": prediction}


def _needed(follow: Signature) -> set[str]:
    """The inputs of `follow` that reach a prediction, at once or through the state of later calls.

    The rest need not be stored. On a GPU, which does not search old frames, that is most of it.
    """
    specs = follow.structured_input_signature[1]
    names = {tensor.op: name for name, tensor in zip(sorted(specs), follow.inputs, strict=False)}
    outputs = follow.structured_outputs
    reached, waiting = set(), [outputs["prediction"].op]
    while waiting:
        if (operation := waiting.pop()) in reached:
            continue
        reached.add(operation)
        waiting += [tensor.op for tensor in operation.inputs]
        if operation in names and NEXT + names[operation] in outputs:
            waiting.append(outputs[NEXT + names[operation]].op)
    return {name for operation, name in names.items() if operation in reached}


def _flag(holds: tf.Tensor) -> tf.Tensor:
    return tf.cast(holds, tf.float32)
