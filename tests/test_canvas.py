"""OpenCV and TensorFlow draw the same images."""

import numpy as np
import pytest
import tensorflow as tf

from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.drawing.opencv import ArrayCanvas
from fdtn_tf.ops.canvas import TensorCanvas
from fdtn_tf.ops.cubic import cubic_warp
from fdtn_tf.ops.warp import Flow

ARRAYS, TENSORS = ArrayCanvas(), TensorCanvas()


@pytest.mark.parametrize("known_shape", [True, False])
def test_sharp_warps_agree(known_shape):
    rng = np.random.default_rng(0)
    images = rng.random((2, 21, 34, 4), np.float32)
    flows = rng.normal(0, 4, (2, 4, 6, 2)).astype(np.float32)
    specs = [tf.TensorSpec([None] * 4), tf.TensorSpec([None, None, None, 2])]
    warp = TENSORS.warp_sharp if known_shape else tf.function(TENSORS.warp_sharp, specs)
    expected = [ARRAYS.warp_sharp(*pair) for pair in zip(images, flows, strict=True)]
    # OpenCV 4 rounds positions to 1/32 of a pixel.
    np.testing.assert_allclose(warp(tf.constant(images), tf.constant(flows)), expected, atol=0.04)


def test_sharp_warp_moves_bytes_by_whole_pixels_exactly():
    image = np.random.default_rng(0).integers(0, 256, (4 * CELL, 6 * CELL, 4), np.uint8)
    moved = ARRAYS.warp_sharp(image, np.tile(np.float32([2, -3]), (4, 6, 1)))
    assert moved.dtype == np.uint8
    np.testing.assert_array_equal(moved, np.pad(image, [(2, 0), (0, 3), (0, 0)], "edge")[:-2, 3:])


def test_cubic_warp_has_the_gradients_of_its_values():
    rng = np.random.default_rng(0)
    image = tf.constant(rng.random((1, 4, 5, 1), np.float32))
    flow = tf.constant(rng.uniform(0.1, 0.9, (1, 4, 5, 2)).astype(np.float32))
    with tf.GradientTape() as tape:
        tape.watch(flow)
        moved = cubic_warp(image, Flow.of(flow))
    step = np.float32([0.01, 0])
    slope = (
        cubic_warp(image, Flow.of(flow + step)) - cubic_warp(image, Flow.of(flow - step))
    ) / 0.02
    np.testing.assert_allclose(tape.gradient(moved, flow)[..., :1], slope, atol=2e-3)
