"""The Transform Models of the global FDTN, which decide how the motion changes."""

from collections.abc import Callable

import keras
import numpy as np
import tensorflow as tf

from fdtn_tf.layers.base import Block
from fdtn_tf.layers.location_conv import LocationConv2D
from fdtn_tf.ops import fourier
from fdtn_tf.ops.fourier import Size, Spectrum
from fdtn_tf.ops.images import pieces

Head = Callable[[int], keras.layers.Layer]  # Number of outputs -> [B, H, W, C] to [B, outputs].

# The sign that each mirror (kept, dy, dx, both reversed) gives to (dy, dx).
MIRROR_SIGNS = np.array([[1, 1], [-1, 1], [1, -1], [-1, -1]], np.float32)


def dense_head(outputs: int, units: int) -> keras.layers.Layer:
    return keras.Sequential(
        [keras.layers.Flatten(), keras.layers.Dense(units, "sigmoid"), _readout(outputs)]
    )


def conv_head(outputs: int) -> keras.layers.Layer:
    convolutions = [
        LocationConv2D(filters, kernel, strides=2, padding="same", activation="relu")
        for filters, kernel in ((16, 4), (24, 3), (32, 3))
    ]
    return keras.Sequential([*convolutions, keras.layers.Flatten(), _readout(outputs)])


def _readout(outputs: int) -> keras.layers.Layer:
    return keras.layers.Dense(outputs, kernel_initializer="zeros")


class ProfileTransform(Block):
    """Logits `[B, 4]` of the mirrors, from a frame's profile and the speed along each axis."""

    def __init__(self, head: Head) -> None:
        super().__init__()
        self.heads = [head(1), head(1)]

    def call(self, frame: tf.Tensor, velocity: tf.Tensor) -> tf.Tensor:
        logits = []
        for axis, head in enumerate(self.heads):
            profile = tf.reduce_sum(frame, axis=[2 - axis, 3])
            speed = velocity[:, axis : axis + 1]
            # Read in the direction of travel, both edges look alike.
            backward = tf.cast(speed < 0, tf.float32)
            profile += backward * (tf.reverse(profile, [1]) - profile)
            # The steep copy shows the faintest pixel of an 8-bit frame.
            features = tf.concat([profile, tf.tanh(255 * profile), tf.abs(speed)], axis=1)
            logits.append(head(tf.reshape(features, [-1, 1, features.shape[1], 1])))
        # The gain lets a sharp threshold form within a short training.
        return tf.concat(logits, axis=1) @ (-4 * MIRROR_SIGNS.T)


class PhaseDenoiser(Block):
    """A clean R from a noisy cross-power spectrum: a phase and a gain for each frequency."""

    def __init__(self, head: Head, size: Size) -> None:
        super().__init__()
        self.slopes = fourier.phase_slopes(size)
        self.head = head(3 * self.slopes[0].size)

    def call(self, cross: Spectrum) -> Spectrum:
        steepness = np.linalg.norm(self.slopes, axis=0)
        power = fourier.magnitude(cross) * steepness**2
        # Noise fills the high frequencies evenly, so only the low ones set the scale.
        scale = tf.reduce_sum(power * (steepness < 0.8), axis=[1, 2, 3], keepdims=True) + 1e-3
        features = tf.concat([cross[1] * steepness, cross[0] * steepness**2], axis=1) / scale
        outputs = self.head(4 * tf.transpose(features, [0, 2, 3, 1]))
        dy, dx, loss = pieces(tf.reshape(outputs, [-1, 3, *steepness.shape]), 3, axis=1)
        phase = dy * self.slopes[0] + dx * self.slopes[1]
        gain = tf.exp(-tf.nn.softplus(loss - 3) * steepness)
        return gain * tf.cos(phase), gain * tf.sin(phase)
