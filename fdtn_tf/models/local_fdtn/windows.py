"""Phase differences per window: the local form of the FDTN paper's Eq. 1.

Windows are 8×8 pixels under a Hann taper, `stride` pixels apart. A local spectrum is
`[B, H / stride, W / stride, 2 F]`: the real parts of F low frequencies, then their imaginary parts.
"""

import numpy as np
import tensorflow as tf

from fdtn_tf.ops.channels import mix as combine
from fdtn_tf.ops.images import pad_edges

SIZE = 8
_CYCLES = [(0, 1), (1, 0), (1, 1), (1, -1), (0, 2), (2, 0), (2, 2), (2, -2)]
_SLOPES = -2 * np.pi * np.array(_CYCLES) / SIZE  # Phase per pixel of (dy, dx), [F, 2].


def _kernel() -> np.ndarray:
    places = np.arange(SIZE) - (SIZE - 1) / 2
    taper = np.cos(np.pi * places / (SIZE + 1)) ** 2
    window = np.outer(taper, taper)[..., None] / taper.sum() ** 2
    phase = places[:, None, None] * _SLOPES[:, 0] + places[None, :, None] * _SLOPES[:, 1]
    waves = np.concatenate([np.cos(phase), np.sin(phase)], axis=2)
    # Without their mean the filters ignore brightness. The gain keeps squares within float16.
    waves -= (window * waves).sum(axis=(0, 1))
    return (64 * window * waves)[:, :, None].astype(np.float32)


def local_spectrum(grey: tf.Tensor, stride: int) -> tf.Tensor:
    """The spectrum of each window of `grey` `[B, H, W, 1]`. `stride` divides its sides."""
    return tf.nn.conv2d(pad_edges(grey, (SIZE - stride) // 2), _kernel(), stride, "VALID")


def phase_moments(spectrum: tf.Tensor, change: tf.Tensor, stride: int) -> tf.Tensor:
    """The least-squares problem for the shift that led to a frame, in six channels.

    Args:
        spectrum: The local spectrum of the later frame.
        change: The later frame minus the earlier one, `[B, H, W, 1]`.
        stride: That of `spectrum`.

    Returns:
        Five channels for `fourier.solve`, three moments and then two targets, which fit a phase
        ramp to the cross-power; and the power of the change.
    """
    difference = tf.nn.conv2d(change, _kernel(), stride, "SAME")
    real, imag = np.hsplit(np.eye(2 * len(_CYCLES)), 2)
    earlier = spectrum - difference
    # Both halves of the cross product in Eq. 1, side by side.
    cross = earlier * combine(spectrum, np.hstack([imag, -real]))
    dy, dx = np.tile(_SLOPES, (2, 1)).T
    power = tf.square(spectrum) + tf.square(earlier)
    none = 0 * dy
    return (
        combine(power, np.stack([dy * dy, dy * dx, dx * dx, none, none, none], axis=1) / 2)
        + combine(cross, np.stack([none, none, none, dy, dx, none], axis=1))
        + combine(tf.square(difference), np.stack([none] * 5 + [dy * dy + dx * dx], axis=1) / 2)
    )
