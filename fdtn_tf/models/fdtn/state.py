"""Spectra in a state. Each is one tensor there, since TFLite takes time for every entry."""

import tensorflow as tf

from fdtn_tf.ops.fourier import Spectrum
from fdtn_tf.ops.images import pieces


def pack(spectrum: Spectrum) -> tf.Tensor:
    """A spectrum as one entry, `[B, 2 C, H, W // 2 + 1]`: the real parts, then the imaginary."""
    return tf.concat(spectrum, axis=1)


def unpack(entry: tf.Tensor) -> Spectrum:
    """The spectrum that `pack` made an entry of."""
    real, imag = pieces(entry, 2, axis=1)
    return real, imag
