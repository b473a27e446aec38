"""`predict` through each kind of source. Each case also comes with ten times the work."""

import functools
import statistics
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tensorflow as tf

import fdtn_tf
from benchmarks import inputs
from benchmarks.exports import SERVED, exported
from benchmarks.timing import in_turns, milliseconds, table
from fdtn_tf import catalog
from fdtn_tf.data.moving_mnist_64 import printed_digits
from fdtn_tf.runtime.sources import find_saved_model

_CASES = {  # Batch, height, width and steps.
    "bouncing_ball": [
        *[(1, 40, 40, 1), (1, 40, 40, 8), (1, 40, 40, 80)],
        *[(64, 40, 40, 8), (640, 40, 40, 8)],
    ],
    "video": [
        *[(1, 40, 40, 4), (10, 40, 40, 4), (1, 216, 384, 4), (1, 216, 384, 40)],
        *[(1, 684, 1216, 4), (1, 2160, 3840, 4)],
    ],
}
_REQUEST_SIZES = (216, 384), (684, 1216)


def run(scratch: Path) -> None:
    header = "Model", "Clips × size × steps", "Preset", "`.tflite`", "SavedModel"
    table("`predict` on a full context (ms)", header, _sources(scratch))
    header = "Size", "`serving_default`", "`predict_images`"
    table("One request to the SavedModel of `video`, 4 steps (ms)", header, _requests(scratch))
    header = "Clips", "Median", "Mean", "Slowest"
    table("One clip through `predict` of `moving_mnist_64`, 10 steps (ms)", header, _objects())


def _sources(scratch: Path) -> Iterator[tuple]:
    for name, cases in _CASES.items():
        sources = name, exported(scratch, name).path, exported(scratch, name, *SERVED).path
        predictors = [fdtn_tf.load(source) for source in sources]
        kind, calls = predictors[0].description, []
        for batch, height, width, steps in cases:
            clip = inputs.frames(kind.context, height, width, 1 if kind.frame_shape else 3)
            clips = clip[None].repeat(batch, axis=0)
            calls += [functools.partial(each.predict, clips, steps) for each in predictors]
        rows = np.reshape(in_turns(calls, seconds=0.15), (len(cases), len(predictors)))
        for (batch, height, width, steps), times in zip(cases, rows, strict=True):
            yield name, f"{batch} × {height}×{width} × {steps}", *times


def _requests(scratch: Path) -> Iterator[tuple]:
    """The signatures that a server offers, called in TensorFlow."""
    model = tf.saved_model.load(find_saved_model(exported(scratch, "video", *SERVED).path))
    for height, width in _REQUEST_SIZES:
        clips = inputs.frames(6, height, width)[None]
        requests = {
            "serving_default": tf.constant(clips / np.float32(255)),
            "predict_images": tf.io.encode_png(clips),
        }
        calls = (functools.partial(model.signatures[name], each) for name, each in requests.items())
        yield f"{height}×{width}", *map(milliseconds, calls)


def _objects() -> Iterator[tuple]:
    """The search for objects ends early where they explain the clip, so the clip sets the time."""
    predictor = fdtn_tf.load("moving_mnist_64")
    data = catalog.configure(dataset="moving_mnist_64", batch_size=100).data
    digits = printed_digits(data, "test").batch(0, 0, range(data.batch_size))[:, : data.context]
    scene = inputs.frames(data.context, *data.frame_shape)[None]
    for name, clips in (("100 of two digits", digits), ("A scene with no rigid objects", scene)):
        times = [milliseconds(functools.partial(predictor.predict, c, 10), 0.03) for c in clips]
        yield name, statistics.median(times), statistics.mean(times), max(times)
