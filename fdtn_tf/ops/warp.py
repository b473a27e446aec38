"""Differentiable bilinear warping."""

import numpy as np
import tensorflow as tf

from fdtn_tf.ops.images import pad_edges, shape_of
from fdtn_tf.ops.portable import is_portable


def warp(images: tf.Tensor, flow: tf.Tensor) -> tf.Tensor:
    """Moves `images` `[B, H, W, C]` by `flow` `[B, H, W, 2]`, as `(dy, dx)` in pixels.

    The result at `(y, x)` is the image at `(y - dy, x - dx)`, and beyond an edge the nearest
    pixel. This is the convention of TensorFlow Addons' `dense_image_warp`.
    """
    batch, height, width, _ = shape_of(images)
    dy, dx = tf.split(-flow, 2, axis=3)
    # The fraction comes from the flow and the index is an integer: both survive float16.
    whole_y, whole_x = tf.stop_gradient(tf.floor(dy)), tf.stop_gradient(tf.floor(dx))
    down, right = dy - whole_y, dx - whole_x
    y, x = grid(height, width)
    row = tf.cast(tf.clip_by_value(whole_y + (y + 1), 0, tf.cast(height, tf.float32)), tf.int32)
    column = tf.cast(tf.clip_by_value(whole_x + (x + 1), 0, tf.cast(width, tf.float32)), tf.int32)
    padded = pad_edges(images, 1)
    spare = 1 if is_portable() else 2
    first_row = tf.reshape(tf.range(batch) * (height + spare), [-1, 1, 1, 1])
    index = tf.reshape((first_row + row) * (width + spare) + column, [-1])

    def gather(source: tf.Tensor, where: tf.Tensor) -> tf.Tensor:
        depth = shape_of(source)[3]
        values = tf.gather(tf.reshape(source, [-1, depth]), where)
        return tf.reshape(values, [batch, height, width, depth])

    if is_portable():
        corners = tf.split(gather(_neighbourhoods(padded), index), 4, axis=3)
    else:
        corners = [gather(padded, index + step) for step in (0, 1, width + 2, width + 3)]
    top = corners[0] + right * (corners[1] - corners[0])
    bottom = corners[2] + right * (corners[3] - corners[2])
    return top + down * (bottom - top)


def inside(flow: tf.Tensor) -> tf.Tensor:
    """`[B, H, W, 1]`: 1 where `warp` reads inside the image, fading to 0 a pixel beyond it."""
    _, height, width, _ = shape_of(flow)
    margins = []
    for place, shift, side in zip(
        grid(height, width), tf.split(flow, 2, axis=3), (height, width), strict=True
    ):
        half = (tf.cast(side, tf.float32) - 1) / 2
        margins.append(half + 1 - tf.abs(shift - (place - half)))
    return tf.clip_by_value(tf.minimum(*margins), 0.0, 1.0)


def grid(height: tf.Tensor | int, width: tf.Tensor | int) -> tuple[tf.Tensor, tf.Tensor]:
    """Row and column numbers, shaped to broadcast against images."""
    y, x = (tf.cast(tf.range(side), tf.float32) for side in (height, width))
    return tf.reshape(y, [1, -1, 1, 1]), tf.reshape(x, [1, 1, -1, 1])


def _neighbourhoods(images: tf.Tensor) -> tf.Tensor:
    """Each 2×2 block as channels. TFLite gathers row by row, so one wide gather is faster."""
    if images.shape[3] == 1:
        return tf.nn.conv2d(images, np.eye(4, dtype=np.float32).reshape(2, 2, 1, 4), 1, "VALID")
    pairs = tf.concat([images[:, :, :-1], images[:, :, 1:]], axis=3)
    return tf.concat([pairs[:, :-1], pairs[:, 1:]], axis=3)
