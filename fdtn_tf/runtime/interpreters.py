"""LiteRT's interpreters on the CPU."""

import contextlib
import functools
import os
import struct
import threading
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from fdtn_tf.errors import FdtnError
from fdtn_tf.runtime.signatures import WHOLE_CLIP, Arrays, Runner

_MOST_THREADS = 4


def default_threads(side_by_side: int = 1) -> int:
    """The threads for each of several tasks that share the machine's cores."""
    return min(max((os.cpu_count() or 1) // side_by_side, 1), _MOST_THREADS)


class PerThread(threading.local):
    """One interpreter per thread and input shape: they are not thread-safe, and slow to resize.

    Args:
        content: A `.tflite` file.
        threads: For each interpreter. None is one per core, up to four.
        origin: Names the file in messages.
        shapes_kept: The interpreters of the shapes before that many are dropped.
    """

    def __init__(
        self, content: bytes, threads: int | None, origin: Path, shapes_kept: int = 4
    ) -> None:
        threads = int(threads) if threads else default_threads()
        create = functools.partial(_interpret, content, threads, origin)
        self.for_shape = functools.lru_cache(shapes_kept)(create)

    def __call__(self, shape: tuple[int, ...]) -> Runner:
        return self.for_shape(shape)


def _interpret(content: bytes, threads: int, origin: Path, shape: tuple[int, ...]) -> Runner:
    # Waking a second thread takes longer than a small frame does.
    threads = threads if np.prod(shape) > 8192 else 1
    with damage_named(origin):
        interpreter = Interpreter(model_content=content, num_threads=threads)
        signatures = interpreter.get_signature_list()
    runner = functools.cache(interpreter.get_signature_runner)

    def run(name: str, inputs: Arrays) -> Arrays:
        if name == WHOLE_CLIP:  # In TFLite it has no batch axis, since GPUs take at most four.
            return {"prediction": runner(name)(frames=inputs["frames"][0])["prediction"][None]}
        return runner(name)(**{key: inputs[key] for key in signatures[name]["inputs"]})

    return damage_named(origin)(run)


@contextlib.contextmanager
def damage_named(origin: Path) -> Iterator[None]:
    """Inputs are checked before they get here, so a failure is the file's."""
    try:
        yield
    except FdtnError:
        raise
    except (struct.error, LookupError, RuntimeError, TypeError, ValueError) as error:
        raise FdtnError(f"{origin} is cut off or damaged: {error}") from error
