"""Crops of footage, and variations that supply what calm clips lack.

Clips are `[T, H, W, C]` from 0 to 255: uint8, or float32 if the footage has more than 8 bits.
"""

import string

import cv2
import numpy as np

from fdtn_tf.config import DataConfig
from fdtn_tf.data.paths import film, log_uniform, random_path

# The chance of each variation, per clip. A flip along either side has an even chance.
_CAMERA_CHANCE = 0.3
_REVERSE_CHANCE = 0.25
_TRANSPOSE_CHANCE = 0.2
_REPEAT_CHANCE = 0.04
_MISS_CHANCE = 0.03
_LATE_START_CHANCE = 0.08
_OVERLAY_CHANCE = 0.1
_BAR_SHARE = 0.3  # Of the overlays. The others are text.

_CAMERA_ROOM = 32  # Pixels around the crop. With fewer, a camera would film mirrored borders.
_MOST_CROPS = 4  # The busiest of up to this many crops is taken, since most are of still scenery.


def may_be_uneven(context: int) -> bool:
    """Whether the clips for a model that sees `context` frames may move unevenly in time.

    Two frames show one velocity and no sign of a repeated frame, a dropped one or a shake. For an
    interpolator, any of those would also move the target off the middle of its two frames.
    """
    return context > 2


def crop(rng: np.random.Generator, clip: np.ndarray, config: DataConfig) -> np.ndarray:
    """A random window of the configured size. A smaller clip is mirrored at its edges."""
    below, beside = max(0, config.height - clip.shape[1]), max(0, config.width - clip.shape[2])
    if below or beside:
        clip = np.pad(clip, [(0, 0), (0, below), (0, beside), (0, 0)], "symmetric")
    top = rng.integers(clip.shape[1] - config.height + 1)
    left = rng.integers(clip.shape[2] - config.width + 1)
    return clip[:, top : top + config.height, left : left + config.width]


def vary(rng: np.random.Generator, clip: np.ndarray, config: DataConfig) -> np.ndarray:
    """A new clip of the configured size: cropped or filmed anew, then regraded and flipped."""
    room = min(clip.shape[1] - config.height, clip.shape[2] - config.width)
    if room >= _CAMERA_ROOM and rng.random() < _CAMERA_CHANCE:
        clip = _through_moving_camera(rng, clip, config)
    else:
        clip = _busy_crop(rng, clip, config)
    return _flip(rng, _regrade(rng, clip))


def edit(rng: np.random.Generator, clip: np.ndarray, context: int) -> np.ndarray:
    """Now and then puts repeated frames, a cut or a still overlay into `clip`, in place."""
    if may_be_uneven(context):
        if rng.random() < _REPEAT_CHANCE:
            _repeat_frames(rng, clip)
        elif rng.random() < _MISS_CHANCE:
            _miss_frames(rng, clip)
        if rng.random() < _LATE_START_CHANCE:
            _start_late(rng, clip, context)
    if rng.random() < _OVERLAY_CHANCE:
        _overlay(rng, clip)
    return clip


def _through_moving_camera(
    rng: np.random.Generator, clip: np.ndarray, config: DataConfig
) -> np.ndarray:
    is_even = not may_be_uneven(config.context)
    path = random_path(rng, len(clip), log_uniform(rng, 0.2, 5), is_even=is_even)
    whole = np.array([clip.shape[2], clip.shape[1]])  # A path has x before y.
    room = whole - [config.width, config.height]
    path[:, :2] += whole / 2 + rng.uniform(-0.3, 0.3, 2) * room
    path[:, 3] += rng.uniform(-0.1, 0.3)  # The logarithm of the zoom.
    size = config.height, config.width
    return np.stack([film(frame, pose, size) for frame, pose in zip(clip, path, strict=True)])


def _busy_crop(rng: np.random.Generator, clip: np.ndarray, config: DataConfig) -> np.ndarray:
    def change(window: np.ndarray) -> float:
        """From the first frame to the last, on every fourth row."""
        return cv2.norm(window[0, ::4], window[-1, ::4], cv2.NORM_L1)

    crops = [crop(rng, clip, config) for _ in range(rng.integers(1, _MOST_CROPS + 1))]
    return max(crops, key=change)


def _regrade(rng: np.random.Generator, clip: np.ndarray) -> np.ndarray:
    """A copy with one random gamma and gain on all frames."""
    gamma, gain = log_uniform(rng, 0.7, 1.4), rng.uniform(0.7, 1.15)
    if clip.dtype != np.uint8:
        return 255 * (gain * (clip.clip(0) / 255) ** gamma).clip(0, 1).astype(np.float32)
    levels = gain * (np.arange(256) / 255) ** gamma
    table = np.rint(255 * levels.clip(0, 1)).astype(np.uint8)
    return cv2.LUT(clip.reshape(len(clip), -1), table).reshape(clip.shape)


def _flip(rng: np.random.Generator, clip: np.ndarray) -> np.ndarray:
    """A view that may run backwards, be mirrored, or have its rows and columns exchanged."""
    if rng.random() < _REVERSE_CHANCE:
        clip = clip[::-1]
    if rng.random() < 0.5:
        clip = clip[:, ::-1]
    if rng.random() < 0.5:
        clip = clip[:, :, ::-1]
    if clip.shape[1] == clip.shape[2] and rng.random() < _TRANSPOSE_CHANCE:
        clip = clip.swapaxes(1, 2)
    return clip


def _repeat_frames(rng: np.random.Generator, clip: np.ndarray) -> None:
    """Shows a frame twice at regular times, as after a rise in frame rate: 0 1 1 2 3 3 4."""
    period = rng.integers(2, 7)
    is_new = (np.arange(len(clip)) + rng.integers(period)) % period > 0
    is_new[0] = False
    clip[:] = clip[np.cumsum(is_new)]


def _miss_frames(rng: np.random.Generator, clip: np.ndarray) -> None:
    """Holds the last frame in place of lost ones, as a slow capture does: 0 1 1 1 4 5 5."""
    is_lost = rng.random(len(clip)) < rng.uniform(0.15, 0.5)
    for time in range(1, len(clip)):
        if is_lost[time]:
            clip[time] = clip[time - 1]


def _start_late(rng: np.random.Generator, clip: np.ndarray, context: int) -> None:
    """Leaves a short history of at least two frames, as at a stream's start or after a cut."""
    is_dark = clip.mean() < 128
    clip[: rng.integers(1, context - 1)] = 255 if is_dark else 0


def _overlay(rng: np.random.Generator, clip: np.ndarray) -> None:
    """Draws a black bar or a line of text that stands still on all frames."""
    height, width = clip.shape[1:3]
    if rng.random() < _BAR_SHARE:
        mask, level = _bar_mask(rng, height, width), 0
    else:
        mask, level = _text_mask(rng, height, width), rng.choice([0, 230, 255, 255])
    covered = mask > 0
    opacity = mask[covered, None] / np.float32(255)
    clip[:, covered] = np.rint(clip[:, covered] * (1 - opacity) + level * opacity)


def _bar_mask(rng: np.random.Generator, height: int, width: int) -> np.ndarray:
    """255 along a random edge, over less than a quarter of the shorter side."""
    mask = np.zeros((height, width), np.uint8)
    thickness = rng.integers(1, max(2, min(height, width) // 4))
    bars = mask[:thickness], mask[-thickness:], mask[:, :thickness], mask[:, -thickness:]
    bars[rng.integers(len(bars))].fill(255)
    return mask


def _text_mask(rng: np.random.Generator, height: int, width: int) -> np.ndarray:
    """255 on ten random characters, with soft edges."""
    mask = np.zeros((height, width), np.uint8)
    text = "".join(rng.choice(list(string.ascii_letters + string.digits + "  :"), 10))
    corner = int(rng.integers(-width // 4, width // 2)), int(rng.integers(height))
    scale, weight = rng.uniform(0.35, 1.2), int(rng.integers(1, 4))
    cv2.putText(mask, text, corner, cv2.FONT_HERSHEY_SIMPLEX, scale, 255, weight, cv2.LINE_AA)
    return mask
