"""The renderer's image operations in TensorFlow, on batches `[B, H, W, C]`."""

import functools
from collections.abc import Callable

import numpy as np
import tensorflow as tf

from fdtn_tf.drawing.canvas import CELL, Result, Size
from fdtn_tf.ops import channels, images, kernels, translate, vectors
from fdtn_tf.ops.levels import TensorLevels
from fdtn_tf.ops.shapes import shape_of, shaped_like
from fdtn_tf.ops.tables import TensorTables
from fdtn_tf.ops.warp import Flow

_shared = functools.cache(kernels.traced_once)


class TensorCanvas:
    """See `fdtn_tf.drawing.canvas.Canvas`."""

    blur = staticmethod(images.blur)
    grey = staticmethod(images.grey)
    resize = staticmethod(images.resize)

    levels = TensorLevels()
    tables = TensorTables()

    @property
    def can_branch(self) -> bool:
        return kernels.current().has_control_flow

    def when(self, flag: tf.Tensor, yes: Callable[[], Result], otherwise: Result) -> Result:
        def pick(new: tf.Tensor, old: tf.Tensor) -> tf.Tensor:
            return old if new is old else flag * new + (1 - flag) * old

        def per_clip() -> Result:
            return tf.nest.map_structure(pick, yes(), otherwise)

        if not self.can_branch:
            return per_clip()
        chosen = tf.cond(_any(flag), yes if flag.shape[0] == 1 else per_clip, lambda: otherwise)
        return shaped_like(chosen, otherwise)

    def repeat(
        self, step: Callable[[tf.Tensor, Result], tuple[Result, tf.Tensor]], state: Result
    ) -> Result:
        def body(
            number: tf.Tensor, _: tf.Tensor, old: Result
        ) -> tuple[tf.Tensor, tf.Tensor, Result]:
            new, again = step(number, old)
            return number + 1, _any(again), shaped_like(new, state)

        first = self.tables.constant(1, tf.nest.flatten(state)[0])
        return tf.while_loop(lambda _, again, __: again, body, (first, True, state))[2]

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        # For a GPU it stays in line, so that `step` can see which old frames it need not keep.
        shares = tf.inside_function() and self.can_branch
        return (_shared(function) if shares else function)(self, *arguments)

    def size(self, image: tf.Tensor) -> Size:
        _, height, width, _ = shape_of(image)
        return height, width

    def smaller(self, a: int, b: int) -> int:
        return tf.minimum(a, b) if tf.is_tensor(a) or tf.is_tensor(b) else min(a, b)

    def larger(self, a: int, b: int) -> int:
        return tf.maximum(a, b) if tf.is_tensor(a) or tf.is_tensor(b) else max(a, b)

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

    def meet(
        self, before: tf.Tensor, after: tf.Tensor, flows: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Only the first of the flows gets gradients."""

        def both_ways(parts: list[tf.Tensor]) -> list[tf.Tensor]:
            """All `parts` are done as one batch, which is quicker to trace."""
            dy, dx = self._in_pixels(tf.concat(parts, axis=0) / 2, self.size(before))
            moved = (
                flow.move(tf.tile(image, [len(parts), 1, 1, 1]))
                for flow, image in ((Flow(dy, dx), before), (Flow(-dy, -dx), after))
            )
            return [tf.concat(tf.split(each, len(parts)), axis=3) for each in moved]

        first, *others = channels.split(flows, [2] * vectors.count(flows))
        early, late = (
            tf.concat([own, tf.stop_gradient(rest)], axis=3)
            for own, rest in zip(both_ways([first]), both_ways(others), strict=True)
        )
        return early, late

    def inside(self, flow: tf.Tensor) -> tf.Tensor:
        return Flow.of(flow / CELL).inside()

    def double(self, grey: tf.Tensor, taps: np.ndarray) -> tf.Tensor:
        return images.double(grey, taps)

    def warp_with_luma(self, image: tf.Tensor, luma: tf.Tensor, flow: tf.Tensor) -> tf.Tensor:
        planes = self._in_pixels(flow, self.size(image))
        if image.shape[3] == 1:
            return planes.move_doubled(luma)
        colour = planes.move(image)
        return colour + channels.widen(planes.move_doubled(luma) - images.grey(colour), colour)

    def positive_part(self, values: tf.Tensor) -> tf.Tensor:
        return tf.nn.relu(values)

    def _in_pixels(self, flow: tf.Tensor, size: Size) -> Flow:
        scale = tf.cast(size, tf.float32) / (CELL * tf.cast(self.size(flow), tf.float32))
        return Flow(*(images.resize(plane, size) for plane in Flow.of(flow * scale)))

    def paste(self, image: tf.Tensor, source: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        inside = channels.widen(tf.minimum(mask, 1.0), image)
        return inside * source + (1 - inside) * image

    def paste_shifted(
        self, image: tf.Tensor, source: tf.Tensor, by: tf.Tensor, mask: tf.Tensor
    ) -> tf.Tensor:
        return self.paste(image, translate.lanczos(source, by), mask)

    def paste_warped(
        self, image: tf.Tensor, source: tf.Tensor, flow: tf.Tensor, mask: tf.Tensor
    ) -> tf.Tensor:
        return self.paste(image, self.warp(source, flow), mask)

    def blend(self, a: tf.Tensor, b: tf.Tensor, weight: tf.Tensor) -> tf.Tensor:
        return self.add_product(a, b - a, weight)

    def add_product(self, a: tf.Tensor, b: tf.Tensor, weight: tf.Tensor) -> tf.Tensor:
        return a + channels.widen(images.resize(weight, self.size(a)), b) * b


def _any(flags: tf.Tensor) -> tf.Tensor:
    return tf.reduce_max(flags) > 0
