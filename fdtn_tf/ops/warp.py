"""Differentiable bilinear warping."""

import numpy as np
import tensorflow as tf

from fdtn_tf.ops.images import pad_edges, shape_of, split
from fdtn_tf.ops.portable import is_for_xnnpack, is_portable


def warp(images: tf.Tensor, flow: tf.Tensor) -> tf.Tensor:
    """Moves `images` `[B, H, W, C]` by `flow` `[B, H, W, 2]`, as `(dy, dx)` in pixels.

    The result at `(y, x)` is the image at `(y - dy, x - dx)`, and beyond an edge the nearest
    pixel. This is the convention of TensorFlow Addons' `dense_image_warp`.
    """
    batch, height, width, channels = shape_of(images)
    dy, dx = split(flow)
    # The fraction comes from the flow, not from the position, so that it survives float16.
    whole_y, whole_x = tf.stop_gradient(tf.floor(-dy)), tf.stop_gradient(tf.floor(-dx))
    down, right = -dy - whole_y, -dx - whole_x
    y, x = grid(height, width)
    row = tf.minimum(tf.nn.relu(whole_y + (y + 1)), tf.cast(height, tf.float32))
    column = tf.minimum(tf.nn.relu(whole_x + (x + 1)), tf.cast(width, tf.float32))

    source, spare = pad_edges(images, 1), 2
    if packed := is_portable() and images.shape[3] == 1:
        # TFLite gathers row by row, so one gather of 2×2 blocks beats four of single pixels.
        blocks = np.eye(4, dtype=np.float32).reshape(2, 2, 1, 4)
        source, spare = tf.nn.conv2d(source, blocks, 1, "VALID"), 1
    depth, stride = 4 if packed else channels, width + spare
    source = tf.reshape(source, [-1, depth])
    # Floats are several times faster, and exact up to 2**24: more than any working size has.
    small = tf.is_tensor(stride) or (height + spare) * stride < 2**24
    kind = tf.float32 if is_for_xnnpack() and small else tf.int32
    index = tf.cast(row, kind) * tf.cast(stride, kind) + tf.cast(column, kind)
    if images.shape[0] != 1:
        index += tf.cast(
            tf.reshape(tf.range(batch), [-1, 1, 1, 1]) * (height + spare) * stride, kind
        )

    def gather(step: tf.Tensor | int) -> tf.Tensor:
        where = tf.cast(index + tf.cast(step, kind), tf.int32)
        if not is_portable():  # A NaN flow then gives a NaN image, not a bad index.
            where = tf.maximum(where, 0)
        if is_for_xnnpack():
            return tf.gather(source, tf.squeeze(where, 3))
        return tf.reshape(tf.gather(source, tf.reshape(where, [-1])), [batch, height, width, depth])

    corners = split(gather(0)) if packed else [gather(s) for s in (0, 1, stride, stride + 1)]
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


def grid(height: tf.Tensor | int, width: tf.Tensor | int) -> tuple[tf.Tensor, tf.Tensor]:
    """Row and column numbers, shaped to broadcast against images."""
    y, x = (tf.cast(tf.range(side), tf.float32) for side in (height, width))
    return tf.reshape(y, [1, -1, 1, 1]), tf.reshape(x, [1, 1, -1, 1])
