"""Stage 1 of the local FDTN: a motion field from phase differences, coarse to fine."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import tensorflow as tf

from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.layers.base import Block, conv
from fdtn_tf.models.local_fdtn import windows
from fdtn_tf.models.local_fdtn.cuts import is_cut
from fdtn_tf.models.local_fdtn.dominant import DominantChoice, dominant_motion
from fdtn_tf.models.local_fdtn.fine import FineDetail
from fdtn_tf.ops import channels, fourier, images, vectors
from fdtn_tf.ops.warp import Flow

LEVELS = 4  # Of a pyramid: level 0 has about 128 pixels on its short side, and each next one half.
# The level of each pass before the two on level 0, and the pixels between its windows. Measuring
# on fine pixels matters far more than a fine grid of windows does.
_COARSE_PASSES = (3, 2), (3, 2), (2, 2), (1, 4)

_FAINTEST_TEXTURE = 0.01  # Keeps noise in a flat window from counting as motion.
_DAMPING = 0.02  # Along a straight edge no motion can be measured, and this keeps the step at 0.
# What an untrained step does: it takes the pooled step whole, and mostly keeps its own result.
_FIRST_GAINS = np.array([1, 0], np.float32)
_FIRST_CHOICE = np.array([[0, 1, 0], [1, 3, 1], [0, 1, 0]], np.float32).ravel()


class Pair(NamedTuple):
    """What was measured between two frames. Fields are per cell, `[B, H / CELL, W / CELL, ...]`."""

    flow: tf.Tensor  # (dy, dx) in pixels, such that `later` = `warp(earlier, flow)`.
    errors: tf.Tensor  # The absolute change between the frames, with and without that flow.
    texture: tf.Tensor  # See `windows.texture`.
    mismatch: tf.Tensor  # `[B, 1, 1, 1]`: the mean absolute change that the passes left.
    related: tf.Tensor  # `[B, 1, 1, 1]`: 0 across a cut or a flash, else 1.


class Comparison(NamedTuple):
    """What remains between two frames once a flow has aligned them."""

    change: tf.Tensor  # The `aligned_change`, without gradients.
    moments: tf.Tensor  # Its `windows.phase_moments`.
    mismatch: tf.Tensor  # Its mean absolute value, with gradients.

    @classmethod
    def of(cls, change: tf.Tensor, spectrum: tf.Tensor, stride: int) -> Self:
        """`spectrum` is that of the later frame, with windows `stride` pixels apart."""
        fixed = tf.stop_gradient(change)
        moments = windows.phase_moments(spectrum, fixed, stride)
        return cls(fixed, moments, images.mean(tf.abs(change)))


class PhaseStep(Block):
    """Improves a motion field by the phase slope that remains in each window.

    A network weighs the step and chooses among the neighbours' results. It can only mix measured
    motions, so a uniform motion stays exact and a still scene stays still.
    """

    def __init__(self) -> None:
        super().__init__()
        self.hidden = [conv(32, 3), conv(32, 3)]
        self.gain = conv(2, 1, last=True)
        self.choice = conv(9, 1, last=True)

    def call(self, flow: tf.Tensor, moments: tf.Tensor) -> tf.Tensor:
        """`flow` `[B, H, W, 2]` in pixels of this level, and the result of `phase_moments`."""
        steps, hidden = phase_steps(flow, moments)
        for layer in self.hidden:
            hidden = layer(hidden)
        flow += vectors.weighted_sums(steps, self.gain(hidden) + _FIRST_GAINS)
        return among_neighbours(flow, self.choice(hidden))


def phase_steps(flow: tf.Tensor, moments: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Two steps that would improve `flow`, and the features by which a network can weigh them.

    The first step fits the phases of 3×3 windows, and the second those of one.
    """
    pooled = images.box(moments, 3)
    texture = windows.texture(pooled) + _FAINTEST_TEXTURE
    both = tf.concat([moments, pooled], axis=3) / texture
    _, own_target, _, matrix, target, _ = channels.split(both, 2 * windows.MOMENTS)
    step = fourier.solve(matrix, target, _DAMPING)

    roughness = tf.stop_gradient(flow - images.box(flow, 5))
    features = vectors.squash(tf.concat([both, step, roughness], axis=3))
    features = tf.concat([features, 0.25 * tf.math.log(texture)], axis=3)
    return tf.concat([step, own_target], axis=3), features


def among_neighbours(flow: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
    """A mean of the 3×3 vectors around each one, weighted by 9 `logits`. Zeros favour its own."""
    return vectors.weighted_sums(images.neighbours(flow), channels.softmax(logits + _FIRST_CHOICE))


def halved(grey: tf.Tensor) -> tf.Tensor:
    """Half the size, with a filter wide enough against aliasing."""
    return images.box(grey, 4, 2)


def pyramid(grey: tf.Tensor, levels: int) -> list[tf.Tensor]:
    """`grey` `[B, H, W, 1]` and its halvings."""
    halvings = [grey]
    while len(halvings) < levels:
        halvings.append(halved(halvings[-1]))
    return halvings


class LocalMotion(Block):
    """Measures the motion between two grey frames, each given as a `pyramid`.

    With `fine_motion` the pyramids have one more level in front of the `LEVELS`, at twice the size,
    on which the last pass measures.
    """

    def __init__(self, fine_motion: bool, tries_dominant: bool) -> None:
        super().__init__()
        self.coarse = PhaseStep()
        self.fine = PhaseStep()
        self.finest = FineDetail() if fine_motion else None
        self.dominant = DominantChoice() if tries_dominant else None

    def call(
        self, earlier: Sequence[tf.Tensor], later: Sequence[tf.Tensor], guess: tf.Tensor
    ) -> Pair:
        """The search starts from `guess` `[B, H / 16, W / 16, 2]`, in pixels of level 0."""
        rough, coarse = self._coarse_passes(earlier[-LEVELS:], later[-LEVELS:], guess)
        before, after = earlier[-LEVELS], later[-LEVELS]
        spectrum = windows.local_spectrum(after, CELL)

        def compare(flow: tf.Tensor) -> Comparison:
            return Comparison.of(aligned_change(before, after, Flow.of(flow, CELL)), spectrum, CELL)

        flow = images.enlarge(2 * rough, 2)
        first = compare(flow)
        moments = first.moments
        if self.dominant:
            common = tf.stop_gradient(dominant_motion(2 * rough, coarse[-1].moments))
            common = images.spread(common, flow)
            others = compare(common).moments
            share = self.dominant(moments, others, common - flow)
            flow, moments = flow + share * (common - flow), moments + share * (others - moments)
        flow = self.fine(flow, moments)

        if self.finest:
            change = aligned_change(earlier[0], later[0], Flow.of(2 * flow, 2 * CELL))
            last = Comparison.of(halved(change), spectrum, CELL)
            moments = last.moments + self.finest(last.moments, later[0], tf.stop_gradient(change))
        else:
            last = compare(flow)
            moments = last.moments
        flow = self.fine(flow, moments)

        errors = [images.box(tf.abs(part), CELL, CELL) for part in (last.change, after - before)]
        after_a_pass = [each.mismatch for each in (*coarse[1:], first, last)]
        return Pair(
            flow,
            tf.concat(errors, axis=3),
            windows.texture(last.moments),
            mismatch=sum(after_a_pass) / len(after_a_pass),
            related=1 - is_cut(last.moments, last.change, after),
        )

    def _coarse_passes(
        self, earlier: Sequence[tf.Tensor], later: Sequence[tf.Tensor], guess: tf.Tensor
    ) -> tuple[tf.Tensor, list[Comparison]]:
        """The flow in pixels of level 1, and what each pass started from."""
        flow, comparisons = guess / 2 ** (LEVELS - 1), []
        level_before, stride_before = _COARSE_PASSES[0]
        for level, stride in _COARSE_PASSES:
            if level < level_before:
                flow = images.enlarge(2 * flow, 2 * stride_before // stride)
            change = aligned_change(earlier[level], later[level], Flow.of(flow, stride))
            spectrum = windows.local_spectrum(later[level], stride)
            comparisons.append(Comparison.of(change, spectrum, stride))
            flow = self.coarse(flow, comparisons[-1].moments)
            level_before, stride_before = level, stride
        return flow, comparisons


def aligned_change(earlier: tf.Tensor, later: tf.Tensor, flow: Flow) -> tf.Tensor:
    """`later` minus `earlier` moved by `flow`, and 0 where that lies beyond the frame."""
    return (later - flow.move(earlier)) * flow.inside()
