"""From a shift of the whole frame to its phase ramp, and back.

A shift is `[B, 2]`: `(dy, dx)` in pixels, positive downward and to the right.
"""

import numpy as np
import tensorflow as tf

from fdtn_tf.ops import fourier
from fdtn_tf.ops.fourier import Size, Spectrum
from fdtn_tf.ops.images import pieces

_EPSILON = 1e-4  # Gives blank frames a shift of 0. It is about the least that float16 holds.
_DAMPING = 0.01  # Of moments that sum to 1. It holds still along stripes, which show no motion.


def phase_slopes(size: Size) -> np.ndarray:
    """The phase that one pixel of dy and of dx adds to each frequency: `[2, H, W // 2 + 1]`."""
    grid = np.meshgrid(np.fft.fftfreq(size[0]), np.fft.rfftfreq(size[1]), indexing="ij")
    return (-2 * np.pi * np.stack(grid)).astype(np.float32)


def phase_ramp(shift: tf.Tensor, size: Size) -> Spectrum:
    """The R that moves a frame by `shift`, built from one row and one column."""
    per_dy, per_dx = phase_slopes(size)
    dy, dx = pieces(tf.reshape(shift, [-1, 2, 1, 1]), 2, axis=1)
    column, row = dy * per_dy[:, :1], dx * per_dx[:1]
    return fourier.phase_addition((tf.cos(column), tf.sin(column)), (tf.cos(row), tf.sin(row)))


def peak_shift(correlation: tf.Tensor) -> tf.Tensor:
    """The whole shift at the peak of each `correlation` `[B, H, W, 1]`, modulo H and W."""
    _, height, width, _ = correlation.shape
    index = tf.argmax(tf.reshape(correlation, [-1, height * width]), axis=1, output_type=tf.int32)
    return tf.cast(tf.stack([index // width, index % width], axis=1), tf.float32)


def coarse_shift(r: Spectrum, size: Size) -> tf.Tensor:
    """The shift that the lowest frequency of each axis shows.

    That frequency turns once per side, so its phase cannot wrap within half a side.
    """
    lowest = np.zeros((size[0], size[1] // 2 + 1, 2), np.float32)
    lowest[1:2, 0, 0] = lowest[0, 1:2, 1] = 1  # A side of one pixel has no such frequency.
    real, imag = (_flat(part) @ lowest.reshape(-1, 2) for part in _sum_of_channels(r))
    pixels_per_radian = np.array(size, np.float32) / (-2 * np.pi)
    return tf.atan2(imag, real + _EPSILON) * pixels_per_radian


def fit_shift(cross: Spectrum, size: Size) -> tf.Tensor:
    """The shift whose phase ramp best explains a cross-power spectrum.

    One step of least squares over all frequencies, weighted by their power, refines `coarse_shift`.
    """
    guess = coarse_shift(cross, size)
    cross = _sum_of_channels(cross)
    # For the small angle that the guess leaves, this is the power times that angle.
    _, residual = fourier.cross_power(phase_ramp(guess, size), cross)
    per_dy, per_dx = phase_slopes(size).reshape(2, -1)
    target = _flat(residual) @ np.stack([per_dy, per_dx], axis=1)
    products = np.stack([per_dy**2, per_dy * per_dx, per_dx**2], axis=1)
    moments = _flat(fourier.magnitude(cross)) @ products
    # Dividing by the trace keeps the determinant within float16.
    trace = moments @ np.array([[1], [0], [1]], np.float32) + _EPSILON
    moments = tf.reshape(moments / trace, [-1, 1, 1, 3])
    target = tf.reshape(target / trace, [-1, 1, 1, 2])
    return guess + tf.reshape(fourier.solve(moments, target, _DAMPING), [-1, 2])


def _sum_of_channels(spectrum: Spectrum) -> Spectrum:
    real, imag = (tf.reduce_sum(part, axis=1, keepdims=True) for part in spectrum)
    return real, imag


def _flat(part: tf.Tensor) -> tf.Tensor:
    return tf.reshape(part, [-1, part.shape[2] * part.shape[3]])
