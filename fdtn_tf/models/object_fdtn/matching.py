"""Finds a template in frames, and moves images by phase addition.

Images are `[N, H, W, C]`, and shifts `[N, 2]` in whole pixels, modulo the size. A single image or
spectrum serves for all N.
"""

import functools
from collections.abc import Sequence

import tensorflow as tf

from fdtn_tf import layers
from fdtn_tf.ops import shifts
from fdtn_tf.ops.fourier import Size, Spectrum

FAINT = 1e-3  # A quarter of a level of an 8-bit frame, and far above the transform's rounding.
# Nearly pure phase correlation, so that a template peaks on its own outline and not on whatever is
# brightest. At 1, the frequencies that the template lacks would add their noise.
_WHITENING = 0.7
# The brightness of an object's typical pixel, relative to white. With it, T² ≈ _TYPICAL · T.
_TYPICAL = 0.8


class Matcher:
    """The public layers for frames of `size` `(H, W)`, put together. It has no weights."""

    def __init__(self, size: Size) -> None:
        self.size = size
        self.transform = layers.FourierTransform()
        self.inverse_transform = layers.InverseFourierTransform(size)
        self.phase_addition = layers.PhaseAddition()
        self.phase_correlation = layers.PhaseCorrelation(size, _WHITENING)
        self.cross_correlation = layers.PhaseCorrelation(size, 0.0)

    def draw(self, spectrum: Spectrum, at: tf.Tensor) -> tf.Tensor:
        """The image of `spectrum`, moved by the shifts `at`."""
        ramp = shifts.phase_ramp(at, self.size)
        return self.inverse_transform(self.phase_addition(spectrum, ramp))

    def draw_expected(self, spectrum: Spectrum, rows: tf.Tensor, columns: tf.Tensor) -> tf.Tensor:
        """The mean of `draw` over all shifts, by the chances of `rows` `[N, H]` and `columns`.

        The spectrum of those chances takes the place of a phase ramp.
        """
        down = self.transform(rows[:, :, None, None])
        across = self.transform(columns[:, None, :, None])
        chances = self.phase_addition(down, across)
        return self.inverse_transform(self.phase_addition(spectrum, chances))

    def find(self, template: Spectrum, images: Spectrum) -> tf.Tensor:
        """The shifts of a grey `template` in `images`, which may show only a part of it."""
        return shifts.peak_shift(self.phase_correlation(template, images))

    def fit(self, template: Spectrum, frames: tf.Tensor, others: tf.Tensor) -> tf.Tensor:
        """The shifts at which a grey `template` best completes the image of the `others`.

        Where the template is T and the others are O, a frame F shows about O + T (1 - O). So the
        squared error falls by 2 T (F - O) (1 - O) - T² (1 - O)², which is nearly linear in T.
        """
        free = 1 - others
        gain = free * (2 * unexplained(frames, others) - _TYPICAL * free)
        return shifts.peak_shift(self.cross_correlation(template, self.transform(gain)))


def joined(images: Sequence[tf.Tensor], like: tf.Tensor) -> tf.Tensor:
    """The brightest of `images` at each pixel. Of none, it is black in the shape of `like`."""
    return functools.reduce(tf.maximum, images) if images else tf.zeros_like(like)


def unexplained(frames: tf.Tensor, drawn: tf.Tensor) -> tf.Tensor:
    """By how much `frames` are brighter than what is `drawn`; 0 where that is only `FAINT`."""
    return tf.nn.relu(frames - drawn - FAINT)


def brightness(frames: tf.Tensor) -> tf.Tensor:
    """Each pixel's brightest channel. Objects join by their maximum in it, as in each channel."""
    return frames if frames.shape[-1] == 1 else tf.reduce_max(frames, axis=-1, keepdims=True)
