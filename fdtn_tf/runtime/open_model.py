"""The life of a loaded model: into other processes, and to its end."""

import weakref
from collections.abc import Callable

from fdtn_tf.drawing import pool
from fdtn_tf.runtime.signatures import Backend, Runner


class OpenModel:
    """The `Backend` that `create(*arguments)` gives.

    A pickle holds only that call, since interpreters cannot be pickled. When the model is gone, so
    is the memory that drawing kept for its frames.
    """

    def __init__(self, create: Callable[..., Backend], *arguments: object) -> None:
        self._call = create, *arguments
        self._backend = create(*arguments)
        weakref.finalize(self, pool.release).atexit = False

    def __call__(self, shape: tuple[int, ...]) -> Runner:
        return self._backend(shape)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), self._call
