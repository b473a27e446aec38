"""Moving Morse Code: a pattern that slides along a ring at constant sub-pixel speed."""

import numpy as np

from fdtn_tf.config import DataConfig
from fdtn_tf.data.contract import BatchSampler, Sampler
from fdtn_tf.errors import mismatch

_LETTERS = ".- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..-"
_REST = "...- .-- -..- -.-- --.. ----- .---- ..--- ...-- ....- ..... -.... --... ---.. ----."
CODES = f"{_LETTERS} {_REST}".split()
LENGTHS = {".": 20, "-": 33}  # Pixels.
GAP, RAMP = 12, 4  # Pixels between marks, and of a mark's rising or falling edge.
MAX_SPEED = 3.0  # Pixels per frame.
NOISE = 0.1  # Standard deviation.
_OVERSAMPLING = 64  # Shifts are exact to 1/64 of a pixel.
_NARROWEST = 224  # The longest code, five dashes, and a gap around the ring.


def sampler(config: DataConfig, split: str) -> Sampler:
    """The first `context` frames of a clip are noisy, and the rest clean."""
    width = config.width
    if config.height != 1 or width < _NARROWEST:
        raise mismatch("Size of morse", f"1 by at least {_NARROWEST}", f"{config.height}×{width}")
    fine = np.stack([_pattern(code, width) for code in CODES])

    def generate(rng: np.random.Generator, count: int, length: int) -> np.ndarray:
        codes = rng.integers(len(CODES), size=(count, 1, 1))
        shifts = rng.uniform(-MAX_SPEED, MAX_SPEED, (count, 1, 1)) * np.arange(length)[:, None]
        where = np.arange(width) * _OVERSAMPLING - np.rint(shifts * _OVERSAMPLING).astype(int)
        clips = fine[codes, where % fine.shape[1]]
        seeds = clips[:, : config.context]
        seeds += NOISE * rng.standard_normal(seeds.shape, np.float32)
        return clips.clip(0, 1)[:, :, None, :, None]

    return BatchSampler(config, split, generate)


def _pattern(code: str, width: int) -> np.ndarray:
    """The code in the middle of the line, finely sampled."""
    corners, start = [], 0
    for mark in code:
        end = start + LENGTHS[mark]
        corners += [start, start + RAMP, end - RAMP, end]
        start = end + GAP
    places = np.arange(width * _OVERSAMPLING) / _OVERSAMPLING - (width - corners[-1]) / 2
    return np.interp(places, corners, [0, 1, 1, 0] * len(code)).astype(np.float32)
