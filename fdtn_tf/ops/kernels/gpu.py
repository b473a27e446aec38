"""Kernels for LiteRT's GPU backend. It computes in float16: 6e-5 to 65504, with three digits."""

import numpy as np
import tensorflow as tf

from fdtn_tf.ops.kernels.reference import TINY, Spectrum
from fdtn_tf.ops.kernels.tflite import TfliteKernels
from fdtn_tf.ops.shapes import Side


class GpuKernels(TfliteKernels):
    """Avoids what the backend refuses or gets wrong, and what float16 cannot hold."""

    has_control_flow = False

    def zeros(self, like: tf.Tensor, channels: Side) -> tf.Tensor:
        if like.shape.rank != 4:
            return super().zeros(like, channels)
        # The backend refuses operations on constants alone, and the converter mishandles `0 * x`.
        return self.mix_channels(like, np.zeros((like.shape[3], channels), np.float32))

    def split(self, values: tf.Tensor, count: int, axis: int) -> list[tf.Tensor]:
        # The backend's own split is wrong on any axis but the last.
        size, before = values.shape[axis] // count, (slice(None),) * axis
        return [values[(*before, slice(at * size, (at + 1) * size))] for at in range(count)]

    def magnitude(self, spectrum: Spectrum) -> tf.Tensor:
        real, imag = self.unit(spectrum)
        return real * spectrum[0] + imag * spectrum[1]

    def unit(self, spectrum: Spectrum) -> Spectrum:
        # Squares would leave the range of float16, so the larger part is first scaled to 1.
        real, imag = spectrum
        larger = tf.maximum(tf.maximum(tf.abs(real), tf.abs(imag)), TINY)
        larger += tf.cast(larger <= 0, tf.float32)  # In float16, TINY is 0.
        real, imag = real / larger, imag / larger
        length = tf.sqrt(tf.maximum(tf.square(real) + tf.square(imag), 1.0))
        return real / length, imag / length
