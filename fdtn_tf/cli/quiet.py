"""Keeps the chatter of native libraries off the terminal, and lets their errors through."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator

from fdtn_tf import nvidia
from fdtn_tf.cli import log_filter

_STDERR = 2
_LOG_LEVEL = "TF_CPP_MIN_LOG_LEVEL"
_EVERYTHING, _FROM_WARNINGS_UP = "0", "1"


@contextlib.contextmanager
def native_logs_hidden() -> Iterator[None]:
    """Sends what C++ writes to stderr through `log_filter`. What Python writes is left alone.

    TensorFlow and LiteRT have no setting that hides only their chatter. `TF_CPP_MIN_LOG_LEVEL=0`
    shows all of it.
    """
    if os.environ.get(_LOG_LEVEL) == _EVERYTHING or sys.stderr is not sys.__stderr__:
        yield
        return
    os.environ.setdefault(_LOG_LEVEL, _FROM_WARNINGS_UP)
    # The copy stays open for good, because log handlers that are made in the block keep it.
    kept = os.fdopen(os.dup(_STDERR), "w", 1, errors="backslashreplace")
    sorter = _start_filter()
    assert sorter.stdin
    os.dup2(sorter.stdin.fileno(), _STDERR)
    try:
        with contextlib.redirect_stderr(kept):
            yield
    finally:
        os.dup2(kept.fileno(), _STDERR)
        sorter.communicate(b"\n" + log_filter.GOODBYE)  # The last line may have been left open.


def _start_filter() -> subprocess.Popen[bytes]:
    command = [sys.executable, "-I", "-S", log_filter.__file__]  # Without any installed package.
    if nvidia.expects_cuda():
        command.append(log_filter.EXPECTS_CUDA)
    # In a session of its own, it gets none of the terminal's signals.
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True
    )
