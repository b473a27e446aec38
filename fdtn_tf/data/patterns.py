"""Moving noise of any shape, to check the export of a model whose data is not at hand."""

import numpy as np

from fdtn_tf.config import DataConfig
from fdtn_tf.data.contract import BatchSampler, Sampler

_BLUR = 2.0  # Pixels: the standard deviation of a Gaussian.
_FASTEST = 2  # Whole pixels per frame, along each axis.


def sampler(config: DataConfig, split: str) -> Sampler:
    """Smooth noise that rolls around the frame at a steady speed."""
    rows, columns = np.fft.fftfreq(config.height)[:, None], np.fft.fftfreq(config.width)
    damping = np.exp(-2 * (np.pi * _BLUR) ** 2 * (rows**2 + columns**2))[..., None]

    def clip(rng: np.random.Generator, length: int) -> list[np.ndarray]:
        spectrum = np.fft.fft2(rng.normal(size=config.frame_shape), axes=(0, 1))
        noise = np.fft.ifft2(spectrum * damping, axes=(0, 1)).real
        image = (noise - noise.min()) / np.ptp(noise)
        velocity = rng.integers(-_FASTEST, _FASTEST + 1, 2)
        return [np.roll(image, velocity * time, (0, 1)) for time in range(length)]

    def generate(rng: np.random.Generator, count: int, length: int) -> np.ndarray:
        return np.array([clip(rng, length) for _ in range(count)], np.float32)

    return BatchSampler(config, split, generate)
