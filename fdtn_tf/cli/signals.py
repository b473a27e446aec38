"""The requests to end: Ctrl-C, `kill` or a container's stop, and a closed terminal."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator

_NAMES = "SIGINT", "SIGTERM", "SIGHUP"
_REQUESTS = [number for number in signal.Signals if number.name in _NAMES]


def interrupt(number: int) -> None:
    """Ends the command as Ctrl-C does, so that it removes its drafts on the way out."""
    raise KeyboardInterrupt(number)


@contextlib.contextmanager
def handled_by(handler: Callable[[int], None]) -> Iterator[None]:
    """Calls `handler` with the signal's number for each request that comes during the block."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    with contextlib.ExitStack() as stack:
        for number in _REQUESTS:
            # `nohup` has a process ignore a closed terminal.
            is_waived = number.name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN
            if in_main_thread and not is_waived:
                previous = signal.signal(number, lambda number, _: handler(number))
                stack.callback(signal.signal, number, previous)
        yield
