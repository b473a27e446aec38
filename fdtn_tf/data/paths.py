"""Random trajectories for cameras and objects, and filming an image along them."""

import cv2
import numpy as np


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def random_path(
    rng: np.random.Generator, length: int, speed: float, spin: float = 1e-3
) -> np.ndarray:
    """`[length, 4]`: x and y in pixels, angle, and log scale, all zero in the middle of the clip.

    The velocity is a drift of about `speed` pixels per frame, plus sway, tremor and jitter in
    random amounts. `spin` is the rotation and zoom that go with one pixel of motion.
    """
    velocity = np.tile(speed * rng.normal(size=4) * [1, 0.5, 1, 1], (length, 1))
    if rng.random() < 0.9:
        time = np.arange(length)[:, None, None]
        sway = speed * log_uniform(rng, 0.03, 0.6)
        tremor = log_uniform(rng, 0.02, 1.0) * np.sqrt(speed) * (rng.random() < 0.6)
        for amount, periods in ((sway, (10, 60)), (tremor, (3, 12))):
            phase = 2 * np.pi * (time / rng.uniform(*periods, (4, 3)) + rng.random((4, 3)))
            velocity += amount * (rng.normal(size=(4, 3)) * np.sin(phase)).mean(axis=2) * 2
        velocity += (0.1 * sway + tremor * rng.uniform(0.1, 0.6)) * rng.normal(size=(length, 4))
    path = np.cumsum(velocity * [1, 1, spin, spin], axis=0)
    path[:, 2:] *= rng.choice([0.0, 1.0, 1.0, 4.0], 2)
    path -= path[length // 2]
    path[:, 3] = path[:, 3].clip(-0.7, 0.7)
    return path


def film(
    image: np.ndarray,
    pose: np.ndarray,
    size: tuple[int, int],
    border: int = cv2.BORDER_REFLECT,
    interpolation: int = cv2.INTER_CUBIC,
) -> np.ndarray:
    """The view `[*size, C]` of `image` that is centred on `pose`, a row of a path."""
    x, y, angle, log_scale = pose
    cos, sin = np.exp(log_scale) * np.cos(angle), np.exp(log_scale) * np.sin(angle)
    middle_y, middle_x = (size[0] - 1) / 2, (size[1] - 1) / 2
    matrix = np.array(
        [
            [cos, -sin, x - cos * middle_x + sin * middle_y],
            [sin, cos, y - sin * middle_x - cos * middle_y],
        ]
    )
    flags = interpolation | cv2.WARP_INVERSE_MAP
    return np.atleast_3d(cv2.warpAffine(image, matrix, size[::-1], flags=flags, borderMode=border))
