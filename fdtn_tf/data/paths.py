"""Random trajectories for cameras and objects, and filming an image along them."""

import math

import cv2
import numpy as np

_SETTLING = 48  # Frames over which a shake dies away.
_SMOOTH_CHANCE = 0.65
_MOST_INERTIA = 2  # With this, successive accelerations correlate as in the smoothest real clips.


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    """A number from `low` to `high` whose logarithm is uniform."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def random_path(
    rng: np.random.Generator, length: int, speed: float, spin: float = 1e-3, is_even: bool = False
) -> np.ndarray:
    """`[length, 4]`: x and y in pixels, angle, and log scale, all zero in the middle of the clip.

    The velocity is a drift of about `speed` pixels per frame, plus a slow sway and a tremor
    unless it `is_even`.
    `spin` is the rotation and zoom that go with one pixel of motion.
    """
    velocity = np.tile(speed * rng.normal(size=4) * [1, 0.5, 1, 1], (length, 1))
    if not is_even and rng.random() < 0.9:
        # A heavy or stabilised camera smooths the hand's pushes, so its acceleration carries on.
        inertia = int(rng.integers(1, _MOST_INERTIA + 1)) if rng.random() < _SMOOTH_CHANCE else 0
        sway = _resonance(rng, length, log_uniform(rng, 12, 60), 0.95, inertia)
        tremor = _resonance(rng, length, log_uniform(rng, 3.5, 12), rng.uniform(0.5, 0.9), inertia)
        velocity += sway * speed * log_uniform(rng, 0.01, 0.2)
        velocity += tremor * np.sqrt(speed) * log_uniform(rng, 0.02, 1.0)
    path = np.cumsum(velocity * [1, 1, spin, spin], axis=0)
    path[:, 2:] *= rng.choice([0.0, 1.0, 1.0, 4.0], 2)
    path -= path[length // 2]
    path[:, 3] = path[:, 3].clip(-0.7, 0.7)
    return path


def _resonance(
    rng: np.random.Generator, length: int, period: float, memory: float, inertia: int
) -> np.ndarray:
    """Noise `[length, 4]` through a damped oscillator, as from a hand. Its steps are about 1.

    The noise is first averaged with that of the frame before, `inertia` times.
    """
    ages = np.arange(_SETTLING)
    response = memory**ages * np.sin(2 * np.pi * (ages + 1) / period)
    for _ in range(inertia):
        response = np.convolve(response, [0.5, 0.5])[:_SETTLING]
    response /= np.linalg.norm(np.diff(response, prepend=0))
    noise = rng.normal(size=(length + _SETTLING - 1, 4))
    return np.lib.stride_tricks.sliding_window_view(noise, _SETTLING, axis=0) @ response[::-1]


def film(
    image: np.ndarray,
    pose: np.ndarray,
    size: tuple[int, int],
    border: int = cv2.BORDER_REFLECT,
    interpolation: int = cv2.INTER_CUBIC,
) -> np.ndarray:
    """The view `[*size, C]` of `image` that is centred on `pose`, a row of a path."""
    whole = slice(0, size[0]), slice(0, size[1])
    return film_part(image, pose, size, whole, border, interpolation)


def film_part(
    image: np.ndarray,
    pose: np.ndarray,
    size: tuple[int, int],
    box: tuple[slice, slice],
    border: int = cv2.BORDER_REFLECT,
    interpolation: int = cv2.INTER_CUBIC,
) -> np.ndarray:
    """`film(image, pose, size)[box]`, without drawing the rest of the view."""
    x, y, angle, log_scale = pose.tolist()
    cos, sin = math.exp(log_scale) * math.cos(angle), math.exp(log_scale) * math.sin(angle)
    rows, columns = box
    middle_y, middle_x = (size[0] - 1) / 2 - rows.start, (size[1] - 1) / 2 - columns.start
    matrix = np.array(
        [
            [cos, -sin, x - cos * middle_x + sin * middle_y],
            [sin, cos, y - sin * middle_x - cos * middle_y],
        ]
    )
    height, width = rows.stop - rows.start, columns.stop - columns.start
    flags = interpolation | cv2.WARP_INVERSE_MAP
    view = cv2.warpAffine(image, matrix, (width, height), flags=flags, borderMode=border)
    return view.reshape(height, width, -1)
