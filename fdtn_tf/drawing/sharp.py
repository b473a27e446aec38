"""The sharp frame: one warp of the newest frame, with nothing blended or blurred.

Bilinear sampling would soften the picture by an amount that changes with each pixel's fraction.
The eye sees sharpness in brightness alone, so the colour is sampled bilinearly, and the luma from
a copy with twice the resolution that a long filter has made. That looks like Lanczos sampling, in
a fifth of the time.
"""

import numpy as np

from fdtn_tf.drawing.canvas import Canvas, Image

# Frames ahead. The motion is carried on in full this far, and then slows down so that it covers
# `_BRAKING_FRAMES` more. Further on, a warped picture looks worse than one that has stopped.
_FULL_SPEED_FRAMES = 4.0
_BRAKING_FRAMES = 1.0

_REACH = 4  # Pixels on each side of a new sample.
_TAPER = 1.2  # The width of the Lanczos window, relative to the filter's.
_BOOST = 0.04  # Of fine detail, which makes up for sampling bilinearly between the half pixels.


def _half_pixel_taps() -> np.ndarray:
    places = np.arange(-_REACH, _REACH) + 0.5
    taps = np.sinc(places) * np.sinc(places / (_TAPER * _REACH))
    return np.convolve(taps / taps.sum(), [-_BOOST, 1 + 2 * _BOOST, -_BOOST]).astype(np.float32)


_TAPS = _half_pixel_taps()


def fine_luma(canvas: Canvas[Image], image: Image) -> Image:
    """The luma of `image` at every half pixel, for `Canvas.warp_with_luma`."""
    return canvas.double(canvas.grey(image), _TAPS)


def coming_to_rest(canvas: Canvas[Image], elapsed: Image) -> Image:
    """The time, in frames, for which the motion is carried on when `elapsed` frames have passed."""
    late = canvas.positive_part(elapsed - _FULL_SPEED_FRAMES)
    # Written so that float16 loses nothing to a large `elapsed`.
    early = _FULL_SPEED_FRAMES - canvas.positive_part(_FULL_SPEED_FRAMES - elapsed)
    return early + _BRAKING_FRAMES * late / (_BRAKING_FRAMES + late)
