"""Runs an export beside the Keras model that it came from."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter

from fdtn_tf.config import ExportConfig
from fdtn_tf.evaluation import metrics
from fdtn_tf.interpolators import Interpolator, load_interpolator
from fdtn_tf.models import storage
from fdtn_tf.models.base import FramePredictor
from fdtn_tf.models.network import Network
from fdtn_tf.ops import kernels
from fdtn_tf.runtime import rollout
from fdtn_tf.runtime.signatures import NEXT, STEP
from fdtn_tf.runtime.sources import open_predictor


class Comparison(NamedTuple):
    """How an export differs from its Keras model on some clips."""

    largest_difference: float  # Over every value that the export gives.
    psnr_loss_db: float


def comparer(
    network: Network, export: ExportConfig, path: Path
) -> Callable[[np.ndarray], Comparison]:
    """Opens the export at `path`. The result compares it on clips `[B, T, H, W, C]`."""
    if isinstance(network, FramePredictor):
        return _PredictorComparer(network, export, path)
    assert isinstance(network, Interpolator)
    open_for = functools.cache(functools.partial(load_interpolator, path))

    def compare(clips: np.ndarray) -> Comparison:
        seen, truth = (np.asarray(part) for part in network.split(clips))
        middle = open_for(seen.shape[2:])(*seen.swapaxes(0, 1))
        return _compare([middle.numpy().clip(0, 1)[:, None]], network(seen).numpy(), truth)

    return compare


class _PredictorComparer:
    """Tries each way in which the export predicts: stepwise, in one call, and through `step`."""

    def __init__(self, network: FramePredictor, export: ExportConfig, path: Path) -> None:
        self._network, self._export, self._predictor = network, export, open_predictor(path)
        self._step = _open_step(path) if self._predictor.description.frame_shape else None

    def __call__(self, clips: np.ndarray) -> Comparison:
        network, predictor = self._network, self._predictor
        seen, truth = (np.asarray(part) for part in network.split(clips))
        steps, draws = truth.shape[1], predictor.description.renderer == "direct"
        # On a GPU, drawing lacks the exact motion.
        with kernels.use("gpu" if draws and self._export.target == "gpu" else "tensorflow"):
            expected = network(seen, steps=steps, smooth=self._export.smooth).numpy()
        results = [np.stack([list(predictor.iterate(clip, steps, field=False)) for clip in seen])]
        if whole := predictor.description.steps:
            futures = [predictor.predict(clip, whole, field=False) for clip in seen]
            results.append(np.stack(futures)[:, :steps])
        if self._step:
            results.append(np.stack([self._step(clip) for clip in seen]))
        comparison = _compare(results, expected, truth)
        if draws or self._export.quantize != "none":
            return comparison
        # These frames are OpenCV's work, and some versions of it round positions to 1/32 pixel.
        return comparison._replace(largest_difference=self._map_difference(seen[:1], steps))

    def _map_difference(self, seen: np.ndarray, steps: int) -> float:
        """The largest difference in what `advance` gives the runtime to draw from."""
        network, moment = self._network, self._predictor.observe(seen)
        frames = [network.encode(frame) for frame in tf.unstack(seen, axis=1)]
        state, differences = rollout.take_in(network.start, network.observe, frames), []
        advance = network.advance_smooth if self._export.smooth else network.advance
        for _ in range(steps):
            (state, maps), moment = advance(state, 1.0), moment.advance(1)
            differences += [np.abs(moment.outputs[name] - maps[name]).max() for name in maps]
        return float(np.max(differences))


def _open_step(path: Path) -> Callable[[np.ndarray], np.ndarray]:
    """From a clip `[T, H, W, C]` to its next frame `[1, H, W, C]`, in the way that an app goes."""
    if path.is_file():
        step = Interpreter(model_content=path.read_bytes()).get_signature_runner(STEP)
        shape = step.get_input_details()["state"]["shape"]
    else:
        step = storage.load_saved_model(path).signatures[STEP]
        shape = step.structured_input_signature[1]["state"].shape

    def predict(clip: np.ndarray) -> np.ndarray:
        outputs, one = {NEXT + "state": np.zeros(shape, np.float32)}, np.ones(1, np.float32)
        for frame in clip:
            outputs = step(frame=frame[None], state=outputs[NEXT + "state"], gap=one, ahead=one)
        return np.asarray(outputs["prediction"])

    return predict


def _compare(results: list[np.ndarray], expected: np.ndarray, truth: np.ndarray) -> Comparison:
    """The worst of `results`, which are `[B, steps, H, W, C]` or have only the first steps."""
    differences, losses = [], []
    for result in results:
        wanted, true = expected[:, : result.shape[1]], truth[:, : result.shape[1]]
        before, after = (metrics.psnr(metrics.mse(each, true)).mean() for each in (wanted, result))
        differences.append(np.abs(result - wanted).max())
        losses.append(before - after)
    return Comparison(float(np.max(differences)), float(np.max(losses)))
