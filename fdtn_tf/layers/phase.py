"""The phase arithmetic of FDTN as Keras layers.

A spectrum is a pair `(real, imag)`, each `[B, C, H, W // 2 + 1]`.
"""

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
        return fourier.forward(frames)


@serializable
class InverseFourierTransform(keras.layers.Layer):
    """A spectrum to frames `[B, H, W, C]` of `size` `(H, W)`."""

    def __init__(self, size: Size, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.size = size[0], size[1]

    def call(self, spectrum: Spectrum) -> tf.Tensor:
        return fourier.inverse(spectrum, self.size)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"size": self.size}


@serializable
class PhaseDifference(keras.layers.Layer):
    """Eq. 1: the spectra of an earlier and a later frame to the transformation R."""

    def call(self, earlier: Spectrum, later: Spectrum) -> Spectrum:
        return fourier.phase_difference(earlier, later)


@serializable
class PhaseAddition(keras.layers.Layer):
    """Eq. 2: a spectrum and a transformation R to the next spectrum."""

    def call(self, spectrum: Spectrum, transformation: Spectrum) -> Spectrum:
        return fourier.phase_addition(spectrum, transformation)


@serializable
class MirrorTransformations(keras.layers.Layer):
    """Mixes R's mirror images by `weights` `[B, 4]`: kept, dy, dx, and both reversed."""

    def call(self, transformation: Spectrum, weights: tf.Tensor) -> Spectrum:
        return fourier.mirror(transformation, weights)
