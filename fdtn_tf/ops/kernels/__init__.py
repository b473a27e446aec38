"""The few operations that each backend wants in a form of its own.

`Kernels` defines them as plain TensorFlow. Each subclass computes the same values in the way that
its backend runs fastest, or can run at all. The functions of `ops` call `current()`, so models
never know which backend they are traced for.
"""

import contextlib
import contextvars
import functools
from collections.abc import Callable, Iterator
from typing import TypeVar

import tensorflow as tf

from fdtn_tf.ops.kernels.gpu import GpuKernels
from fdtn_tf.ops.kernels.reference import Kernels
from fdtn_tf.ops.kernels.tensorflow import TensorFlowKernels
from fdtn_tf.ops.kernels.xnnpack import XnnpackKernels

Result = TypeVar("Result")

# `cpu` and `gpu` are the targets of a TFLite export.
BACKENDS: dict[str, Kernels] = {
    "reference": Kernels(),
    "tensorflow": TensorFlowKernels(),
    "cpu": XnnpackKernels(),
    "gpu": GpuKernels(),
}
_BACKEND = contextvars.ContextVar("backend", default="tensorflow")


def current() -> Kernels:
    """The kernels of the innermost `use` block, or else TensorFlow's."""
    return BACKENDS[_BACKEND.get()]


def traced_once(function: Callable[..., Result]) -> Callable[..., Result]:
    """`function` as one graph per backend and shapes of its arguments, which all calls share."""
    graphs = {name: tf.function(function, autograph=False) for name in BACKENDS}
    return functools.wraps(function)(lambda *arguments: graphs[_BACKEND.get()](*arguments))


@contextlib.contextmanager
def use(backend: str) -> Iterator[None]:
    """Code that runs or is traced in this block uses the kernels of one of `BACKENDS`."""
    token = _BACKEND.set(backend)
    try:
        yield
    finally:
        _BACKEND.reset(token)
