"""Reads packets on a thread of its own, so that a silent input blocks nothing."""

import collections
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

import av
from av.container import InputContainer

_MOST_PACKETS, _MOST_BYTES = 1000, 64 << 20  # How far it reads ahead.
_POLL = 0.05  # Seconds between looks at whether to stop.


class Arrival(NamedTuple):
    """A packet and when it came."""

    packet: av.Packet
    time: float  # On the clock of `time.monotonic`.
    waited: float  # Seconds spent waiting for the input so far. A file takes next to none.


class Reader:
    """The packets of the container that `open_input` gives. Setting `stop` ends the input."""

    def __init__(self, open_input: Callable[[], InputContainer], stop: threading.Event) -> None:
        self._stop = stop
        self._changed = threading.Condition()
        self._queue: collections.deque[Arrival] = collections.deque()
        self._bytes = 0
        self._container: InputContainer | None = None
        self._end: BaseException | None = None  # Why no more will come.
        # A read from a silent pipe cannot be interrupted, so the process must not wait for it.
        threading.Thread(target=self._read, args=(open_input,), daemon=True).start()

    def container(self) -> InputContainer:
        """Waits until the input is open."""
        self._wait(lambda: self._container is not None, None)
        if self._container is None:
            raise self._end or KeyboardInterrupt
        return self._container

    def take(self, timeout: float | None) -> Arrival | None:
        """The next packet, or None if none comes within `timeout` seconds.

        Raises:
            EOFError: At the end of the input. An error of the input is raised in its turn too.
        """
        self._wait(lambda: bool(self._queue), timeout)
        with self._changed:
            if self._stop.is_set():
                raise EOFError
            if self._queue:
                self._bytes -= self._queue[0].packet.size
                self._changed.notify_all()
                return self._queue.popleft()
            if self._end:
                raise self._end
        return None

    def waiting(
        self, stream: av.VideoStream, count: int = 0, timeout: float | None = None
    ) -> list[Arrival]:
        """The packets of `stream` that are not yet taken.

        It waits until there are `count` of them or no room for more, or for `timeout` seconds.
        """

        def of_stream() -> list[Arrival]:
            with self._changed:
                ours = (each for each in self._queue if each.packet.stream.index == stream.index)
                return [each for each in ours if each.packet.size]

        self._wait(lambda: self._is_full() or len(of_stream()) >= count, timeout)
        return of_stream()

    def close(self) -> None:
        """Lets the thread end."""
        self._finish(EOFError())

    def _wait(self, is_ready: Callable[[], bool], timeout: float | None) -> None:
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        with self._changed:
            while not (is_ready() or self._end or self._stop.is_set()):
                if (left := deadline - time.monotonic()) <= 0:
                    return
                self._changed.wait(min(left, _POLL))

    def _is_full(self) -> bool:
        return len(self._queue) >= _MOST_PACKETS or self._bytes >= _MOST_BYTES

    def _read(self, open_input: Callable[[], InputContainer]) -> None:
        try:
            container = open_input()
            with self._changed:
                self._container = container
                self._changed.notify_all()
            waited, asked = 0.0, time.monotonic()
            for packet in container.demux():
                now = time.monotonic()
                waited += now - asked
                with self._changed:
                    self._queue.append(Arrival(packet, now, waited))
                    self._bytes += packet.size
                    self._changed.notify_all()
                    self._changed.wait_for(lambda: self._end or not self._is_full())
                    if self._end:
                        return
                asked = time.monotonic()
            self._finish(EOFError())
        except Exception as error:  # It is raised again on the thread that takes the packets.
            self._finish(error)

    def _finish(self, reason: BaseException) -> None:
        with self._changed:
            self._end = self._end or reason
            self._changed.notify_all()
