"""Runs an export beside the Keras model that it came from."""

import dataclasses
from pathlib import Path

import numpy as np

from fdtn_tf import catalog
from fdtn_tf.config import ExportConfig, RunConfig
from fdtn_tf.errors import FdtnError
from fdtn_tf.evaluation import metrics
from fdtn_tf.interpolators import Interpolator, load_interpolator
from fdtn_tf.models.base import FramePredictor
from fdtn_tf.models.network import Network
from fdtn_tf.ops import kernels
from fdtn_tf.runtime.sources import open_predictor

LARGEST_DIFFERENCE = 2e-3  # Half a level of an 8-bit frame.
LARGEST_LOSS_DB = 0.5
# Which pixels are drawn exactly rests on thresholds, where rounding can tip a small region.
# A faulty graph differs nearly everywhere.
_SHARE_THAT_AGREES = 0.9
_STEPS = 4
_PIXELS = 1_500_000  # Per time step, over all clips.


def probe_clips(network: Network, config: RunConfig, export: ExportConfig) -> np.ndarray:
    """Generated clips like those of training, in a size that the export takes."""
    shape = export.frame_shape(network.frame_shape, network.any_size)
    row = catalog.DATASETS.get(config.data.dataset, catalog.OWN_DATASET)
    # The usual size is also the one at which a GPU export sees what the Keras model sees.
    height, width, channels = shape or (256, 448, 3)
    data = dataclasses.replace(
        config.data,
        data_dir="",
        horizon=1 if isinstance(network, Interpolator) else min(export.steps, _STEPS),
        batch_size=max(1, min(64, _PIXELS // (height * width))) if export.quantize != "none" else 1,
        height=height,
        width=width,
        channels=channels,
    )
    if network.any_size:
        data, row = dataclasses.replace(data, dataset="scenes"), catalog.dataset("scenes")
    sampler = catalog.resolve(row.stand_in or row.factory)(data, "validation")
    return sampler.batch(seed=0, index=0, rows=range(data.batch_size))


def verify(network: Network, export: ExportConfig, clips: np.ndarray, path: Path) -> dict:
    """Measures the export at `path` on `clips`, and refuses one that is too far off."""
    seen, truth = (np.asarray(part) for part in network.split(clips))
    steps = truth.shape[1]
    if isinstance(network, Interpolator):
        expected = network(seen).numpy()
        middle = load_interpolator(path, seen.shape[2:])(*seen.swapaxes(0, 1))
        results = [middle.numpy().clip(0, 1)[:, None]]
    else:
        predictor = open_predictor(path)
        draws_on_gpu = export.target == "gpu" and predictor.description.renderer == "direct"
        with kernels.use("gpu" if draws_on_gpu else "tensorflow"):  # A GPU lacks the exact motion.
            expected = network(seen, steps=steps, smooth=export.smooth).numpy()
        results = [np.stack([list(predictor.iterate(clip, steps, field=False)) for clip in seen])]
        if whole := predictor.description.steps:
            futures = [predictor.predict(clip, whole, field=False) for clip in seen]
            results.append(np.stack(futures)[:, :steps])
    differences = [np.abs(result - expected) for result in results]
    share = _SHARE_THAT_AGREES if isinstance(network, FramePredictor) and network.draws_sharp else 1
    difference = max(float(np.quantile(each, share)) for each in differences)
    before, *after = (
        metrics.psnr(metrics.mse(each, truth)).mean() for each in (expected, *results)
    )
    loss = float(before - min(after))
    if export.quantize == "none" and not difference <= LARGEST_DIFFERENCE:
        raise FdtnError(
            f"The export differs from the Keras model by {difference:.2g}, where"
            f" {LARGEST_DIFFERENCE} is allowed. Nothing was written."
        )
    if export.quantize != "none" and not loss <= LARGEST_LOSS_DB:
        raise FdtnError(
            f"{export.quantize} loses {loss:.2f} dB, where {LARGEST_LOSS_DB} is allowed."
            " Nothing was written. Try a wider format."
        )
    largest = max(float(each.max()) for each in differences)
    return {"largest_difference": largest, "psnr_loss_db": round(loss, 4)}
