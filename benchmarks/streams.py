"""A stream of the preset `video`, with each kind of frame, beside optical flow."""

import functools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import av
import numpy as np

import fdtn_tf
from benchmarks import inputs, peers
from benchmarks.exports import exported
from benchmarks.timing import in_turns, table
from fdtn_tf.evaluation.methods import Method
from fdtn_tf.media.layers import Frame
from fdtn_tf.runtime.stream import Stream

_SIZES = (40, 40), (256, 448), (720, 1280), (1080, 1920), (2160, 3840)
_FRAMES = 8
Play = Callable[[], None]


def run(scratch: Path) -> None:
    header = "Stream", *(f"{height}×{width}" for height, width in _SIZES)
    table("One frame of a stream (ms)", header, _rows(scratch))


def play(stream: Stream, clip: Sequence[Frame], ask: str = "predict") -> None:
    """Pushes each frame, and calls the method `ask` after it."""
    for frame in clip:
        stream.push(frame)
        getattr(stream, ask)()


def _rows(scratch: Path) -> Iterator[tuple]:
    columns = []
    for size in _SIZES:
        plays = _plays(scratch, *size)
        columns.append([taken / _FRAMES for taken in in_turns(list(plays.values()))])
    return zip(plays, *columns, strict=True)


def _plays(scratch: Path, height: int, width: int) -> dict[str, Play]:
    video, clip = fdtn_tf.load("video"), inputs.frames(_FRAMES, height, width)
    planar = [av.VideoFrame.from_ndarray(each, "rgb24").reformat(format="yuv420p") for each in clip]
    quantised = fdtn_tf.load(exported(scratch, "video", "--quantize=int8").path)
    field = inputs.field(_FRAMES, height, width)
    field[:, 0, :2, 0] = 0, 256  # These two values set the range.
    rising = [frame + time for time, frame in enumerate(field)]
    cases = {
        "RGB": (video.stream(), clip),
        "RGB, smooth": (video.smoothed().stream(), clip),
        "RGB that scrolls steadily": (video.stream(), inputs.scrolling(_FRAMES, height, width)),
        "RGB, by an export with `--quantize=int8`": (quantised.stream(), clip),
        "RGB with alpha": (video.stream(), np.concatenate([clip, clip[..., :1]], axis=3)),
        "Grey": (video.stream(), clip[..., 0].copy()),
        "PyAV frames in YUV 4:2:0": (video.stream(), planar),
        "A field whose range stays": (video.stream(field=True), field),
        "A field whose range changes": (video.stream(field=True), rising),
        "`motion` in place of `predict`": (video.stream(), clip, "motion"),
        "`confidence` in place of `predict`": (video.stream(), clip, "confidence"),
    }
    plays: dict[str, Play] = {name: functools.partial(play, *case) for name, case in cases.items()}
    for name, method in peers.optical_flow().items():
        plays[f"{name}, RGB"] = functools.partial(play_peer, method, clip)
    return plays


def play_peer(method: Method, clip: np.ndarray) -> None:
    """`play` for a method that takes two frames."""
    for now in range(len(clip)):
        method((clip[now - 1], clip[now]), 1)
