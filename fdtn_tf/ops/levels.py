"""Grey images and masks in TensorFlow: float32 `[B, H, W, 1]` that hold whole numbers."""

import tensorflow as tf

from fdtn_tf.drawing.canvas import WHITE, Size
from fdtn_tf.ops import images, kernels, translate
from fdtn_tf.ops.shapes import shape_of


class TensorLevels:
    """See `fdtn_tf.drawing.canvas.Levels`."""

    def of(self, frame: tf.Tensor) -> tf.Tensor:
        return self.scale(tf.nn.relu(images.grey(frame)), WHITE)

    def table(self, image: tf.Tensor) -> tf.Tensor:
        return image

    def blank(self, like: tf.Tensor) -> tf.Tensor:
        return tf.minimum(like, 0.0)  # A constant would be stored in the file at full size.

    def lower(self, a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
        return tf.minimum(a, b)

    def higher(self, a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
        return tf.maximum(a, b)

    def minus(self, a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
        return tf.nn.relu(a - b)

    def distance(self, a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
        return tf.abs(a - b)

    def scale(
        self, image: tf.Tensor, gain: tf.Tensor | float, offset: tf.Tensor | float = 0
    ) -> tf.Tensor:
        return tf.minimum(tf.floor(image * gain + (offset + 0.5)), WHITE)

    def exceeds(self, a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
        return self.above(a - b, 0)

    def above(self, image: tf.Tensor, level: float) -> tf.Tensor:
        return WHITE * kernels.current().is_positive(image - level)

    def equals(self, image: tf.Tensor, level: tf.Tensor | float) -> tf.Tensor:
        return WHITE - self.above(tf.abs(image - level), 0)

    def grow(self, image: tf.Tensor, radius: int) -> tf.Tensor:
        return kernels.current().grow(image, radius)

    def erode(self, image: tf.Tensor, radius: int) -> tf.Tensor:
        return WHITE - self.grow(WHITE - image, radius)

    def average(self, image: tf.Tensor, radius: int) -> tf.Tensor:
        return rounded(images.box(image, 2 * radius + 1))

    def resize(self, image: tf.Tensor, size: Size) -> tf.Tensor:
        return rounded(images.resize(image, size))

    def shift(self, image: tf.Tensor, by: tf.Tensor) -> tf.Tensor:
        return rounded(translate.linear(image, by))

    def slide(self, image: tf.Tensor, by: tf.Tensor) -> tf.Tensor:
        return translate.whole(image, by)

    def share(self, mask: tf.Tensor) -> tf.Tensor:
        return images.mean(mask / WHITE)

    def line_shares(self, mask: tf.Tensor, axis: int) -> tf.Tensor:
        return tf.reduce_mean(mask / WHITE, axis + 4, keepdims=True)

    def lines(self, rows: tf.Tensor, columns: tf.Tensor) -> tf.Tensor:
        size = shape_of(rows)[1], shape_of(columns)[2]
        return WHITE * tf.maximum(
            tf.tile(rows, [1, 1, size[1], 1]), tf.tile(columns, [1, size[0], 1, 1])
        )

    def brightest(self, image: tf.Tensor, count: int) -> tuple[tf.Tensor, tf.Tensor]:
        batch, height, width, _ = shape_of(image)
        length = tf.maximum(height * width // count, 1)
        pixels = tf.pad(tf.reshape(image, [batch, height * width]), [(0, 0), (0, count)])
        runs = tf.reshape(pixels[:, : count * length], [batch, count, length])
        places = tf.argmax(runs, 2, tf.int32) + length * tf.range(count)
        places = tf.reshape(places, [batch, 1, 1, count])
        return tf.cast(places // width, tf.float32), tf.cast(places % width, tf.float32)


def rounded(values: tf.Tensor) -> tf.Tensor:
    """The nearest whole numbers. Halves go up, even if they came out a little too low."""
    return tf.floor(values + 0.501)
