"""Stage 1 of the local FDTN: a motion field from phase differences, coarse to fine."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.layers.base import Block, Tensors, conv
from fdtn_tf.models.local_fdtn import windows
from fdtn_tf.ops import channels, fourier, images, vectors
from fdtn_tf.ops.warp import inside, warp

LEVELS = 4
# The level of the pyramid at each pass, and the distance between its windows. Measuring on fine
# pixels matters far more than a fine grid of windows does.
_PASSES = ((3, 2), (3, 2), (2, 2), (1, 4), (0, CELL), (0, CELL))


class PhaseStep(Block):
    """Improves a motion field by the phase slope that remains in each window.

    A network weighs the step and chooses among the neighbours' results. It can only mix measured
    motions, so a uniform motion stays exact and a still scene stays still.
    """

    def __init__(self, depth: int) -> None:
        super().__init__()
        self.hidden = [conv(32, 3) for _ in range(depth)]
        self.gain = conv(2, 1, last=True)
        self.choice = conv(9, 1, last=True)

    def call(self, flow: tf.Tensor, moments: tf.Tensor) -> tf.Tensor:
        """`flow` `[B, H, W, 2]` in pixels of this level, and the result of `phase_moments`."""
        pooled = images.box(moments, 3)
        energy = _energy(pooled) + 0.01
        both = tf.concat([moments, pooled], axis=3) / energy
        _, own_target, _, matrix, target, _ = channels.split(both, [3, 2, 1, 3, 2, 1])
        step = fourier.solve(matrix, target, 0.02)
        detail = tf.stop_gradient(flow - images.box(flow, 5))
        features = vectors.squash(tf.concat([both, step, detail], axis=3))
        hidden = tf.concat([features, 0.25 * tf.math.log(energy)], axis=3)
        for layer in self.hidden:
            hidden = layer(hidden)
        gains = self.gain(hidden) + np.array([1, 0], np.float32)
        flow += vectors.weighted_sums(tf.concat([step, own_target], axis=3), gains)
        prior = np.array([0, 1, 0, 1, 3, 1, 0, 1, 0], np.float32)
        return vectors.weighted_sums(
            _neighbours(flow), channels.softmax(self.choice(hidden) + prior)
        )


def _energy(moments: tf.Tensor) -> tf.Tensor:
    return channels.mix(moments, [[1], [0], [1], [0], [0], [0]])


def _neighbours(flow: tf.Tensor) -> tf.Tensor:
    kernel = np.eye(18, dtype=np.float32).reshape(3, 3, 2, 18)
    return tf.nn.conv2d(images.pad_edges(flow, 1), kernel, 1, "VALID")


def pyramid(grey: tf.Tensor) -> list[tf.Tensor]:
    """`grey` `[B, H, W, 1]`, whose sides are multiples of 16, and its halvings."""
    levels = [grey]
    while len(levels) < LEVELS:
        levels.append(images.box(levels[-1], 4, 2))
    return levels


class LocalMotion(Block):
    """The motion between two grey frames, each given as a `pyramid`."""

    def __init__(self) -> None:
        super().__init__()
        self.coarse = PhaseStep(depth=2)
        self.fine = PhaseStep(depth=2)

    def call(
        self, earlier: Sequence[tf.Tensor], later: Sequence[tf.Tensor], guess: tf.Tensor
    ) -> Tensors:
        """Starts from the flow `guess` `[B, H / 16, W / 16, 2]`.

        Returns:
            `flow` `[B, H / CELL, W / CELL, 2]`, in pixels, with `later` = `warp(earlier, flow)`.
            `errors` of the same shape: the absolute change with and without that motion.
            `texture` on the same grid: the power of the lowest frequencies.
            `mismatch` `[B, 1, 1, 1]`: the mean absolute change that the passes left.
            `cut` `[B, 1, 1, 1]`: 1 if no motion relates the frames, else 0.
        """
        spectra = {
            each: windows.local_spectrum(later[each[0]], each[1]) for each in dict.fromkeys(_PASSES)
        }
        flow, mismatches = guess / 2 ** _PASSES[0][0], []
        for (coarser, apart), (level, stride) in zip(_PASSES[:1] + _PASSES, _PASSES, strict=False):
            if level < coarser:
                flow = images.enlarge(2 * flow, 2 * apart // stride)
            dense = images.enlarge(flow, stride)
            change = later[level] - warp(earlier[level], dense)
            change *= tf.stop_gradient(inside(dense))
            mismatches.append(images.mean(tf.abs(change)))
            change = tf.stop_gradient(change)
            moments = windows.phase_moments(spectra[level, stride], change, stride)
            flow = (self.coarse if level else self.fine)(flow, moments)
        errors = [images.box(tf.abs(part), CELL, CELL) for part in (change, later[0] - earlier[0])]
        return {
            "flow": flow,
            "errors": tf.concat(errors, axis=3),
            "texture": _energy(moments),
            "mismatch": sum(mismatches[1:]) / len(mismatches[1:]),
            "cut": _is_cut(moments, change, later[0]),
        }


def _is_cut(moments: tf.Tensor, change: tf.Tensor, later: tf.Tensor) -> tf.Tensor:
    """Whether alignment leaves the frames unrelated (a cut), or the brightness leapt (a flash)."""
    overall = images.mean(moments)
    left, texture = channels.mix(overall, np.eye(6)[:, 5:]) - 0.01, _energy(overall)
    # A flow can fit much of one smooth scene to another, but not its light and dark.
    contrast = images.mean(tf.abs(later - images.mean(later)))
    unlike = tf.minimum(images.mean(tf.abs(change)) - 0.56 * contrast, left - 0.2 * texture)
    flash = tf.abs(images.mean(change)) - 0.06
    return tf.cast(tf.maximum(tf.maximum(left - 0.6 * texture, unlike), flash) > 0, tf.float32)
