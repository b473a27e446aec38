"""The switch between TensorFlow's kernels and those that convert to TFLite builtins."""

import contextlib
import contextvars
from collections.abc import Iterator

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
