"""The phase arithmetic of FDTN as Keras layers.

A spectrum is a pair `(real, imag)`, each `[B, C, H, W // 2 + 1]` in the layout of
`numpy.fft.rfft2`. The transformation R has the same form: a cosine and a sine per frequency.
"""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from fdtn_tf.layers.base import serializable
from fdtn_tf.ops import fourier
from fdtn_tf.ops.fourier import Size, Spectrum


@serializable
class FourierTransform(keras.layers.Layer):
    """Frames `[B, H, W, C]` to their spectrum."""

    def call(self, frames: tf.Tensor) -> Spectrum:
        """The unscaled transform of each channel, as `numpy.fft.rfft2` gives it."""
        return fourier.forward(frames)


@serializable
class InverseFourierTransform(keras.layers.Layer):
    """A spectrum to frames `[B, H, W, C]` of `size` `(H, W)`."""

    def __init__(self, size: Size, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.size = size[0], size[1]

    def call(self, spectrum: Spectrum) -> tf.Tensor:
        """The frames whose `FourierTransform` is `spectrum`."""
        return fourier.inverse(spectrum, self.size)

    def get_config(self) -> dict[str, Any]:
        """The arguments, for Keras's serialisation."""
        return super().get_config() | {"size": self.size}


@serializable
class PhaseDifference(keras.layers.Layer):
    """Eq. 1: the spectra of an earlier and a later frame to the transformation R.

    Args:
        weighted: Whether each frequency of R keeps its power as its length, which tells signal
            from noise. By default the length is 1, or 0 where a frame lacks that frequency.
    """

    def __init__(self, weighted: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.weighted = weighted

    def call(
        self, earlier: Spectrum, later: Spectrum, older_pairs: Sequence[Spectrum] = ()
    ) -> Spectrum:
        """R, with its noise filtered by `older_pairs`: the weighted R of other pairs of frames."""
        return fourier.phase_difference(earlier, later, older_pairs, self.weighted)

    def get_config(self) -> dict[str, Any]:
        """The arguments, for Keras's serialisation."""
        return super().get_config() | {"weighted": self.weighted}


@serializable
class PhaseCorrelation(keras.layers.Layer):
    """The spectra of an earlier and a later frame to a map with a peak for each motion.

    Args:
        size: `(H, W)` of the frames.
        whitening: The cross-power spectrum is divided by this power of its magnitude. 1 gives the
            inverse transform of Eq. 1's R, whose peaks are sharpest. 0 gives the plain
            cross-correlation, which noise disturbs least.
    """

    def __init__(self, size: Size, whitening: float = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.size, self.whitening = (size[0], size[1]), whitening

    def call(self, earlier: Spectrum, later: Spectrum) -> tf.Tensor:
        """`[B, H, W, C]`. What has moved by `(dy, dx)` peaks at `(dy mod H, dx mod W)`."""
        return fourier.phase_correlation(earlier, later, self.size, self.whitening)

    def get_config(self) -> dict[str, Any]:
        """The arguments, for Keras's serialisation."""
        return super().get_config() | {"size": self.size, "whitening": self.whitening}


@serializable
class PhaseAddition(keras.layers.Layer):
    """Eq. 2: a spectrum and a transformation R to the next spectrum."""

    def call(self, spectrum: Spectrum, transformation: Spectrum) -> Spectrum:
        """The spectrum with each frequency rotated by R, which moves the frame on."""
        return fourier.phase_addition(spectrum, transformation)


@serializable
class MirrorTransformations(keras.layers.Layer):
    """Mixes R's mirror images by `weights` `[B, 4]`: kept, dy, dx, and both reversed."""

    def call(self, transformation: Spectrum, weights: tf.Tensor) -> Spectrum:
        """The mixed R. Weights that are one-hot reverse the motion exactly."""
        return fourier.mirror(transformation, weights)
