"""Phase differences per window: the local form of the FDTN paper's Eq. 1.

Windows are 8×8 pixels under a Hann taper, `stride` pixels apart. A local spectrum is
`[B, H / stride, W / stride, 2 F]`: the real parts of F low frequencies, then their imaginary parts.

The shift of a window is the one whose phase ramp fits its phase differences best. That is a least
squares problem in two unknowns, and its *moments* are six channels: three for the symmetric matrix,
two for the right-hand side, and the power of the change between the frames.
"""

import numpy as np
import tensorflow as tf

from fdtn_tf.ops import channels
from fdtn_tf.ops.images import pad_edges

SIZE = 8
MOMENTS = [3, 2, 1]  # The channels of the matrix, the right-hand side, and the change's power.

_CYCLES = [(0, 1), (1, 0), (1, 1), (1, -1), (0, 2), (2, 0), (2, 2), (2, -2)]  # Per window.
_SLOPES = -2 * np.pi * np.array(_CYCLES) / SIZE  # Phase per pixel of (dy, dx), [F, 2].
_GAIN = 64  # Keeps the squares of a spectrum within the range of float16.


def _fourier_basis() -> np.ndarray:
    places = np.arange(SIZE) - (SIZE - 1) / 2
    taper = np.cos(np.pi * places / (SIZE + 1)) ** 2
    window = np.outer(taper, taper)[..., None] / taper.sum() ** 2
    phase = places[:, None, None] * _SLOPES[:, 0] + places[None, :, None] * _SLOPES[:, 1]
    waves = np.concatenate([np.cos(phase), np.sin(phase)], axis=2)
    waves -= (window * waves).sum(axis=(0, 1))  # Without their mean, they ignore brightness.
    return (_GAIN * window * waves)[:, :, None].astype(np.float32)


_BASIS = _fourier_basis()


def local_spectrum(grey: tf.Tensor, stride: int) -> tf.Tensor:
    """The spectrum of each window of `grey` `[B, H, W, 1]`. `stride` divides its sides."""
    return tf.nn.conv2d(pad_edges(grey, (SIZE - stride) // 2), _BASIS, stride, "VALID")


def phase_moments(later: tf.Tensor, change: tf.Tensor, stride: int) -> tf.Tensor:
    """The moments `[B, H / stride, W / stride, 6]` of the shift that led to a frame.

    Args:
        later: The local spectrum of the later frame.
        change: The later frame minus the earlier one, `[B, H, W, 1]`.
        stride: That of `later`.
    """
    difference = tf.nn.conv2d(change, _BASIS, stride, "SAME")
    earlier = later - difference
    count = len(_CYCLES)
    swapped = channels.take(later, [*range(count, 2 * count), *range(count)])
    cross = earlier * swapped  # Eq. 1's cross product is its first half minus its second.
    power = tf.square(later) + tf.square(earlier)

    # Each moment is a sum over the frequencies, weighted by their slopes.
    dy, dx = np.tile(_SLOPES, (2, 1)).T
    sign, none = np.repeat([1, -1], count), np.zeros(2 * count)
    for_matrix = [dy * dy / 2, dy * dx / 2, dx * dx / 2, none, none, none]
    for_target = [none, none, none, sign * dy, sign * dx, none]
    for_change = [none, none, none, none, none, (dy * dy + dx * dx) / 2]
    return (
        channels.mix(power, np.transpose(for_matrix))
        + channels.mix(cross, np.transpose(for_target))
        + channels.mix(tf.square(difference), np.transpose(for_change))
    )


def texture(moments: tf.Tensor) -> tf.Tensor:
    """The trace of the matrix: how much detail a window has to measure motion on."""
    return channels.sums(moments, [(0, 2)])


def unexplained(moments: tf.Tensor) -> tf.Tensor:
    """The power of the change, on the scale of `texture`."""
    return channels.take(moments, [5])
