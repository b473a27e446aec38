"""The record of footage that could not be read."""

import contextlib
import sys
import threading
from collections.abc import Iterator

from fdtn_tf.errors import FdtnError

_MOST_NAMED = 20  # An array can hold 10,000 sequences that all fail alike.


class Failures:
    """What could not be read, so that it is tried once and named once, by any number of threads."""

    def __init__(self) -> None:
        self._causes: dict[str, str] = {}
        self._reported: set[str] = set()
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def remembered(self, attempt: str) -> Iterator[None]:
        """Runs the block, unless `attempt` has failed before: then it fails again at once."""
        with self._lock:
            if attempt in self._causes:
                raise FdtnError(self._causes[attempt])
        try:
            yield
        except (FdtnError, OSError) as error:
            with self._lock:
                self._causes[attempt] = str(error)
            raise

    def report(self, source: str, cause: str) -> None:
        """Prints `cause` to stderr, the first time that anything of `source` is left out."""
        with self._lock:
            if source not in self._reported:
                self._reported.add(source)
                if len(self._reported) <= _MOST_NAMED:
                    print(f"Left out: {cause}", file=sys.stderr)
                elif len(self._reported) == _MOST_NAMED + 1:
                    print("More are left out, and are not named here.", file=sys.stderr)
