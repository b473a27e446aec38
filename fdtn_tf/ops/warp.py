"""Differentiable bilinear warping."""

from typing import NamedTuple, Self

import tensorflow as tf

from fdtn_tf.ops import channels, kernels
from fdtn_tf.ops.images import enlarge
from fdtn_tf.ops.shapes import Side, shape_of


class Flow(NamedTuple):
    """A flow as two planes `[B, H, W, 1]`, in pixels.

    Parting the channels of a large image is slow, so a coarse flow is parted before it is enlarged.
    """

    dy: tf.Tensor
    dx: tf.Tensor

    @classmethod
    def of(cls, flow: tf.Tensor, factor: int = 1) -> Self:
        """The planes of `flow` `[B, h, w, 2]`, on a grid that is `factor` times as fine."""
        return cls(*(enlarge(plane, factor) for plane in channels.split(flow)))

    def move(self, images: tf.Tensor) -> tf.Tensor:
        """See `warp`."""
        _, height, width, _ = shape_of(images)
        y, x = grid(height, width)
        row, down = _place(y, self.dy, height)
        column, right = _place(x, self.dx, width)
        return _between(kernels.current().corners(images, row, column), down, right)

    def move_doubled(self, doubled: tf.Tensor) -> tf.Tensor:
        """`move` for the image that `images.double` made `doubled` from, at that image's size."""
        _, height, width, _ = shape_of(self.dy)
        y, x = grid(height, width)
        kind = kernels.current().index_type(2 * height + 1, 2 * width + 1)
        row, down = _half_place(y, self.dy, height, kind)
        column, right = _half_place(x, self.dx, width, kind)
        return _between(kernels.current().corners(doubled, row, column), down, right)

    def inside(self) -> tf.Tensor:
        """`[B, H, W, 1]`: 1 where `move` reads inside the image, fading to 0 a pixel beyond it."""
        _, height, width, _ = shape_of(self.dy)
        margins = []
        for place, shift, side in zip(grid(height, width), self, (height, width), strict=True):
            half = (tf.cast(side, tf.float32) - 1) / 2
            margins.append(half + 1 - tf.abs(tf.stop_gradient(shift) - (place - half)))
        return tf.clip_by_value(tf.minimum(*margins), 0.0, 1.0)


def warp(images: tf.Tensor, flow: tf.Tensor) -> tf.Tensor:
    """Moves `images` `[B, H, W, C]` by `flow` `[B, H, W, 2]`, as `(dy, dx)` in pixels.

    The result at `(y, x)` is the image at `(y - dy, x - dx)`, and beyond an edge the nearest
    pixel. This is the convention of TensorFlow Addons' `dense_image_warp`.
    """
    return Flow.of(flow).move(images)


def grid(height: Side, width: Side) -> tuple[tf.Tensor, tf.Tensor]:
    """Row and column numbers, shaped to broadcast against images."""
    y, x = (tf.cast(tf.range(side), tf.float32) for side in (height, width))
    return tf.reshape(y, [1, -1, 1, 1]), tf.reshape(x, [1, 1, -1, 1])


def _between(corners: list[tf.Tensor], down: tf.Tensor, right: tf.Tensor) -> tf.Tensor:
    down, right = (channels.widen(weight, corners[0]) for weight in (down, right))
    top = corners[0] + right * (corners[1] - corners[0])
    bottom = corners[2] + right * (corners[3] - corners[2])
    return top + down * (bottom - top)


def _half_place(
    pixel: tf.Tensor, shift: tf.Tensor, side: Side, kind: tf.DType
) -> tuple[tf.Tensor, tf.Tensor]:
    """`_place` in half pixels. They are counted in `kind`, since float16 stops at 2048."""
    back = tf.minimum(tf.maximum(-shift, -pixel), tf.cast(side - 1, tf.float32) - pixel)
    whole = tf.floor(tf.stop_gradient(back))
    halves = 2 * (back - whole)
    second_half = tf.floor(tf.stop_gradient(halves))
    return 2 * tf.cast(whole + pixel, kind) + tf.cast(second_half + 1, kind), halves - second_half


def _place(pixel: tf.Tensor, shift: tf.Tensor, side: Side) -> tuple[tf.Tensor, tf.Tensor]:
    """Along one axis: the later of the two pixels around `pixel - shift`, and its weight."""
    # The weight comes from the shift, not from the position, so that it survives float16.
    back = -shift
    whole = tf.floor(tf.stop_gradient(back))
    return tf.minimum(tf.nn.relu(whole + (pixel + 1)), tf.cast(side, tf.float32)), back - whole
