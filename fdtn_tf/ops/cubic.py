"""Differentiable cubic warping, which keeps the fine detail that bilinear warping blurs."""

import tensorflow as tf

from fdtn_tf.ops.images import shape_of, split
from fdtn_tf.ops.portable import is_portable
from fdtn_tf.ops.warp import grid

_SLOPE = -0.75  # Of the kernel, one pixel from its centre. It is that of OpenCV's `INTER_CUBIC`.


def cubic_warp(images: tf.Tensor, flow: tf.Tensor) -> tf.Tensor:
    """Moves `images` `[B, H, W, C]` by `flow` `[B, H, W, 2]`, as `(dy, dx)` in pixels.

    The conventions are those of `warp`. Each result mixes 4×4 pixels, some with negative weights,
    so beside an edge it can leave the range of `images`.
    """
    batch, height, width, channels = shape_of(images)
    (y, x), (dy, dx) = grid(height, width), split(flow)
    rows, columns = _taps(y, dy, height), _taps(x, dx, width)
    pixels = tf.reshape(images, [-1, channels])

    def along(row: tf.Tensor) -> tf.Tensor:
        if images.shape[0] != 1:
            row += height * tf.reshape(tf.range(batch), [-1, 1, 1, 1])
        start = row * width
        return _total([weight * read(start + column) for column, weight in columns])

    def read(index: tf.Tensor) -> tf.Tensor:
        found = tf.gather(pixels, tf.reshape(index, [-1]))
        return tf.reshape(found, [batch, height, width, channels])

    return _total([weight * along(row) for row, weight in rows])


def cubic_weights(fraction: tf.Tensor) -> list[tf.Tensor]:
    """The weights of the pixels at -1, 0, 1 and 2, for a sample at `fraction` in [0, 1]."""
    rest = 1 - fraction
    both = _SLOPE * fraction * rest
    before, after = both * rest, both * fraction
    eased = fraction * fraction * (3 - 2 * fraction)
    return [before, 1 - eased - after, eased - before, after]


def _taps(
    place: tf.Tensor, shift: tf.Tensor, side: tf.Tensor | int
) -> list[tuple[tf.Tensor, tf.Tensor]]:
    """Along one axis, the int32 index and the weight of each of the four pixels to mix."""
    # The fraction comes from the flow, not from the position, so that it survives float16.
    whole = tf.stop_gradient(tf.floor(-shift))
    last = tf.cast(side - 1, tf.float32)
    places = [tf.minimum(tf.nn.relu(whole + (place + step)), last) for step in (-1, 0, 1, 2)]
    indices = [tf.cast(at, tf.int32) for at in places]
    if not is_portable():  # A NaN flow then gives a NaN image, not a bad index.
        indices = [tf.maximum(index, 0) for index in indices]
    return list(zip(indices, cubic_weights(-shift - whole), strict=True))


def _total(terms: list[tf.Tensor]) -> tf.Tensor:
    """Plain additions, since GPUs lack `add_n`."""
    return sum(terms[1:], terms[0])
