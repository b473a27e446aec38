"""The switch between TensorFlow's kernels and those that convert to TFLite builtins."""

import contextlib
import contextvars
from collections.abc import Iterator

_ACTIVE = contextvars.ContextVar("portable", default=False)


@contextlib.contextmanager
def portable_kernels() -> Iterator[None]:
    """Code traced in this block uses only operations that TFLite has built in."""
    token = _ACTIVE.set(True)
    try:
        yield
    finally:
        _ACTIVE.reset(token)


def is_portable() -> bool:
    return _ACTIVE.get()
