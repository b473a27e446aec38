"""Retiming that can wait for the frame after a gap."""

import contextlib
import functools
import math
from collections.abc import Iterator

from fdtn_tf.retiming.repeats import Repeats
from fdtn_tf.retiming.sink import Sink
from fdtn_tf.retiming.source import Shot, Source
from fdtn_tf.runtime.between import Between
from fdtn_tf.runtime.predictor import Predictor


def retime(predictor: Predictor, source: Source, sink: Sink, replace_repeats: bool) -> None:
    """Writes every slot up to the end of the input."""
    repeats, shots = Repeats(sink.grid.longest_gap), map(sink.conform, _shots(source))
    rest = repeats.without(shots) if replace_repeats else shots
    before, pair = next(rest), None
    for after in rest:
        _write_if_due(before, sink)
        if not _needs_frames(before, after, sink):
            pair = None
        elif pair:
            pair = pair.onward(after.frame)
        else:
            pair = predictor.between(before.frame, after.frame)
        _write_between(before, after, pair, sink)
        before = after
    _write_if_due(before, sink)
    # The last frame keeps its duration, so that the picture ends when the sound does.
    end = sink.grid.place(before.time + before.duration)
    while sink.slot < round(end):
        sink.write(before.frame, "held")
    sink.counts.repeats = repeats.found


def _shots(source: Source) -> Iterator[Shot]:
    yield source.first
    with contextlib.suppress(EOFError):
        while shot := source.next_shot():
            yield shot


def _write_if_due(shot: Shot, sink: Sink) -> None:
    if sink.slot == sink.grid.place(shot.time):
        sink.write(shot.frame, "real")


def _needs_frames(before: Shot, after: Shot, sink: Sink) -> bool:
    """Whether a slot is left before `after`, and the two are not parted by a pause."""
    is_pause = after.time - before.time > sink.grid.longest_gap
    return sink.slot < sink.grid.place(after.time) and not is_pause


def _write_between(before: Shot, after: Shot, pair: Between | None, sink: Sink) -> None:
    """Writes the slots that are left before `after`. Without a `pair`, they repeat `before`."""
    start, end = sink.grid.place(before.time), sink.grid.place(after.time)
    for slot in range(sink.slot, math.ceil(end)):
        if pair and pair.is_related:
            sink.fill(functools.partial(pair.at, (slot - start) / (end - start)))
        else:
            sink.write(before.frame, "held")
