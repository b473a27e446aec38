"""Splits a clip into rigid objects, with no weights.

It takes each frame to be the maximum of some templates, each at a shift of its own. So once an
object's shifts are known, its template is the minimum of the frames that are aligned to it.
"""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from fdtn_tf.models.object_fdtn.matching import FAINT, Matcher, brightness, joined, unexplained
from fdtn_tf.ops.fourier import Spectrum

_EXACT = 1e-4  # The search ends at a squared error of this share of the frames' own squares.
_MOST_STARTS = 4  # The first explains 98% of clips with two digits, and few need more than this.
# A first template may be wrongly placed in one frame of four, and in two frames at most.
_FRAMES_PER_MISS = 4
_MOST_MISSES = 2
_NEAR = 3  # Pixels: from an object's outline to the middle of a thick stroke.
_TIE_BREAK = FAINT / 10  # The frames are raised by up to this, so that no two values are equal.


class Placed(NamedTuple):
    """One object in a clip of T grey frames."""

    shifts: tf.Tensor  # `[T, 2]`, of the template in each frame.
    template: tf.Tensor  # `[1, H, W, 1]`
    drawn: tf.Tensor  # `[T, H, W, 1]`: the template at those shifts.


def separate(
    matcher: Matcher, clip: tf.Tensor, distinct: tf.Tensor, count: int
) -> tuple[tf.Tensor, tf.Tensor]:
    """The objects of one clip. If it has fewer than `count`, the others are black.

    Args:
        matcher: For the size of the frames.
        clip: `[T, H, W, C]`.
        distinct: A scalar: how many of the frames are no mere copies that fill the clip up.
        count: How many objects to look for.

    Returns:
        Each object's image `[count, H, W, C]`, moved so that the pixel with its centre of mass is
        at (0, 0), and the place `(y, x)` of that pixel in each frame, `[count, 2, T]`.
    """
    search = _Search(matcher, brightness(clip), distinct, count)
    images, tracks = [], []
    for found in search.trimmed(search.best()):
        # In a frame an object is in one piece, while its template may wrap around the edges.
        places = (_centre(found.drawn[-1:]) + found.shifts - found.shifts[-1:]) % matcher.size
        image = matcher.draw(matcher.transform(found.drawn[-1:]), -places[-1:])
        if clip.shape[-1] > 1:
            colours = tf.reduce_min(matcher.draw(matcher.transform(clip), -places), 0, True)
            image = tf.minimum(image, colours)
        images.append(image)
        tracks.append(tf.transpose(places))
    return tf.concat(images, axis=0), tf.stack(tracks)


class _Search:
    """Looks for `count` objects in grey `frames` `[T, H, W, 1]`."""

    def __init__(self, matcher: Matcher, frames: tf.Tensor, distinct: tf.Tensor, count: int):
        self.matcher, self.frames, self.count = matcher, frames, count
        self.spectra = matcher.transform(frames)
        self.misses = tf.floor(distinct / _FRAMES_PER_MISS)
        pixels = tf.reshape(frames, [frames.shape[0], -1])
        self.energies = tf.reduce_sum(tf.square(pixels), axis=1)
        products = tf.matmul(pixels, pixels, transpose_b=True)
        self.distances = self.energies[:, None] + self.energies - 2 * products
        self.tolerance = _EXACT * tf.reduce_sum(self.energies) + FAINT**2

    def best(self) -> list[Placed]:
        """Starts from one frame after another, until the objects explain the clip."""
        # Objects that overlap hide each other, so the brightest frames show them best.
        starts = tf.math.top_k(self.energies, min(_MOST_STARTS, self.frames.shape[0])).indices

        def goes_on(number: tf.Tensor, error: tf.Tensor, _: list[Placed]) -> tf.Tensor:
            return (number < starts.shape[0]) & (error > self.tolerance)

        def attempt(number: tf.Tensor, least: tf.Tensor, kept: list[Placed]) -> tuple:
            first = self._peeled(tf.gather(starts, number))
            is_exact = self._error(first) <= self.tolerance
            found = tf.cond(is_exact, lambda: first, lambda: self._refitted(first))
            error = self._error(found)
            # A later start must be clearly better, so that rounding does not choose between two.
            is_better = error < least - self.tolerance
            return number + 1, *tf.cond(is_better, lambda: (error, found), lambda: (least, kept))

        black = tf.zeros_like(self.frames)
        nothing = [Placed(tf.zeros([black.shape[0], 2]), black[:1], black)] * self.count
        return tf.while_loop(goes_on, attempt, (0, self._error(nothing), nothing))[2]

    def trimmed(self, objects: list[Placed]) -> list[Placed]:
        """Keeps of each template only the pixels that some frame needs.

        Two objects that move almost alike leave a ghost of each in the other's template. There is
        none if the objects are apart in any frame.
        """
        drawn = [each.drawn for each in objects]
        overlaps = tf.reduce_max(sum(drawn) - joined(drawn, self.frames), axis=[1, 2, 3])
        are_ever_apart = tf.reduce_min(overlaps) <= FAINT

        def trim(number: tf.Tensor, kept: list[Placed]) -> tuple[tf.Tensor, list[Placed]]:
            return number + 1, self._without_ghosts(kept, spares_near=number == 0)

        # A pixel that two objects could carry should stay with the one that it is near. So a first
        # round drops only the far ones.
        first = tf.constant(0), objects
        return tf.while_loop(lambda number, _: (number < 2) & ~are_ever_apart, trim, first)[1]

    def _without_ghosts(self, objects: list[Placed], spares_near: tf.Tensor) -> list[Placed]:
        objects, matcher = list(objects), self.matcher
        for index in reversed(range(self.count)):
            shifts, template, _ = objects[index]
            needed = unexplained(self.frames, self._others(objects, index))
            needed = tf.reduce_max(matcher.draw(matcher.transform(needed), -shifts), 0, True)
            near = tf.nn.max_pool2d(needed, 2 * _NEAR + 1, 1, "SAME")
            is_kept = tf.where(spares_near, near, needed) > FAINT
            objects[index] = self._placed(shifts, template * tf.cast(is_kept, tf.float32))
        return objects

    def _peeled(self, start: tf.Tensor) -> list[Placed]:
        """One object after another, each from what those before it leave of the frames."""
        matcher = self.matcher
        objects: list[Placed] = []
        partner = tf.argmax(tf.gather(self.distances, start), output_type=tf.int32)
        for _ in range(self.count):
            left, spectra = self.frames, self.spectra
            if objects:
                left = unexplained(self.frames, joined([each.drawn for each in objects], left))
                spectra = matcher.transform(left)
            # The highest peak between two frames is one object's motion. Aligned by it, they
            # have that object in common, and little of any other.
            first, second = _row(spectra, start), _row(spectra, partner)
            aligned = matcher.draw(second, -matcher.find(first, second))
            common = tf.minimum(tf.gather(left, start[None]), aligned)
            shifts = matcher.find(matcher.transform(common), spectra)
            template = _nearly_lowest(matcher.draw(self.spectra, -shifts), self.misses)
            objects.append(self._placed(shifts, template))
        return objects

    def _refitted(self, objects: list[Placed]) -> list[Placed]:
        """Places each object again, now that the others are known."""
        objects, matcher = list(objects), self.matcher
        for index in range(self.count):
            spectrum = matcher.transform(objects[index].template)
            shifts = matcher.fit(spectrum, self.frames, self._others(objects, index))
            template = tf.reduce_min(matcher.draw(self.spectra, -shifts), axis=0, keepdims=True)
            objects[index] = self._placed(shifts, template)
        return objects

    def _placed(self, shifts: tf.Tensor, template: tf.Tensor) -> Placed:
        return Placed(shifts, template, self.matcher.draw(self.matcher.transform(template), shifts))

    def _others(self, objects: list[Placed], index: int) -> tf.Tensor:
        return joined([each.drawn for at, each in enumerate(objects) if at != index], self.frames)

    def _error(self, objects: list[Placed]) -> tf.Tensor:
        drawn = joined([each.drawn for each in objects], self.frames)
        return tf.reduce_sum(tf.math.squared_difference(drawn, self.frames))


def _row(spectra: Spectrum, index: tf.Tensor) -> Spectrum:
    return tf.gather(spectra[0], index[None]), tf.gather(spectra[1], index[None])


def _nearly_lowest(images: tf.Tensor, skipped: tf.Tensor) -> tf.Tensor:
    """Each pixel's minimum over `images` `[T, H, W, 1]`, without its `skipped` lowest values."""
    raised_by = np.linspace(0, _TIE_BREAK, images.shape[0], dtype=np.float32)
    ranked = images + raised_by.reshape(-1, 1, 1, 1)
    for number in range(min(_MOST_MISSES, images.shape[0] // _FRAMES_PER_MISS)):
        is_lowest = ranked <= tf.reduce_min(ranked, axis=0, keepdims=True)
        # Raised by white, the lowest value is out of the running.
        ranked += tf.cast(is_lowest, tf.float32) * tf.cast(number < skipped, tf.float32)
    lowest = tf.reduce_min(ranked, axis=0, keepdims=True)
    return lowest * tf.cast(lowest > FAINT, tf.float32)


def _centre(image: tf.Tensor) -> tf.Tensor:
    """The pixel `[1, 2]` that holds the centre of mass of `image` `[1, H, W, 1]`."""
    pixels = tf.reshape(image, [1, -1])
    places = np.indices(image.shape[1:3], np.float32).reshape(2, -1).T
    return tf.round(pixels @ places / (tf.reduce_sum(pixels) + FAINT))
