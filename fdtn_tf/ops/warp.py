"""Differentiable bilinear warping."""

import tensorflow as tf

from fdtn_tf.ops import kernels
from fdtn_tf.ops.channels import split
from fdtn_tf.ops.shapes import Side, shape_of


def warp(images: tf.Tensor, flow: tf.Tensor) -> tf.Tensor:
    """Moves `images` `[B, H, W, C]` by `flow` `[B, H, W, 2]`, as `(dy, dx)` in pixels.

    The result at `(y, x)` is the image at `(y - dy, x - dx)`, and beyond an edge the nearest
    pixel. This is the convention of TensorFlow Addons' `dense_image_warp`.
    """
    _, height, width, _ = shape_of(images)
    dy, dx = split(flow)
    # The fraction comes from the flow, not from the position, so that it survives float16.
    whole_y, whole_x = tf.stop_gradient(tf.floor(-dy)), tf.stop_gradient(tf.floor(-dx))
    down, right = -dy - whole_y, -dx - whole_x
    y, x = grid(height, width)
    row = tf.minimum(tf.nn.relu(whole_y + (y + 1)), tf.cast(height, tf.float32))
    column = tf.minimum(tf.nn.relu(whole_x + (x + 1)), tf.cast(width, tf.float32))
    corners = kernels.current().corners(images, row, column)
    top = corners[0] + right * (corners[1] - corners[0])
    bottom = corners[2] + right * (corners[3] - corners[2])
    return top + down * (bottom - top)


def inside(flow: tf.Tensor) -> tf.Tensor:
    """`[B, H, W, 1]`: 1 where `warp` reads inside the image, fading to 0 a pixel beyond it."""
    _, height, width, _ = shape_of(flow)
    margins = []
    for place, shift, side in zip(grid(height, width), split(flow), (height, width), strict=True):
        half = (tf.cast(side, tf.float32) - 1) / 2
        margins.append(half + 1 - tf.abs(shift - (place - half)))
    return tf.clip_by_value(tf.minimum(*margins), 0.0, 1.0)


def grid(height: Side, width: Side) -> tuple[tf.Tensor, tf.Tensor]:
    """Row and column numbers, shaped to broadcast against images."""
    y, x = (tf.cast(tf.range(side), tf.float32) for side in (height, width))
    return tf.reshape(y, [1, -1, 1, 1]), tf.reshape(x, [1, 1, -1, 1])
