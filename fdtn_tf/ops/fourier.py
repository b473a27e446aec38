"""The 2-D Fourier transform of real frames, and the phase arithmetic of the FDTN paper.

A spectrum is a pair `(real, imag)`, each `[B, C, H, W // 2 + 1]` in the layout of
`numpy.fft.rfft2`, because TFLite has no complex arithmetic. Motion is `(dy, dx)` in pixels,
positive downward and to the right.
"""

import numpy as np
import tensorflow as tf

from fdtn_tf.ops import kernels
from fdtn_tf.ops.channels import split
from fdtn_tf.ops.images import pieces
from fdtn_tf.ops.kernels.reference import Spectrum

Size = tuple[int, int]


def phase_difference(h0: Spectrum, h1: Spectrum) -> Spectrum:
    """Eq. 1: the rotation R that takes each frequency of `h0` to its phase in `h1`."""
    return unit(cross_power(h0, h1))


def phase_addition(h: Spectrum, r: Spectrum) -> Spectrum:
    """Eq. 2: each frequency of `h`, rotated by R."""
    return r[0] * h[0] - r[1] * h[1], r[1] * h[0] + r[0] * h[1]


def cross_power(h0: Spectrum, h1: Spectrum) -> Spectrum:
    """The dot and cross products in the numerators of Eq. 1."""
    return h0[0] * h1[0] + h0[1] * h1[1], h0[0] * h1[1] - h0[1] * h1[0]


def magnitude(h: Spectrum) -> tf.Tensor:
    """The length of each frequency."""
    return kernels.current().magnitude(h)


def unit(h: Spectrum) -> Spectrum:
    """Each frequency at length 1, or 0 where it is absent."""
    return kernels.current().unit(h)


def mirror(r: Spectrum, weights: tf.Tensor) -> Spectrum:
    """Mixes R's four mirror images by `weights` `[B, 4]`: kept, dy, dx, and both reversed.

    Reversing dy maps row k to row -k mod H. Reversing both is the complex conjugate.
    """
    rows = -np.arange(r[0].shape[2]) % r[0].shape[2]
    kept, vertical, horizontal, both = pieces(tf.reshape(weights, [-1, 4, 1, 1]), 4, axis=1)
    real, imag = (tf.gather(part, rows.astype(np.int32), axis=2) for part in r)
    return (
        (kept + both) * r[0] + (vertical + horizontal) * real,
        (kept - both) * r[1] + (vertical - horizontal) * imag,
    )


def phase_slopes(size: Size) -> np.ndarray:
    """The phase that one pixel of dy and of dx adds to each frequency: `[2, H, W // 2 + 1]`."""
    grid = np.meshgrid(np.fft.fftfreq(size[0]), np.fft.rfftfreq(size[1]), indexing="ij")
    return (-2 * np.pi * np.stack(grid)).astype(np.float32)


def phase_ramp(shift: tf.Tensor, size: Size) -> Spectrum:
    """The R that moves a frame by `shift` `[B, 2]`, built from one row and one column."""
    slopes = phase_slopes(size)
    dy, dx = pieces(tf.reshape(shift, [-1, 2, 1, 1]), 2, axis=1)
    column, row = dy * slopes[0, :, :1], dx * slopes[1, :1]
    return phase_addition((tf.cos(column), tf.sin(column)), (tf.cos(row), tf.sin(row)))


def fit_shift(cross: Spectrum, size: Size) -> tf.Tensor:
    """The shift `[B, 2]` whose phase ramp best explains a cross-power spectrum.

    The lowest frequency of each axis gives a first guess that cannot wrap. One step of least
    squares over all frequencies, weighted by their power, then refines it.
    """
    slopes = phase_slopes(size).reshape(2, -1).T
    real, imag = (tf.reduce_sum(part, axis=1, keepdims=True) for part in cross)

    def flat(part: tf.Tensor) -> tf.Tensor:
        return tf.reshape(part, [-1, len(slopes)])

    lowest = np.isclose(slopes[:, None], np.diag(-2 * np.pi / np.array(size))).all(axis=2)
    pick = lowest.astype(np.float32)
    angle = tf.atan2(flat(imag) @ pick, flat(real) @ pick + 1e-4)
    guess = angle * (np.array(size, np.float32) / (-2 * np.pi))
    residual = flat(cross_power(phase_ramp(guess, size), (real, imag))[1]) @ slopes
    products = np.stack([slopes[:, 0] ** 2, slopes.prod(axis=1), slopes[:, 1] ** 2], axis=1)
    moments = flat(magnitude((real, imag))) @ products
    total = (
        moments @ np.array([[1], [0], [1]], np.float32) + 1e-4
    )  # Keeps the products within float16.
    moments, residual = (
        tf.reshape(part / total, [-1, 1, 1, part.shape[1]]) for part in (moments, residual)
    )
    step = solve(moments, residual, 0.01)
    return guess + tf.reshape(step, [-1, 2])


def solve(moments: tf.Tensor, target: tf.Tensor, damping: float) -> tf.Tensor:
    """Solves `([[a, b], [b, c]] + damping) x = target` at each pixel; `moments` is `(a, b, c)`."""
    (a, b, c), (y, x) = split(moments), split(target)
    a, c = a + damping, c + damping
    determinant = tf.maximum(a * c - b * b, damping**2)
    return tf.concat([(c * y - b * x) / determinant, (a * x - b * y) / determinant], axis=-1)


def forward(frames: tf.Tensor) -> Spectrum:
    """The spectrum of `frames` `[B, H, W, C]`."""
    return kernels.current().rfft2(tf.transpose(frames, [0, 3, 1, 2]))


def inverse(h: Spectrum, size: Size) -> tf.Tensor:
    """The frames `[B, H, W, C]` of a spectrum."""
    return tf.transpose(kernels.current().irfft2(h, size), [0, 2, 3, 1])
