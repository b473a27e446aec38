"""The 2-D Fourier transform of real frames, and the phase arithmetic of the FDTN paper.

A spectrum is a pair `(real, imag)`, each `[B, C, H, W // 2 + 1]` in the layout of
`numpy.fft.rfft2`, because TFLite has no complex arithmetic.
"""

from collections.abc import Sequence

import tensorflow as tf

from fdtn_tf.ops import kernels
from fdtn_tf.ops.channels import split
from fdtn_tf.ops.images import pieces
from fdtn_tf.ops.kernels.reference import Spectrum

Size = tuple[int, int]  # Height and width.
_LEAST_POWER = 1e-3  # A weaker frequency is mostly rounding error, which whitening must not lift.


def forward(frames: tf.Tensor) -> Spectrum:
    """The spectrum of `frames` `[B, H, W, C]`."""
    return kernels.current().rfft2(_with_channels_moved(frames, 3, 1))


def inverse(h: Spectrum, size: Size) -> tf.Tensor:
    """The frames `[B, H, W, C]` of a spectrum."""
    return _with_channels_moved(kernels.current().irfft2(h, size), 1, 3)


def _with_channels_moved(values: tf.Tensor, source: int, destination: int) -> tf.Tensor:
    values = tf.convert_to_tensor(values)
    order = [axis for axis in range(4) if axis != source]
    order.insert(destination, source)
    if values.shape[source] == 1 and values.shape[1:].is_fully_defined():
        # TFLite's converter fails on some loops in which arithmetic follows a transpose.
        return tf.reshape(values, [-1, *(values.shape[axis] for axis in order[1:])])
    return tf.transpose(values, order)


def phase_difference(
    h0: Spectrum, h1: Spectrum, older_pairs: Sequence[Spectrum] = (), weighted: bool = False
) -> Spectrum:
    """Eq. 1: the rotation R that takes each frequency of `h0` to its phase in `h1`.

        R = (h0 · h1, h0 × h1) / (|h0| |h1|)

    Args:
        h0: The spectrum of the earlier frame.
        h1: The spectrum of the later frame.
        older_pairs: The `cross_power` of other pairs with the same motion. They join the
            numerator, which filters the noise in R.
        weighted: Leaves out the division, so that each frequency keeps its power as its length.
    """
    numerator = total([cross_power(h0, h1), *older_pairs])
    return numerator if weighted else unit(numerator)


def phase_addition(h: Spectrum, r: Spectrum) -> Spectrum:
    """Eq. 2: each frequency of `h`, rotated by R."""
    (real, imag), (cos, sin) = h, r
    return cos * real - sin * imag, sin * real + cos * imag


def phase_correlation(h0: Spectrum, h1: Spectrum, size: Size, whitening: float) -> tf.Tensor:
    """The inverse transform `[B, H, W, C]` of the cross-power over its magnitude ** `whitening`."""
    real, imag = cross_power(h0, h1)
    if whitening:
        # Backends have fast forms of exp and log, but not of a power.
        gain = tf.exp(-whitening / 2 * tf.math.log(real * real + imag * imag + _LEAST_POWER**2))
        real, imag = gain * real, gain * imag
    return inverse((real, imag), size)


def cross_power(h0: Spectrum, h1: Spectrum) -> Spectrum:
    """The dot and the cross product of each frequency, as vectors in the complex plane."""
    (real0, imag0), (real1, imag1) = h0, h1
    return real0 * real1 + imag0 * imag1, real0 * imag1 - imag0 * real1


def total(spectra: Sequence[Spectrum]) -> Spectrum:
    """The sum of one or more spectra."""
    (real, imag), *others = spectra
    for other_real, other_imag in others:
        real, imag = real + other_real, imag + other_imag
    return real, imag


def magnitude(h: Spectrum) -> tf.Tensor:
    """The length of each frequency."""
    return kernels.current().magnitude(h)


def unit(h: Spectrum) -> Spectrum:
    """Each frequency at length 1, or 0 where it is absent."""
    return kernels.current().unit(h)


def mirror(r: Spectrum, weights: tf.Tensor) -> Spectrum:
    """Mixes R's four mirror images by `weights` `[B, 4]`: kept, dy, dx, and both reversed.

    Reversing dy maps row k to row -k mod H. Reversing both is the complex conjugate, so reversing
    dx alone is the conjugate of reversing dy.
    """
    kept, vertical, horizontal, both = pieces(tf.reshape(weights, [-1, 4, 1, 1]), 4, axis=1)
    real, imag = r
    reversed_real, reversed_imag = map(kernels.current().negate_rows, r)
    return (
        (kept + both) * real + (vertical + horizontal) * reversed_real,
        (kept - both) * imag + (vertical - horizontal) * reversed_imag,
    )


def solve(moments: tf.Tensor, target: tf.Tensor, damping: float) -> tf.Tensor:
    """Solves `([[a, b], [b, c]] + damping) x = target` at each pixel; `moments` is `(a, b, c)`."""
    (a, b, c), (y, x) = split(moments), split(target)
    a, c = a + damping, c + damping
    determinant = tf.maximum(a * c - b * b, damping**2)
    return tf.concat([(c * y - b * x) / determinant, (a * x - b * y) / determinant], axis=-1)
