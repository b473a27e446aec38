"""The Transform Models of the global FDTN, which decide how the motion changes."""

from collections.abc import Callable

import keras
import numpy as np
import tensorflow as tf

from fdtn_tf.layers.base import Block
from fdtn_tf.layers.location_conv import LocationConv2D
from fdtn_tf.ops import fourier, shifts
from fdtn_tf.ops.fourier import Size, Spectrum
from fdtn_tf.ops.images import pieces

Head = Callable[[int], keras.layers.Layer]  # Number of outputs -> [B, H, W, C] to [B, outputs].

# The sign that each mirror (kept, dy, dx, both reversed) gives to (dy, dx).
MIRROR_SIGNS = np.array([[1, 1], [-1, 1], [1, -1], [-1, -1]], np.float32)

_STEEPNESS = 255  # A profile this much steeper shows the faintest pixel of an 8-bit frame.
_LOGIT_GAIN = 4  # Lets a sharp threshold form within a short training.

# Radians per pixel, a wavelength of about 8 pixels. Noise fills the higher frequencies evenly.
_HIGHEST_CLEAN_FREQUENCY = 0.8
_LEAST_SCALE = 1e-3  # Keeps the features of a blank frame at 0.
_FEATURE_GAIN = 4  # The features are shares of a total, and would otherwise be faint.
_DAMPING_OFFSET = 3  # Untrained, the denoiser damps little: softplus(-3) is 0.05.


def dense_head(outputs: int, units: int) -> keras.layers.Layer:
    """FDTN(FC)'s network: a dense layer of `units` with a sigmoid, and a linear one."""
    return keras.Sequential(
        [keras.layers.Flatten(), keras.layers.Dense(units, "sigmoid"), _readout(outputs)]
    )


def conv_head(outputs: int) -> keras.layers.Layer:
    """FDTN(Conv)'s network: three location-dependent convolutions, each halving the size."""
    convolutions = [
        LocationConv2D(filters, kernel, strides=2, padding="same", activation="relu")
        for filters, kernel in ((16, 4), (24, 3), (32, 3))
    ]
    return keras.Sequential([*convolutions, keras.layers.Flatten(), _readout(outputs)])


def _readout(outputs: int) -> keras.layers.Layer:
    return keras.layers.Dense(outputs, kernel_initializer="zeros")


class ProfileTransform(Block):
    """Logits `[B, 4]` of the mirrors, from a frame's profile and the speed along each axis.

    With `fronts` it sees only how far the profile reaches in the direction of travel. That is the
    same for any shape, so a rare one, such as a digit with a stray speck, cannot mislead it.
    """

    def __init__(self, head: Head, fronts: bool) -> None:
        super().__init__()
        self.fronts = fronts
        self.heads = [head(1), head(1)]

    def call(self, frame: tf.Tensor, velocity: tf.Tensor) -> tf.Tensor:
        """`frame` is `[B, H, W, C]`, and `velocity` `[B, 2]` in pixels per frame."""
        logits = []
        for axis, head in enumerate(self.heads):
            profile = tf.reduce_sum(frame, axis=[2 - axis, 3])
            speed = velocity[:, axis : axis + 1]
            # Read in the direction of travel, both edges look alike.
            backward = tf.cast(speed < 0, tf.float32)
            profile += backward * (tf.reverse(profile, [1]) - profile)
            if self.fronts:
                at_or_beyond = profile @ np.tri(profile.shape[1], dtype=np.float32)
                seen = [tf.tanh(_STEEPNESS * at_or_beyond)]
            else:
                seen = [profile, tf.tanh(_STEEPNESS * profile)]
            features = tf.concat([*seen, tf.abs(speed)], axis=1)
            logits.append(head(tf.reshape(features, [-1, 1, features.shape[1], 1])))
        # Each axis's logit counts for the mirrors that reverse it, and against the others.
        return tf.concat(logits, axis=1) @ (-_LOGIT_GAIN * MIRROR_SIGNS.T)


class PhaseDenoiser(Block):
    """A clean R from a noisy cross-power spectrum: a phase and a gain for each frequency."""

    def __init__(self, head: Head, size: Size) -> None:
        super().__init__()
        self.slopes = shifts.phase_slopes(size)
        self.head = head(3 * self.slopes[0].size)

    def call(self, cross: Spectrum) -> Spectrum:
        """R, with lengths of at most 1, in the shape of `cross` but with one channel."""
        real, imag = cross
        frequency = np.linalg.norm(self.slopes, axis=0)
        # Weighted like this, the imaginary parts over the real ones are about the shift.
        features = tf.concat([imag * frequency, real * frequency**2], axis=1)
        clean = frequency < _HIGHEST_CLEAN_FREQUENCY
        power = fourier.magnitude(cross) * frequency**2 * clean
        features /= tf.reduce_sum(power, axis=[1, 2, 3], keepdims=True) + _LEAST_SCALE
        outputs = self.head(_FEATURE_GAIN * tf.transpose(features, [0, 2, 3, 1]))
        dy, dx, damping = pieces(tf.reshape(outputs, [-1, 3, *frequency.shape]), 3, axis=1)
        phase = dy * self.slopes[0] + dx * self.slopes[1]
        gain = tf.exp(-tf.nn.softplus(damping - _DAMPING_OFFSET) * frequency)
        return gain * tf.cos(phase), gain * tf.sin(phase)
