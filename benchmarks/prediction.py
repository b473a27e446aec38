"""`predict` through each kind of source, and streams at each size."""

import functools
import statistics
from collections.abc import Iterator
from pathlib import Path

import fdtn_tf
from benchmarks import inputs
from benchmarks.timing import milliseconds, table
from fdtn_tf import catalog, presets
from fdtn_tf.config import ExportConfig
from fdtn_tf.data.moving_mnist_64 import printed_digits
from fdtn_tf.exporting.export import export_model
from fdtn_tf.runtime.stream import Stream

_CASES = {  # Batch, height, width and steps.
    "bouncing_ball": [(1, 40, 40, 1), (1, 40, 40, 8), (1, 40, 40, 50), (64, 40, 40, 8)],
    "moving_mnist": [(1, 40, 40, 1), (1, 40, 40, 8), (1, 40, 40, 50), (64, 40, 40, 50)],
    "video": [
        *[(1, 40, 40, 1), (64, 40, 40, 1), (1, 240, 320, 1), (1, 240, 320, 50)],
        *[(1, 1080, 1920, 1), (1, 1080, 1920, 50), (1, 2160, 3840, 1)],
    ],
}
_SIZES = (40, 40), (240, 320), (480, 854), (1080, 1920), (2160, 3840)


def run(scratch: Path) -> None:
    header = "Model", "Batch × size × steps", "Preset", ".tflite", "Run folder", "SavedModel"
    table("`predict` on a full context (ms)", header, _sources(scratch))
    header = "Clips", "Median", "Mean", "Slowest"
    table("One clip through `predict` of `moving_mnist_64`, 10 steps (ms)", header, _objects())
    header = "Format", "KB", *(f"{height}×{width}" for height, width in _SIZES)
    table("`push` and `predict` of a `video` stream (ms)", header, _streams(scratch))


def _sources(scratch: Path) -> Iterator[tuple]:
    for name, cases in _CASES.items():
        file, folder = scratch / f"{name}.tflite", scratch / f"{name}-served"
        export_model(name, file, ExportConfig())
        export_model(name, folder, ExportConfig("saved_model"))
        predictors = [fdtn_tf.load(each) for each in (name, file, presets.locate(name), folder)]
        kind = predictors[0].description
        for batch, height, width, steps in cases:
            clip = inputs.frames(kind.context, height, width, 1 if kind.frame_shape else 3)
            clips = clip[None].repeat(batch, axis=0)
            times = [
                milliseconds(functools.partial(p.predict, clips, steps), 0.5) for p in predictors
            ]
            yield name, f"{batch} × {height}×{width} × {steps}", *times


def _objects() -> Iterator[tuple]:
    """The search for objects ends early where they explain the clip, so the clip sets the time."""
    predictor = fdtn_tf.load("moving_mnist_64")
    data = catalog.configure(dataset="moving_mnist_64", batch_size=100).data
    digits = printed_digits(data, "test").batch(0, 0, range(data.batch_size))[:, : data.context]
    scene = inputs.frames(data.context, *data.frame_shape)[None]
    for name, clips in (("100 of two digits", digits), ("A scene with no rigid objects", scene)):
        times = [milliseconds(functools.partial(predictor.predict, c, 10), 0.03) for c in clips]
        yield name, statistics.median(times), statistics.mean(times), max(times)


def _streams(scratch: Path) -> Iterator[tuple]:
    for kind in ("none", "float16", "int8"):
        file = scratch / f"video-{kind}.tflite"
        size = export_model("video", file, ExportConfig(quantize=kind))["bytes"] // 1000
        times = [_stream(fdtn_tf.load(file).stream(), *sides) for sides in _SIZES]
        yield kind.replace("none", "float32"), size, *times


def _stream(stream: Stream, height: int, width: int) -> float:
    clip = inputs.frames(8, height, width)

    def play() -> None:
        for frame in clip:
            stream.push(frame)
            stream.predict()

    return milliseconds(play) / len(clip)
