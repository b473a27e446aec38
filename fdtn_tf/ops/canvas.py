"""The renderer's image operations in TensorFlow, on batches `[B, H, W, C]`."""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

from fdtn_tf.drawing.canvas import CELL, Result, Size
from fdtn_tf.ops import images
from fdtn_tf.ops.cubic import cubic_warp
from fdtn_tf.ops.shapes import shape_of
from fdtn_tf.ops.warp import Flow


class TensorCanvas:
    """See `fdtn_tf.drawing.canvas.Canvas`."""

    blur = staticmethod(images.blur)
    grey = staticmethod(images.grey)
    resize = staticmethod(images.resize)

    def size(self, image: tf.Tensor) -> Size:
        _, height, width, _ = shape_of(image)
        return height, width

    def smaller(self, a: int, b: int) -> int:
        return tf.minimum(a, b) if tf.is_tensor(a) or tf.is_tensor(b) else min(a, b)

    def choose(
        self, condition: bool, yes: Callable[[], Result], no: Callable[[], Result]
    ) -> Result:
        if tf.is_tensor(condition):
            return tf.cond(condition, yes, no)
        return yes() if condition else no()

    def floats(self, image: tf.Tensor) -> tf.Tensor:
        return image

    def warp(self, image: tf.Tensor, flow: tf.Tensor) -> tf.Tensor:
        return self._in_pixels(flow, self.size(image)).move(image)

    def warp_sharp(self, image: tf.Tensor, flow: tf.Tensor) -> tf.Tensor:
        return cubic_warp(image, self._in_pixels(flow, self.size(image)))

    def double(self, grey: tf.Tensor, taps: np.ndarray) -> tf.Tensor:
        return images.double(grey, taps)

    def warp_with_luma(self, image: tf.Tensor, luma: tf.Tensor, flow: tf.Tensor) -> tf.Tensor:
        planes = self._in_pixels(flow, self.size(image))
        if image.shape[3] == 1:
            return planes.move_doubled(luma)
        colour = planes.move(image)
        return colour + (planes.move_doubled(luma) - images.grey(colour))

    def positive_part(self, values: tf.Tensor) -> tf.Tensor:
        return tf.nn.relu(values)

    def _in_pixels(self, flow: tf.Tensor, size: Size) -> Flow:
        scale = tf.cast(size, tf.float32) / (CELL * tf.cast(self.size(flow), tf.float32))
        return Flow(*(images.resize(plane, size) for plane in Flow.of(flow * scale)))

    def blend(self, a: tf.Tensor, b: tf.Tensor, weight: tf.Tensor) -> tf.Tensor:
        return self.add_product(a, b - a, weight)

    def add_product(self, a: tf.Tensor, b: tf.Tensor, weight: tf.Tensor) -> tf.Tensor:
        return a + images.resize(weight, self.size(a)) * b
