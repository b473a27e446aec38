"""Work that runs in order on a second thread."""

import collections
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

_MOST_PENDING = 4  # Enough to keep both threads busy. More would cost memory and add delay.


class Worker:
    """Runs calls one after the other. The error of a call is raised by a later method."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._pending: collections.deque[Future] = collections.deque()

    def submit(self, call: Callable[..., object], *arguments: object) -> None:
        """Adds a call, and waits while too many are pending."""
        self._pending.append(self._thread.submit(call, *arguments))
        self.wait(_MOST_PENDING)

    def wait(self, pending: int = 0) -> None:
        """Returns once no more than that many calls are `pending`."""
        while len(self._pending) > pending:
            self._pending.popleft().result()

    def close(self) -> None:
        """Drops the calls that have not begun, and waits for the one that has."""
        self._thread.shutdown(cancel_futures=True)
