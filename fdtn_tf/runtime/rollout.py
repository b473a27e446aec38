"""The one rollout: take in a clip frame by frame, then step into its future.

Keras models, exported graphs and the runtime each bring their own state and frames.
"""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol, Self, TypeVar

State = TypeVar("State")
Frame = TypeVar("Frame")
Output = TypeVar("Output")
Time = TypeVar("Time", bound="Duration")

LONGEST_GAP = 50  # Frame times between two frames. After more, the motion is measured afresh.
# For a model that steps by whole frames, a frame is on time if it is at most this late.
ON_TIME = 0.5


class Duration(Protocol):
    """Frame times, as a number or as a tensor."""

    def __sub__(self, other: float, /) -> Self: ...
    def __gt__(self, other: float, /) -> bool: ...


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

    def repeat(
        self, goes_on: Callable[[State], bool], body: Callable[[State], State], state: State
    ) -> State:
        """The state after `body` has been applied for as long as it `goes_on`."""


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

    def repeat(
        self, goes_on: Callable[[State], bool], body: Callable[[State], State], state: State
    ) -> State:
        while goes_on(state):
            state = body(state)
        return state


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


def whole_steps(
    step: Callable[[State], State], state: State, time: Time, rest: float, loops: Loops = PYTHON
) -> tuple[State, Time]:
    """Takes `step`s of one frame until at most `rest` of `time` is left. Also returns what is.

    This is how a model without `FramePredictor.any_time` crosses a gap or looks far ahead.
    """
    return loops.repeat(
        lambda now: now[1] > rest, lambda now: (step(now[0]), now[1] - 1), (state, time)
    )
