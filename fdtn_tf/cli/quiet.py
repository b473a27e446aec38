"""Keeps the start-up chatter of native libraries off the terminal."""

import contextlib
import os
import sys
from collections.abc import Iterator

_STDERR = 2


@contextlib.contextmanager
def native_logs_hidden() -> Iterator[None]:
    """Drops what C++ writes to stderr, and keeps what Python writes there.

    TensorFlow and LiteRT have no setting for these lines. `TF_CPP_MIN_LOG_LEVEL=0` shows them.
    """
    if os.environ.get("TF_CPP_MIN_LOG_LEVEL") == "0" or sys.stderr is not sys.__stderr__:
        yield
        return
    # The copy stays open for good, because log handlers that are made in the block keep it.
    kept = os.fdopen(os.dup(_STDERR), "w", 1, errors="backslashreplace")
    os.dup2(nowhere := os.open(os.devnull, os.O_WRONLY), _STDERR)
    os.close(nowhere)
    try:
        with contextlib.redirect_stderr(kept):
            yield
    finally:
        os.dup2(kept.fileno(), _STDERR)
