"""A model's state over time, on any backend. `predict` and streams are both built on it."""

import dataclasses
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from fdtn_tf.runtime.renderers import Renderer

Arrays = dict[str, np.ndarray]
Steps = Callable[[str, Arrays], Arrays]  # Runs the signature of that name.
Backend = Callable[[tuple[int, ...]], Steps]  # Gives the steps for a shape of network input.

# Keeps the outputs of a signature apart from its inputs, which have the bare names.
NEXT = "next_"


@dataclasses.dataclass(frozen=True, slots=True)
class Rollout:
    """Each method returns a new rollout, and leaves this one as it is."""

    backend: Backend
    renderer: Renderer
    shape: tuple[int, ...]
    state: Arrays
    newest: Any  # What the renderer keeps of the newest real frame.
    outputs: Arrays

    @classmethod
    def start(cls, backend: Backend, renderer: Renderer, frames: np.ndarray) -> Self:
        seen, kept = renderer.encode(frames)
        return cls(backend, renderer, seen.shape, {}, kept, {})._run("start", {"frame": seen}, kept)

    def observe(self, frames: np.ndarray) -> Self:
        seen, kept = self.renderer.encode(frames)
        return self._run("observe", {"frame": seen}, kept)

    def advance(self, time: float) -> Self:
        return self._run(
            "advance", {"time": np.full((self.shape[0], 1, 1, 1), time, np.float32)}, self.newest
        )

    def wait(self) -> Self:
        """Lets a frame pass before any motion is known, in a model that `leaps`."""
        return dataclasses.replace(self, state=self.state | {"elapsed": self.state["elapsed"] + 1})

    def render(self) -> np.ndarray:
        """The frames `[B, H, W, C]` at the time that `advance` reached."""
        return self.renderer.render(self.outputs, self.newest)

    def _run(self, name: str, inputs: Arrays, newest: Any) -> Self:
        results = self.backend(self.shape)(name, self.state | inputs)
        state, outputs = dict(self.state), {}
        for key, value in results.items():
            if key.startswith(NEXT):
                state[key[len(NEXT) :]] = value
            else:
                outputs[key] = value
        return type(self)(self.backend, self.renderer, self.shape, state, newest, outputs)
