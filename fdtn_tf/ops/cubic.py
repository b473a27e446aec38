"""Differentiable cubic warping, which keeps the fine detail that bilinear warping blurs."""

import tensorflow as tf

from fdtn_tf.ops import kernels
from fdtn_tf.ops.shapes import Side, shape_of
from fdtn_tf.ops.warp import Flow, grid

_SLOPE = -0.75  # Of the kernel, one pixel from its centre. It is that of OpenCV's `INTER_CUBIC`.


def cubic_warp(images: tf.Tensor, flow: Flow) -> tf.Tensor:
    """Moves `images` `[B, H, W, C]` by `flow`.

    The conventions are those of `warp`. Each result mixes 4×4 pixels, some with negative weights,
    so beside an edge it can leave the range of `images`.
    """
    _, height, width, _ = shape_of(images)
    (y, x), (dy, dx) = grid(height, width), flow
    (rows, downward), (columns, across) = _taps(y, dy, height), _taps(x, dx, width)
    lattice = kernels.current().lattice(images, rows, columns)
    return _weighted_sum([_weighted_sum(row, across) for row in lattice], downward)


def cubic_weights(fraction: tf.Tensor) -> list[tf.Tensor]:
    """The weights of the pixels at -1, 0, 1 and 2, for a sample at `fraction` in [0, 1]."""
    rest = 1 - fraction
    both = _SLOPE * fraction * rest
    before, after = both * rest, both * fraction
    eased = fraction * fraction * (3 - 2 * fraction)
    return [before, 1 - eased - after, eased - before, after]


def _taps(
    place: tf.Tensor, shift: tf.Tensor, side: Side
) -> tuple[list[tf.Tensor], list[tf.Tensor]]:
    """Along one axis, the places and the weights of the four pixels to mix."""
    # The fraction comes from the flow, not from the position, so that it survives float16.
    whole = tf.stop_gradient(tf.floor(-shift))
    last = tf.cast(side - 1, tf.float32)
    places = [tf.minimum(tf.nn.relu(whole + (place + step)), last) for step in (-1, 0, 1, 2)]
    return places, cubic_weights(-shift - whole)


def _weighted_sum(values: list[tf.Tensor], weights: list[tf.Tensor]) -> tf.Tensor:
    first, *rest = (weight * value for value, weight in zip(values, weights, strict=True))
    return sum(rest, first)  # Plain additions, since GPUs lack `add_n`.
