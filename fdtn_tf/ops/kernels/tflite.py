"""What both TFLite backends share: builtin operations only, and no complex numbers."""

import numpy as np
import tensorflow as tf

from fdtn_tf.ops.kernels.products import ProductKernels, blocks
from fdtn_tf.ops.kernels.reference import Spectrum


class TfliteKernels(ProductKernels):
    """Computes the Fourier transform by products with its basis."""

    def mix_channels(self, images: tf.Tensor, matrix: np.ndarray) -> tf.Tensor:
        return tf.nn.conv2d(images, matrix[None, None], 1, "VALID")

    def corners(self, images: tf.Tensor, row: tf.Tensor, column: tf.Tensor) -> list[tf.Tensor]:
        if images.shape[3] != 1:
            return super().corners(images, row, column)
        # TFLite gathers row by row, so one gather of 2×2 blocks beats four of single pixels.
        packed = self._squares(self.pad_edges(images, 1))
        [[found]] = self.lattice(packed, [row], [column])
        return self.split_channels(found, [1, 1, 1, 1])

    def rfft2(self, planes: tf.Tensor) -> Spectrum:
        height, width = planes.shape[2:]
        rows = np.fft.rfft(np.eye(width))
        along_rows = _times(planes, rows.real), _times(planes, rows.imag)
        return self._along_columns(along_rows, np.fft.fft(np.eye(height)))

    def irfft2(self, spectrum: Spectrum, size: tuple[int, int]) -> tf.Tensor:
        real, imag = self._along_columns(spectrum, np.fft.ifft(np.eye(size[0])))
        basis = np.eye(real.shape[-1])
        cosines, sines = np.fft.irfft(basis, size[1]), np.fft.irfft(1j * basis, size[1])
        # One product, since the converter fails on a loop that transposes a sum.
        return _times(tf.concat([real, imag], axis=3), np.vstack([cosines, sines]))

    def _squares(self, grey: tf.Tensor) -> tf.Tensor:
        """Each block of 2×2 pixels as four channels."""
        return blocks(grey, 2)

    def _along_columns(self, spectrum: Spectrum, matrix: np.ndarray) -> Spectrum:
        # GPUs take `x @ constant` but not `constant @ x`, hence the transposes.
        both = tf.transpose(tf.concat(spectrum, axis=2), [0, 1, 3, 2])
        product = _times(both, np.block([[matrix.real, matrix.imag], [-matrix.imag, matrix.real]]))
        real, imag = self.split(tf.transpose(product, [0, 1, 3, 2]), 2, axis=2)
        return real, imag


def _times(planes: tf.Tensor, matrix: np.ndarray) -> tf.Tensor:
    return tf.matmul(planes, matrix.astype(np.float32))
