"""Bouncing Ball: one soft ball with sub-pixel motion between four walls."""

import numpy as np

from fdtn_tf.config import DataConfig
from fdtn_tf.data.contract import BatchSampler, Sampler
from fdtn_tf.errors import mismatch

RADIUS = 6.4  # Pixels.
SPEED = 2.0  # Pixels per frame.
_FIRST_START = 8.0  # The least distance of a new ball's centre from the top and left walls.
_SMALLEST = 16  # A side with room for the ball to start and to move.
_FARTHEST = 2.2  # A cap on d²/r² that keeps the tail out of the slow denormal range.


def sampler(config: DataConfig, split: str) -> Sampler:
    """The ball starts anywhere, in any direction. Splits differ by their random numbers only."""
    size = np.array([config.height, config.width])
    if size.min() < _SMALLEST:
        expected = f"at least {_SMALLEST}×{_SMALLEST}"
        raise mismatch("Size of bouncing_ball", expected, f"{size[0]}×{size[1]}")

    def generate(rng: np.random.Generator, count: int, length: int) -> np.ndarray:
        position = rng.uniform(_FIRST_START, size - RADIUS, (count, 2))
        angle = rng.uniform(0, 2 * np.pi, count)
        velocity = SPEED * np.stack([np.sin(angle), np.cos(angle)], axis=1)
        centres = np.empty((count, length, 2), np.float32)
        for time in range(length):
            position += velocity
            centres[:, time] = position
            velocity = np.where(position < RADIUS, np.abs(velocity), velocity)
            velocity = np.where(position > size - RADIUS, -np.abs(velocity), velocity)
        return _draw(centres, config.height, config.width)

    return BatchSampler(config, split, generate)


def _draw(centres: np.ndarray, height: int, width: int) -> np.ndarray:
    """Brightness exp(-(d²/r²)⁴) at the pixel centres."""
    y, x = (
        np.square((np.arange(side, dtype=np.float32) + 0.5 - centres[..., axis, None]) / RADIUS)
        for axis, side in enumerate((height, width))
    )
    distance = np.minimum(y[..., :, None] + x[..., None, :], np.float32(_FARTHEST))
    np.square(np.square(distance, out=distance), out=distance)
    return np.exp(np.negative(distance, out=distance), out=distance)[..., None]
