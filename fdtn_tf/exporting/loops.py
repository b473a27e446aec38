"""Loops inside a graph, which then takes any number of frames and does not grow with the steps."""

from collections.abc import Callable

import tensorflow as tf

from fdtn_tf.ops.shapes import shaped_like
from fdtn_tf.runtime.rollout import Frame, State

_ANY_SHAPE = tf.TensorShape(None)


class GraphLoops:
    """See `fdtn_tf.runtime.rollout.Loops`. Frames and outputs are tensors with time first."""

    def fold(self, body: Callable[[State, Frame], State], state: State, frames: tf.Tensor) -> State:
        _, state = _repeat(lambda time, now: body(now, frames[time]), state, tf.shape(frames)[0])
        return state

    def unfold(
        self, body: Callable[[State, int], tuple[State, tf.Tensor]], state: State, steps: int
    ) -> tf.Tensor:
        def write(step: tf.Tensor, carried: tuple[State, tf.TensorArray]) -> tuple:
            now, output = body(carried[0], step)
            return now, carried[1].write(step, output)

        _, (_, outputs) = _repeat(write, (state, tf.TensorArray(tf.float32, steps)), steps)
        return outputs.stack()

    def repeat(
        self, goes_on: Callable[[State], bool], body: Callable[[State], State], state: State
    ) -> State:
        # Here no shape changes, which TFLite needs to know.
        def same_shapes(now: State) -> list[State]:
            return [shaped_like(body(now), state)]

        return tf.while_loop(goes_on, same_shapes, [state])[0]


def _repeat(
    body: Callable[[tf.Tensor, State], State], carried: State, count: tf.Tensor | int
) -> tuple[tf.Tensor, State]:
    first = 0, carried
    return tf.while_loop(
        lambda number, _: number < count,
        lambda number, now: (number + 1, body(number, now)),
        first,
        tf.nest.map_structure(lambda _: _ANY_SHAPE, first),
    )
