"""Crops of footage, and variations that supply what calm clips lack. Clips are uint8."""

import string

import cv2
import numpy as np

from fdtn_tf.config import DataConfig
from fdtn_tf.data.paths import film, log_uniform, random_path


def crop(rng: np.random.Generator, clip: np.ndarray, config: DataConfig) -> np.ndarray:
    """A random window of the configured size. A smaller clip is mirrored at its edges."""
    lacking = np.maximum([config.height, config.width] - np.array(clip.shape[1:3]), 0)
    if lacking.any():
        clip = np.pad(clip, [(0, 0), (0, lacking[0]), (0, lacking[1]), (0, 0)], "symmetric")
    top = rng.integers(clip.shape[1] - config.height + 1)
    left = rng.integers(clip.shape[2] - config.width + 1)
    return clip[:, top : top + config.height, left : left + config.width]


def vary(rng: np.random.Generator, clip: np.ndarray, config: DataConfig) -> np.ndarray:
    """A crop, often of the busier parts or through a moving camera, flipped and regraded."""
    size = config.height, config.width
    room = np.array(clip.shape[1:3]) - size
    if room.min() >= 32 and rng.random() < 0.3:
        path = random_path(rng, len(clip), log_uniform(rng, 0.2, 5))
        path[:, :2] += np.array(clip.shape[2:0:-1]) / 2 + rng.uniform(-0.3, 0.3, 2) * room[::-1]
        path[:, 3] += rng.uniform(-0.1, 0.3)
        clip = np.stack([film(frame, pose, size) for frame, pose in zip(clip, path, strict=True)])
    else:
        crops = [crop(rng, clip, config) for _ in range(rng.integers(1, 5))]
        clip = max(crops, key=lambda part: cv2.absdiff(part[0, ::4], part[-1, ::4]).mean())
    flip = rng.choice([1, -1], 3, p=[0.5, 0.5])
    clip = clip[:: flip[0] if rng.random() < 0.5 else 1, :: flip[1], :: flip[2]]
    if size[0] == size[1] and rng.random() < 0.2:
        clip = clip.swapaxes(1, 2)
    levels = np.linspace(0, 1, 256) ** log_uniform(rng, 0.7, 1.4) * rng.uniform(0.7, 1.15)
    return np.rint(255 * levels.clip(0, 1)).astype(np.uint8)[clip]


def edit(rng: np.random.Generator, clip: np.ndarray, context: int) -> np.ndarray:
    """Now and then puts repeated frames, a cut or a still overlay into `clip`, in place."""
    if context > 2 and rng.random() < 0.04:
        period = rng.choice([2, 3, 4, 5, 6])
        fresh = (np.arange(len(clip)) + rng.integers(period)) % period > 0
        clip[:] = clip[np.cumsum(fresh) - fresh[0]]
    elif context > 2 and rng.random() < 0.03:  # A capture that misses frames holds the last one.
        fresh = rng.random(len(clip)) > rng.uniform(0.15, 0.5)
        clip[:] = clip[np.maximum.accumulate(np.arange(len(clip)) * fresh)]
    if context > 2 and rng.random() < 0.08:
        # A short history, as at the start of a stream or after a cut.
        clip[: rng.integers(1, context - 1)] = 255 * (clip.mean() < 128)
    if rng.random() < 0.1:
        _overlay(rng, clip)
    return clip


def _overlay(rng: np.random.Generator, clip: np.ndarray) -> None:
    height, width = clip.shape[1:3]
    mask = np.zeros((height, width), np.uint8)
    if rng.random() < 0.3:
        bar = rng.integers(1, max(2, min(height, width) // 4))
        (mask if rng.random() < 0.5 else mask.T)[:: rng.choice([1, -1])][:bar] = 255
        colour = 0
    else:
        text = "".join(rng.choice(list(string.ascii_letters + string.digits + "  :"), 10))
        corner = int(rng.integers(-width // 4, width // 2)), int(rng.integers(height))
        scale, weight = rng.uniform(0.35, 1.2), int(rng.integers(1, 4))
        cv2.putText(mask, text, corner, cv2.FONT_HERSHEY_SIMPLEX, scale, 255, weight, cv2.LINE_AA)
        colour = rng.choice([0, 230, 255, 255])
    covered = mask > 0
    alpha = mask[covered, None] / np.float32(255)
    clip[:, covered] = np.rint(clip[:, covered] * (1 - alpha) + colour * alpha)
