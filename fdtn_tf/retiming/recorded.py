"""Retiming that can wait for the frame after a gap."""

import contextlib
import math
from collections.abc import Iterator

from fdtn_tf.retiming.repeats import Repeats
from fdtn_tf.retiming.sink import Sink
from fdtn_tf.retiming.source import Shot, Source
from fdtn_tf.runtime.predictor import Predictor


def retime(predictor: Predictor, source: Source, sink: Sink, replace_repeats: bool) -> None:
    """Writes every slot up to the end of the input."""
    repeats, shots = Repeats(sink.grid.longest_gap), map(sink.conform, _shots(source))
    rest = repeats.without(shots) if replace_repeats else shots
    before = next(rest)
    for after in rest:
        _write_from(before, after, predictor, sink)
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


def _write_from(before: Shot, after: Shot, predictor: Predictor, sink: Sink) -> None:
    """Writes the slots from `before` up to, and without, `after`."""
    _write_if_due(before, sink)
    start, end = sink.grid.place(before.time), sink.grid.place(after.time)
    slots = range(sink.slot, math.ceil(end))
    is_pause = after.time - before.time > sink.grid.longest_gap
    pair = predictor.between(before.frame, after.frame) if slots and not is_pause else None
    for slot in slots:
        if pair and pair.is_related:
            sink.write(pair.at((slot - start) / (end - start)), "filled")
        else:
            sink.write(before.frame, "held")
