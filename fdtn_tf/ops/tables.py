"""Numbers and small arrays in TensorFlow: float32 `[B, rows, columns, channels]`."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf
from numpy.typing import ArrayLike

from fdtn_tf.drawing.canvas import WHITE
from fdtn_tf.ops import fourier, images, kernels
from fdtn_tf.ops.levels import rounded
from fdtn_tf.ops.shapes import shape_of


class TensorTables:
    """See `fdtn_tf.drawing.canvas.Tables`."""

    def constant(self, values: ArrayLike, like: tf.Tensor) -> tf.Tensor:
        table = np.array(values, np.float32, ndmin=4)
        return tf.tile(table, [shape_of(like)[0], 1, 1, 1])

    def size(self, image: tf.Tensor) -> tf.Tensor:
        batch, *size, _ = shape_of(image)
        return tf.tile(tf.reshape(tf.cast(size, tf.float32), [1, 1, 1, 2]), [batch, 1, 1, 1])

    def join(self, parts: Sequence[tf.Tensor], axis: int) -> tf.Tensor:
        return tf.concat(parts, axis)

    def total(self, table: tf.Tensor, *axes: int) -> tf.Tensor:
        return tf.reduce_sum(table, [axis + 4 for axis in axes], keepdims=True)

    def running_total(self, table: tf.Tensor, axis: int) -> tf.Tensor:
        return tf.cumsum(table, axis + 4)

    def greater(self, a: tf.Tensor, b: tf.Tensor | float) -> tf.Tensor:
        return tf.cast(a > b, tf.float32)

    def lower(self, a: tf.Tensor, b: tf.Tensor | float) -> tf.Tensor:
        return tf.minimum(a, b)

    def higher(self, a: tf.Tensor, b: tf.Tensor | float) -> tf.Tensor:
        return tf.maximum(a, b)

    def absolute(self, table: tf.Tensor) -> tf.Tensor:
        return tf.abs(table)

    def round(self, table: tf.Tensor) -> tf.Tensor:
        return tf.round(table)

    def best_row(self, scores: tf.Tensor) -> tf.Tensor:
        return tf.cast(tf.argmax(scores, 1, tf.int32)[:, None], tf.float32)

    def look_up(self, table: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
        rows = tf.cast(tf.squeeze(rows, 3), tf.int32)
        return tf.gather(tf.squeeze(table, 2), rows, axis=1, batch_dims=1)

    def sample(self, image: tf.Tensor, y: tf.Tensor, x: tf.Tensor) -> tf.Tensor:
        batch, rows, columns, depth = shape_of(y)
        places, fractions = [], []
        for place, side in zip((y, x), shape_of(image)[1:3], strict=True):
            last = tf.cast(side - 1, tf.float32)
            place = tf.reshape(place, [batch, rows, columns * depth, 1])
            place = tf.minimum(tf.nn.relu(place), last)
            whole = tf.floor(place)
            places.append([whole, tf.minimum(whole + 1, last)])
            fractions.append(place - whole)
        down, right = fractions
        top, bottom = (a + right * (b - a) for a, b in kernels.current().lattice(image, *places))
        return tf.reshape(top + down * (bottom - top), [batch, rows, columns, depth])

    def folded_detail(self, grey: tf.Tensor, mask: tf.Tensor, side: int) -> tf.Tensor:
        batch, height, width, _ = shape_of(grey)
        detail = tf.clip_by_value(grey - rounded(images.box(grey, 3)), -128, 127) * (mask / WHITE)
        # Without the axis of channels, LiteRT pads whole rows at once.
        detail = tf.pad(tf.squeeze(detail, 3), [(0, 0), (0, -height % side), (0, -width % side)])
        across = (width + side - 1) // side
        band = tf.reduce_sum(
            tf.reshape(detail, [batch, (height + side - 1) // side, side, across * side]), 1
        )
        square = tf.reduce_sum(tf.reshape(band, [batch, side, across, side]), 2)
        return tf.reshape(square, [batch, side, side, 1])

    def phase_correlation(self, before: tf.Tensor, after: tf.Tensor) -> tf.Tensor:
        real, imag = cross = fourier.cross_power(fourier.forward(before), fourier.forward(after))
        # Alternating signs move the shift (0, 0) to the middle.
        signs = (-1.0) ** np.indices(real.shape[2:]).sum(axis=0)
        weights = signs.astype(np.float32) / (fourier.magnitude(cross) + 1)
        return fourier.inverse((real * weights, imag * weights), tuple(before.shape[1:3]))

    def peaks(self, square: tf.Tensor, count: int) -> tf.Tensor:
        side = square.shape[1]
        is_peak = tf.cast(square >= kernels.current().grow(square, 1), tf.float32)
        heights, places = tf.math.top_k(tf.reshape(square * is_peak, [-1, side * side]), count)
        rows, columns = tf.cast(places // side, tf.float32), tf.cast(places % side, tf.float32)
        return tf.reshape(tf.stack([rows, columns, heights], axis=2), [-1, count, 1, 3])
