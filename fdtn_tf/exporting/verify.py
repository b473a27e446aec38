"""Refuses an export that does not predict what its Keras model does."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import tensorflow as tf

from fdtn_tf import catalog
from fdtn_tf.config import ExportConfig, RunConfig
from fdtn_tf.errors import FdtnError
from fdtn_tf.exporting.compare import Comparison, comparer
from fdtn_tf.interpolators import Interpolator
from fdtn_tf.models.base import FramePredictor
from fdtn_tf.models.network import Network

LARGEST_DIFFERENCE = 2e-3  # Half a level of an 8-bit frame.
LARGEST_LOSS_DB = 0.5
_STEPS = 4
_PIXELS = 1_500_000  # Per time step, over all clips.
# Models have thresholds, and on rare input the rounding of floats tips one in the export alone.
# That is gone when the input is a little darker, and a fault is not.
_BRIGHTNESSES = 1.0, 0.97, 0.94
_NOISE = 0.03  # With so much of it, no part of a frame counts as exact, or hides the network's.
_SCROLL, _OTHER_SCROLL = (1, -2), (-3, 1)  # Pixels per frame.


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
    """Measures the export at `path` on `clips`, and refuses one that is too far off.

    Every value must agree. Only a quantised file is judged by the PSNR that it loses.
    """
    with _in_float32():
        compare = comparer(network, export, path)
        if export.quantize == "none":
            results = [_strictly(compare, probe) for probe in _probes(network, export, clips)]
        else:
            results = [compare(clips)]
    largest, loss = np.max(results, axis=0).tolist()
    if export.quantize != "none" and not loss <= LARGEST_LOSS_DB:
        raise FdtnError(
            f"{export.quantize} loses {loss:.2f} dB, where {LARGEST_LOSS_DB} is allowed."
            " Nothing was written. Try a wider format."
        )
    return {"largest_difference": largest, "psnr_loss_db": round(loss, 4)}


@contextlib.contextmanager
def _in_float32() -> Iterator[None]:
    """TensorFlow computes on the CPU here, and never in TF32, which keeps just three digits."""
    allowed = tf.config.experimental.tensor_float_32_execution_enabled()
    tf.config.experimental.enable_tensor_float_32_execution(False)
    try:
        with tf.device("/CPU:0"):
            yield
    finally:
        tf.config.experimental.enable_tensor_float_32_execution(allowed)


def _strictly(compare: Callable[[np.ndarray], Comparison], clips: np.ndarray) -> Comparison:
    for brightness in _BRIGHTNESSES:
        if (result := compare(brightness * clips)).largest_difference <= LARGEST_DIFFERENCE:
            return result
    raise FdtnError(
        f"The export differs from the Keras model by {result.largest_difference:.2g}, where"
        f" {LARGEST_DIFFERENCE} is allowed. Nothing was written."
    )


def _probes(network: Network, export: ExportConfig, clips: np.ndarray) -> list[np.ndarray]:
    """The clips on which every value must agree. A generated scene can be still, and these move."""
    if not (isinstance(network, FramePredictor) and network.any_size):
        return [clips]
    _, _, height, width, _ = clips.shape
    scrolling, parted = _scrolling(clips, _SCROLL), _scrolling(clips, _OTHER_SCROLL)
    parted[..., : width // 2, :] = scrolling[..., : width // 2, :]
    noise = _NOISE * np.random.default_rng(0).standard_normal(clips.shape, np.float32)
    noisy = np.clip(parted + noise, 0, 1)
    if network.renderer == "warp" and (export.height or export.format == "saved_model"):
        # Such an export also draws exact motion and black bars.
        scrolling[:, :, : height // 8] = 0
        return [noisy, scrolling]
    return [noisy]


def _scrolling(clips: np.ndarray, velocity: tuple[int, int]) -> np.ndarray:
    """The first frame of each clip, moving by `velocity` for the length of the clip."""
    shifts = np.outer(range(clips.shape[1]), velocity)
    return np.stack([np.roll(clips[:, 0], shift, axis=(1, 2)) for shift in shifts], axis=1)
