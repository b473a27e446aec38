"""The one rollout: take in a clip frame by frame, then step into its future.

Keras models, exported graphs and the runtime each bring their own state and frames.
"""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

State = TypeVar("State")
Frame = TypeVar("Frame")
Output = TypeVar("Output")


class Loops(Protocol):
    """How to repeat. A graph for any number of frames needs TensorFlow's loops."""

    def fold(
        self, body: Callable[[State, Frame], State], state: State, frames: Sequence[Frame]
    ) -> State:
        """The state after `body` has taken each of `frames`."""

    def unfold(
        self, body: Callable[[State, int], tuple[State, Output]], state: State, steps: int
    ) -> Iterable[Output]:
        """The output of `body` at each of `steps` steps, which it is told the number of."""


class PythonLoops:
    """`Loops` that run at once, or unroll into a graph. Outputs are made as they are asked for."""

    def fold(
        self, body: Callable[[State, Frame], State], state: State, frames: Sequence[Frame]
    ) -> State:
        return functools.reduce(body, frames, state)

    def unfold(
        self, body: Callable[[State, int], tuple[State, Output]], state: State, steps: int
    ) -> Iterator[Output]:
        for step in range(steps):
            state, output = body(state, step)
            yield output


PYTHON = PythonLoops()


def take_in(
    start: Callable[[Frame], State],
    observe: Callable[[State, Frame], State],
    frames: Sequence[Frame],
    loops: Loops = PYTHON,
) -> State:
    """The state after two or more `frames`, which have time on their first axis."""
    # The state may gain entries with the second frame, and a graph's loop allows no new ones.
    state = observe(start(frames[0]), frames[1])
    return loops.fold(observe, state, frames[2:])
