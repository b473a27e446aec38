"""A model's state at one point in time. `predict` and streams are both built on it."""

import dataclasses
from typing import Generic, Self

import numpy as np

from fdtn_tf.runtime.renderers import Kept, Renderer
from fdtn_tf.runtime.signatures import NEXT, Arrays, Backend


@dataclasses.dataclass(frozen=True, slots=True)
class Moment(Generic[Kept]):
    """Each method returns a new moment, and leaves this one as it is.

    The `state` belongs to the model: it is only handed from one signature to the next.
    """

    backend: Backend
    renderer: Renderer[Kept]
    shape: tuple[int, ...]  # Of the network's input.
    state: Arrays
    kept: Kept  # What the renderer keeps of the real frames.
    outputs: Arrays
    elapsed: float  # Frame times since the newest real frame.

    @classmethod
    def start(cls, backend: Backend, renderer: Renderer[Kept], frames: np.ndarray) -> Self:
        """The moment of the first `frames` `[B, H, W, C]`, one of each clip."""
        seen, kept = renderer.encode(frames, None, 1)
        unborn = cls(backend, renderer, seen.shape, {}, kept, {}, 0)
        return unborn._run("start", {"frame": seen}, kept, 0)

    def observe(self, frames: np.ndarray) -> Self:
        """One frame time later, when the real `frames` `[B, H, W, C]` have come."""
        seen, kept = self.renderer.encode(frames, self.kept, self.elapsed + 1)
        return self._run("observe", {"frame": seen}, kept, 0)

    def advance(self, time: float) -> Self:
        """`time` frames later, with no real frame in between."""
        times = np.full((self.shape[0], 1, 1, 1), time, np.float32)
        return self._run("advance", {"time": times}, self.kept, self.elapsed + time)

    def render(self) -> np.ndarray:
        """The frames `[B, H, W, C]` at the time that `advance` reached."""
        return self.renderer.render(self.outputs, self.kept)

    def confidence(self) -> np.ndarray:
        """See `Renderer.confidence`."""
        return self.renderer.confidence(self.outputs, self.kept)

    def motion(self) -> np.ndarray:
        """See `FramePredictor.measured_motion`."""
        return self._run("motion", {}, self.kept, self.elapsed).outputs["motion"]

    def _run(self, name: str, inputs: Arrays, kept: Kept, elapsed: float) -> Self:
        results = self.backend(self.shape)(name, self.state | inputs)
        state, outputs = dict(self.state), {}
        for key, value in results.items():
            if key.startswith(NEXT):
                state[key.removeprefix(NEXT)] = value
            else:
                outputs[key] = value
        return type(self)(self.backend, self.renderer, self.shape, state, kept, outputs, elapsed)
