"""The sharp frame: one warp of the newest frame, with nothing blended or blurred.

Bilinear sampling would soften the picture by an amount that changes with each pixel's fraction.
The eye sees sharpness in brightness alone, so the colour is sampled bilinearly, and the luma from
a copy with twice the resolution that a long filter has made. That looks like Lanczos sampling, in
a fifth of the time.
"""

import functools

import numpy as np

from fdtn_tf.drawing.canvas import Canvas, Image

# Frames ahead. The motion is carried on in full this far, and then slows down so that it covers
# `_BRAKING_FRAMES` more. Further on, a warped picture looks worse than one that has stopped.
_FULL_SPEED_FRAMES = 4.0
_BRAKING_FRAMES = 1.0

_REACH = 4  # Pixels on each side of a new sample.
_TAPER = 1.2  # The width of the Lanczos window, relative to the filter's.


@functools.cache
def _half_pixel_taps(boost: float) -> np.ndarray:
    places = np.arange(-_REACH, _REACH) + 0.5
    taps = np.sinc(places) * np.sinc(places / (_TAPER * _REACH))
    return np.convolve(taps / taps.sum(), [-boost, 1 + 2 * boost, -boost]).astype(np.float32)


def fine_luma(canvas: Canvas[Image], image: Image, boost: float = 0.04) -> Image:
    """The luma of `image` at every half pixel, for `Canvas.warp_with_luma`.

    The `boost` of fine detail makes up for sampling bilinearly between those half pixels.
    """
    return canvas.double(canvas.grey(image), _half_pixel_taps(boost))


def coming_to_rest(canvas: Canvas[Image], elapsed: Image) -> Image:
    """The time, in frames, for which the motion is carried on when `elapsed` frames have passed."""
    late = canvas.positive_part(elapsed - _FULL_SPEED_FRAMES)
    # Written so that float16 loses nothing to a large `elapsed`.
    early = _FULL_SPEED_FRAMES - canvas.positive_part(_FULL_SPEED_FRAMES - elapsed)
    return early + _BRAKING_FRAMES * late / (_BRAKING_FRAMES + late)
