"""A self-contained export of `video`, as apps run it, beside the route through OpenCV."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

import fdtn_tf
from benchmarks import inputs
from benchmarks.timing import milliseconds, table
from fdtn_tf.config import ExportConfig
from fdtn_tf.exporting.export import export_model
from fdtn_tf.media.frames import to_unit

_HEIGHT, _WIDTH = 256, 448
_FRAMES = 20
_SCROLL = 3  # Pixels per frame.


def run(scratch: Path) -> None:
    file = scratch / "app.tflite"
    size = export_model("video", file, ExportConfig(height=_HEIGHT, width=_WIDTH, steps=1))["bytes"]
    title = f"One frame of a stream at {_HEIGHT}×{_WIDTH}, with a file of {size // 1000} KB (ms)"
    header = "Clip", "Threads", '`load("video")`', "`step` on LiteRT", "`load(file)`"
    table(title, header, _rows(file))


def _rows(file: Path) -> Iterator[tuple]:
    scene = inputs.frames(_FRAMES, _HEIGHT, _WIDTH)
    scrolling = np.stack([np.roll(scene[0], _SCROLL * time, axis=0) for time in range(_FRAMES)])
    for name, clip in ("A scene", scene), ("Steady scrolling", scrolling):
        for threads in 1, 2:
            plays = (
                _stream("video", threads, clip),
                _step(file, threads, to_unit(clip)),
                _stream(file, threads, clip),
            )
            yield name, threads, *(milliseconds(play, 2) / _FRAMES for play in plays)


def _stream(source: str | Path, threads: int, clip: np.ndarray) -> Callable[[], None]:
    predictor = fdtn_tf.load(source, threads=threads)

    def play() -> None:
        stream = predictor.stream()
        for frame in clip:
            stream.push(frame)
            stream.predict()

    return play


def _step(file: Path, threads: int, clip: np.ndarray) -> Callable[[], None]:
    step = Interpreter(str(file), num_threads=threads).get_signature_runner("step")
    one = np.ones(1, np.float32)

    def play() -> None:
        state = np.zeros(step.get_input_details()["state"]["shape"], np.float32)
        for frame in clip:
            state = step(frame=frame[None], state=state, gap=one, ahead=one)["next_state"]

    return play
