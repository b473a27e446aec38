"""Retiming that uses only the past, and writes each slot as soon as it can."""

import contextlib
import copy
import functools
import math
import time

from fdtn_tf.retiming.options import Options
from fdtn_tf.retiming.pace import Pace
from fdtn_tf.retiming.repeats import Repeats
from fdtn_tf.retiming.sink import Sink
from fdtn_tf.retiming.source import Shot, Source
from fdtn_tf.runtime.checks import checked_layers
from fdtn_tf.runtime.predictor import Predictor

# Seconds. Only the next frame can tell a frozen capture from a real stop, so this is kept short.
_LONGEST_FREEZE = 0.2
# Seconds that frames may keep coming too late after a stall. A network's burst is over by then,
# so the source itself must have paused, and the rest of it is moved behind what was filled.
_CATCHING_UP = 0.15
_RECENT = 0.25  # Seconds. A late frame older than this tells nothing about the motion now.


class Live:
    """Retimes `source` into `sink`."""

    def __init__(self, predictor: Predictor, source: Source, sink: Sink, options: Options) -> None:
        self._source, self._sink, self._grid = source, sink, sink.grid
        self._predictor, self._stream = predictor, predictor.stream()
        self._lead, self._period = options.lead_ms / 1000, float(1 / source.rate)
        self._pace = Pace(self._period)
        self._repeats = Repeats(_LONGEST_FREEZE) if options.replace_repeats else None
        self._newest = sink.conform(source.first)  # The last shot that the stream has seen.
        checked_layers(predictor.description, self._newest.frame)  # Before anything is written.
        self._stalled_to = -1  # The last slot that was written on the clock.
        self._late_since: float | None = None

    def run(self) -> None:
        """Writes until the input ends."""
        shot: Shot | None = self._source.first
        idle_since = time.monotonic()
        with contextlib.suppress(EOFError):
            while True:
                if shot:
                    self._take(shot, max(idle_since, shot.arrival))
                else:
                    self._stalled_to = self._sink.slot
                    self._write_slot()
                idle_since = time.monotonic()
                deadline = self._pace.deadline(self._time_of_slot())
                shot = self._source.next_shot(deadline - idle_since)

    def _take(self, shot: Shot, began: float) -> None:
        sink = self._sink
        self._pace.note_frame(shot.time, shot.arrival)
        if self._is_late(shot):
            sink.counts.late += 1
            if self._time_of_slot() - shot.time < _RECENT and (fresh := self._fresh(shot)):
                self._observe(fresh)
            return
        place = self._place(shot.time)
        # The slots up to the next frame are written at once: waiting would only delay them.
        following = self._grid.place(self._grid.time(place) + self._period)
        end = max(math.floor(place) + 1, math.ceil(following))
        if self._pace.is_behind(time.monotonic() - shot.arrival) and self._source.is_paced():
            sink.skip_to(end)
            return
        while sink.slot < place:
            self._write_slot()
        if fresh := self._fresh(shot):
            if sink.slot == place and not self._lead:
                sink.write(fresh.frame, "real")
            self._observe(fresh)
        while sink.slot < end:
            self._write_slot()
        self._pace.note_work(time.monotonic() - began)

    def _is_late(self, shot: Shot) -> bool:
        """Whether the shot's slot was filled during a stall, and the input may still catch up."""
        if self._place(shot.time) <= self._stalled_to:
            self._late_since = self._late_since or shot.arrival
            if shot.arrival - self._late_since < _CATCHING_UP:
                return True
            self._sink.delay += self._time_of_slot() - shot.time
        self._late_since = None
        return False

    def _fresh(self, shot: Shot) -> Shot | None:
        """The shot in the output's form, or None if it is a repeat."""
        shot = self._sink.conform(shot)
        if self._repeats and self._repeats.is_repeat(shot):
            self._sink.counts.repeats += 1
            return None
        return shot

    def _observe(self, shot: Shot) -> None:
        if shot.time - self._newest.time > self._grid.longest_gap:
            self._stream = self._predictor.stream()  # Nothing moves on from before a pause.
        # It counts as shown when its slot is, so that a jittering time does not shake the picture.
        shown = self._grid.time(self._place(shot.time)) - self._sink.delay
        self._newest = shot._replace(time=max(shown, self._newest.time))
        self._stream.push(shot.frame, time=self._newest.time)

    def _write_slot(self) -> None:
        now = max(self._time_of_slot(), self._newest.time)
        if now - self._newest.time > self._grid.longest_gap:
            self._sink.write(self._newest.frame, "held")
        else:
            as_of_now = copy.copy(self._stream)  # The stream goes on while the frame is drawn.
            self._sink.fill(functools.partial(as_of_now.predict, time=now + self._lead))

    def _place(self, time: float) -> float:
        return self._grid.place(time + self._sink.delay)

    def _time_of_slot(self) -> float:
        """The input's time of the next slot."""
        return self._grid.time(self._sink.slot) - self._sink.delay
