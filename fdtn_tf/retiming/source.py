"""The input of a retiming: its frames with their times, and the packets of its other tracks."""

import collections
import functools
import threading
import time
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av

from fdtn_tf import files
from fdtn_tf.errors import FdtnError
from fdtn_tf.media import containers, rates
from fdtn_tf.media.containers import fraction
from fdtn_tf.media.ending import Ending
from fdtn_tf.media.frames import check_size
from fdtn_tf.retiming.options import PIPE, Options
from fdtn_tf.retiming.reader import Arrival, Reader
from fdtn_tf.retiming.splicing import Splicer

_LIVE_PROBE = {"analyzeduration": "1000000"}  # Microseconds. FFmpeg's own default is up to 5 s.
_FEWEST_TO_MEASURE = 16  # Packets. With fewer, reordered frames look like gaps.
_TIME_TO_MEASURE = 0.1  # Seconds, for the packets that a live input has ready when it is opened.
_EARLY_PACKETS = 1000  # Of other tracks, that are kept while the first frame has not come.
_PACED = 0.8  # Seconds of waiting per second of video, from which on a source counts as live.


class Shot(NamedTuple):
    """A real frame."""

    frame: av.VideoFrame
    time: float  # In seconds. Each shot's is later than that of the one before.
    duration: float  # As the input states it, or else one frame time.
    arrival: float  # On the clock of `time.monotonic`.


class Source:
    """Opens `name`, and reads up to its `first` shot. Setting `stop` ends the input.

    Attributes:
        rate: The input's frames per second.
        damaged: How many packets could not be decoded. Their frames count as lost.
    """

    def __init__(self, name: str, options: Options, stop: threading.Event) -> None:
        path = files.user_path(name)
        is_file = name != PIPE and path.is_file()
        self.name = "Standard input" if name == PIPE else name
        target = "pipe:0" if name == PIPE else path if path.exists() else name
        settings = {
            **(_LIVE_PROBE if options.live and not is_file else {}),
            **options.input_options,
        }
        open_input = functools.partial(
            containers.open_input, target, options.input_format, settings
        )
        self._reader, self._stop = Reader(open_input, stop), stop
        self._shots: collections.deque[Shot] = collections.deque()
        self._early: collections.deque[av.Packet] = collections.deque(maxlen=_EARLY_PACKETS)
        self._carry: Callable[[av.Packet], None] = self._early.append
        self._last_time: float | None = None
        self.damaged = 0
        try:
            self._begin(path if is_file else None, options.live)
        except BaseException:
            self.close()
            raise

    def carry_to(self, carry: Callable[[av.Packet], None]) -> None:
        """Hands the packets of the other tracks to `carry`, from the first on."""
        self._carry = carry
        while self._early:
            carry(self._early.popleft())

    def next_shot(self, timeout: float | None = None) -> Shot | None:
        """The next frame, or None if none comes within `timeout` seconds.

        Raises:
            EOFError: At the end of the input.
            FdtnError: The input broke off, or is a file that is cut off.
        """
        began = time.monotonic()
        while not self._shots:
            left = None if timeout is None else began + timeout - time.monotonic()
            if (arrival := self._take(left)) is None:
                return None
            self._route(arrival)
        return self._shots.popleft()

    def is_paced(self) -> bool:
        """Whether the frames that are waiting came no faster than they play."""
        waiting = self._reader.waiting(self.stream)
        times = [each.packet.pts for each in waiting if each.packet.pts is not None]
        if len(waiting) < 2:
            return False
        seconds = (max(times) - min(times)) * self._tick if times else len(waiting) / self.rate
        return waiting[-1].waited - waiting[0].waited > _PACED * seconds

    def close(self) -> None:
        """Stops reading."""
        self._reader.close()

    def _begin(self, file: Path | None, live: bool) -> None:
        try:
            self.container = self._reader.container()
        except av.FFmpegError as error:
            raise containers.unreadable(self.name, error) from error
        except ValueError as error:  # PyAV's answer to an unknown format.
            raise FdtnError(f"--input_format: {error}") from error
        self.stream = containers.picture_stream(self.container, self.name)
        self._tick = float(fraction(self.stream.time_base))
        self.rate = self._measure_rate(can_wait=bool(file) or not live)
        self._decoder = containers.decoder_of(self.stream)
        self._decoder.thread_type = "SLICE" if live else "AUTO"  # AUTO holds frames back.
        may_restart = containers.clock_may_jump(self.container) or (live and not file)
        self._splicer = Splicer() if may_restart else None
        self._ending = Ending(file, self.stream, self.rate) if file else None
        try:
            first = self.next_shot()
        except EOFError as error:
            if self._stop.is_set():
                raise KeyboardInterrupt from error
            raise FdtnError(f"{self.name} has no frames.") from error
        assert first
        check_size(first.frame.height, first.frame.width)
        self.first = first

    def _measure_rate(self, can_wait: bool) -> Fraction:
        timeout = None if can_wait else _TIME_TO_MEASURE
        waiting = self._reader.waiting(self.stream, rates.PACKETS_TO_MEASURE, timeout)
        packets = [each.packet for each in waiting[: rates.PACKETS_TO_MEASURE]]
        is_enough = can_wait or len(packets) >= _FEWEST_TO_MEASURE
        return rates.measured_rate(self.stream, packets if is_enough else [])

    def _take(self, timeout: float | None) -> Arrival | None:
        try:
            return self._reader.take(timeout)
        except av.FFmpegError as error:
            raise containers.unreadable(self.name, error) from error
        except EOFError:
            if self._ending and not self._stop.is_set():
                self._ending.check()
            raise

    def _route(self, arrival: Arrival) -> None:
        packet = arrival.packet
        if self._splicer and packet.stream.type in ("video", "audio", "subtitle"):
            self._splicer.splice(packet)
        if packet.stream.index != self.stream.index:
            self._carry(packet)
            return
        if self._ending:
            self._ending.note_packet(packet)
        if not packet.size and packet.pts is not None:  # A decoder would take it for the end.
            return
        try:
            frames = self._decoder.decode(packet)
        except av.FFmpegError:
            self.damaged += 1
            return
        for frame in frames:
            if self._ending:
                self._ending.note_frame(frame)
            self._add_shot(frame, arrival.time)

    def _add_shot(self, frame: av.VideoFrame, arrival: float) -> None:
        # AVI stores no times to show frames at, and FFmpeg's guesses are in the order of decoding.
        ticks = frame.dts if self.container.format.name == "avi" else frame.pts
        period = float(1 / self.rate)
        if ticks is not None:
            seconds = ticks * self._tick
        else:
            seconds = 0 if self._last_time is None else self._last_time + period
        if self._last_time is None or seconds > self._last_time:
            self._last_time = seconds
            self._shots.append(Shot(frame, seconds, frame.duration * self._tick or period, arrival))
