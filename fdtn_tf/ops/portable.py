"""The switch between TensorFlow's kernels and those that convert to TFLite builtins."""

import contextlib
import contextvars
from collections.abc import Iterator

import tensorflow as tf

_TARGET = contextvars.ContextVar[str | None]("target", default=None)


@contextlib.contextmanager
def portable_kernels(target: str = "cpu") -> Iterator[None]:
    """Code traced in this block uses only TFLite's builtins, in the form that suits `target`."""
    token = _TARGET.set(target)
    try:
        yield
    finally:
        _TARGET.reset(token)


def is_portable() -> bool:
    return _TARGET.get() is not None


def is_for_xnnpack() -> bool:
    """XNNPACK, LiteRT's CPU backend, is slow on few channels but computes in float32."""
    return _TARGET.get() == "cpu"


def is_for_gpu() -> bool:
    """LiteRT's GPU backend computes in float16: from 6e-5 to 65504, with three digits."""
    return _TARGET.get() == "gpu"


def pieces(values: tf.Tensor, count: int, axis: int) -> list[tf.Tensor]:
    """`tf.split`, which LiteRT's GPU backend gets wrong on any axis but the last."""
    if not is_for_gpu():
        return tf.split(values, count, axis)
    size, before = values.shape[axis] // count, (slice(None),) * axis
    return [values[(*before, slice(at * size, (at + 1) * size))] for at in range(count)]
