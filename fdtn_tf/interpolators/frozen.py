"""Any interpolator as a frozen function `(before, after) -> middle`, checked before use."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from fdtn_tf import presets
from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.interpolators.base import Interpolator
from fdtn_tf.models import storage
from fdtn_tf.runs import Run
from fdtn_tf.runtime.sources import find_saved_model

Interpolate = Callable[[tf.Tensor, tf.Tensor], tf.Tensor]
_FILM_MULTIPLE = 64  # FILM halves the frame six times.
_LONGEST_REASON = 300  # Characters of an error from TensorFlow, which can list a whole graph.


def load_interpolator(
    source: str | Path = "default", frame_shape: tuple[int, int, int] = (64, 64, 3)
) -> Interpolate:
    """Opens `"default"`, a run folder, or a SavedModel for frames of `frame_shape` `(H, W, C)`.

    A SavedModel has a `serving_default` from `before` and `after` to one tensor, or is called as
    FILM is. The result is a plain function, so no Keras model that holds it adopts its weights.
    It maps `before` and `after` `[B, H, W, C]` in [0, 1] to the middle frame, in the same shape.

    Raises:
        FdtnError: If `source` holds no interpolator, or one that fails on such frames, gives
            another shape or values that are not finite, or passes no gradient to `after`.
    """
    path = presets.locate(source)
    if Run(path).exists():
        interpolate = _from_run(Run(path))
    elif folder := find_saved_model(path):
        interpolate = _from_saved_model(storage.load_saved_model(folder))
    else:
        raise mismatch("Interpolator", "default, none, a SavedModel or a run folder", source)
    forms = [interpolate, _in_colour(interpolate)] if frame_shape[2] == 1 else [interpolate]
    for form in forms:
        if not (fault := _fault(form, frame_shape)):
            return form
    raise FdtnError(f"The interpolator {source} cannot be used: {fault}")


def _from_run(run: Run) -> Interpolate:
    network = storage.restore(run)
    if not isinstance(network, Interpolator):
        raise mismatch(str(run.folder), "an interpolator", run.read_config().arch)
    network.trainable = False
    return lambda before, after: network.interpolate(before, after)["frame"]


def _from_saved_model(model: Any) -> Interpolate:
    signature = model.signatures.get("serving_default")
    names = set(signature.structured_input_signature[1]) if signature else set()

    def serve(before: tf.Tensor, after: tf.Tensor) -> tf.Tensor:
        wanted = signature.structured_input_signature[1]["after"].shape
        if not wanted.is_compatible_with(after.shape):
            raise mismatch("Its input", wanted, after.shape)
        outputs = model.signatures["serving_default"](before=before, after=after)
        if len(outputs) != 1:
            raise mismatch("Its outputs", "one tensor", ", ".join(outputs))
        return next(iter(outputs.values()))

    def film(before: tf.Tensor, after: tf.Tensor) -> tf.Tensor:
        batch, height, width, _ = tf.unstack(tf.shape(before))
        padding = [[0, 0], [0, -height % _FILM_MULTIPLE], [0, -width % _FILM_MULTIPLE], [0, 0]]
        x0, x1 = (
            tf.ensure_shape(tf.pad(frames, padding), [None, None, None, frames.shape[3]])
            for frames in (before, after)
        )
        inputs = {"x0": x0, "x1": x1, "time": tf.fill([batch, 1], 0.5)}
        return model(inputs, training=False)["image"][:, :height, :width]

    if names == {"before", "after"}:
        return serve
    if callable(model) and (not names or {"x0", "x1"} <= names):
        return film
    expected = "`before` and `after`, or FILM's `x0`, `x1` and `time`"
    raise mismatch("The interpolator's inputs", expected, ", ".join(sorted(names)) or "none")


def _in_colour(interpolate: Interpolate) -> Interpolate:
    def grey(before: tf.Tensor, after: tf.Tensor) -> tf.Tensor:
        middle = interpolate(tf.tile(before, [1, 1, 1, 3]), tf.tile(after, [1, 1, 1, 3]))
        return tf.reduce_mean(middle, axis=3, keepdims=True)

    return grey


def _fault(interpolate: Interpolate, frame_shape: tuple[int, int, int]) -> str | None:
    """What goes wrong on a pair of random frames, if anything."""
    pair = np.random.default_rng(0).random((2, 2, *frame_shape), np.float32)
    before, after = tf.constant(pair[0]), tf.constant(pair[1])
    try:
        with tf.GradientTape() as tape:
            tape.watch(after)
            middle = interpolate(before, after)
        gradient = tape.gradient(middle, after, unconnected_gradients="zero")
    except (tf.errors.OpError, TypeError, ValueError, LookupError) as error:
        lines = [line.strip() for line in str(error).splitlines() if line.strip()]
        return f"it fails on frames of shape {list(after.shape)}. {lines[0][:_LONGEST_REASON]}"
    if middle.shape != after.shape:
        return f"expected an output of shape {list(after.shape)}, received {list(middle.shape)}."
    if not (np.isfinite(middle).all() and np.isfinite(gradient).all()):
        return "its output or its gradient is not finite."
    if not np.any(gradient):
        return "it passes no gradient to `after`, so the EIC loss would have no effect."
    return None
