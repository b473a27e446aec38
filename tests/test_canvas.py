"""OpenCV and TensorFlow draw the same images."""

import numpy as np
import pytest
import tensorflow as tf

from fdtn_tf.drawing import sharp
from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.drawing.opencv import ArrayCanvas
from fdtn_tf.ops import kernels
from fdtn_tf.ops.canvas import TensorCanvas
from tests.helpers import psnr, shifted

ARRAYS, TENSORS = ArrayCanvas(), TensorCanvas()


def draw(canvas, image, flow):
    return canvas.warp_with_luma(image, sharp.fine_luma(canvas, image), flow)


def with_alpha(image):
    return np.dstack([image, image[..., :1]])


@pytest.mark.parametrize("backend", kernels.BACKENDS)
@pytest.mark.parametrize("channels", [1, 3])
def test_sharp_frames_agree(backend, channels):
    rng = np.random.default_rng(0)
    images = rng.random((2, 21, 34, channels), np.float32)
    flows = rng.normal(0, 4, (2, 4, 6, 2)).astype(np.float32)
    with kernels.use(backend):
        drawn = draw(TENSORS, tf.constant(images), tf.constant(flows))
    for image, flow, ours in zip(images, flows, drawn, strict=True):
        expected = draw(ARRAYS, with_alpha(image) if channels == 3 else image[..., 0], flow)
        # OpenCV 4 rounds positions to 1/32 of a pixel.
        np.testing.assert_allclose(ours, np.atleast_3d(expected)[..., :3], atol=0.04)


def test_bytes_move_by_whole_pixels_exactly():
    image = np.random.default_rng(0).integers(0, 256, (4 * CELL, 6 * CELL, 4), np.uint8)
    moved = draw(ARRAYS, image, np.tile(np.float32([2, -3]), (4, 6, 1)))
    assert moved.dtype == np.uint8
    expected = np.pad(image, [(2, 0), (0, 3), (0, 0)], "edge")[:-2, 3:]
    np.testing.assert_array_equal(moved[..., :3], expected[..., :3])


@pytest.mark.parametrize("shift", [(0.5, 0.5), (0.25, -1.3)])
def test_fine_detail_survives_a_fraction_of_a_pixel(shift):
    y, x = np.indices((48, 48))
    image = np.float32(0.5 + 0.2 * np.sin(np.pi * y / 2) + 0.2 * np.sin(np.pi * x / 2))
    flow, inner = np.tile(np.float32(shift), (12, 12, 1)), np.s_[8:-8, 8:-8]
    truth = shifted(image[..., None], *shift)[..., 0][inner]
    bilinear = psnr(ARRAYS.warp(image, flow)[inner], truth)
    assert psnr(draw(ARRAYS, image, flow)[inner], truth) > bilinear + 10


def test_time_runs_true_for_four_frames_and_then_comes_to_rest():
    times = sharp.coming_to_rest(ARRAYS, np.float32([0.25, 4, 5, 20, 1000]))
    np.testing.assert_allclose(times, [0.25, 4, 4.5, 4.94, 5], atol=0.01)


def test_frames_meet_half_way_along_each_flow():
    before, after = np.random.default_rng(0).random((2, 24, 40), np.float32)
    # A cell has 2 pixels, so a pixel is 2 units of flow: these are (2, -4) and (0, 6) pixels.
    flows = np.tile(np.float32([4, -8, 0, 12]), (12, 20, 1))
    batch = before[None, ..., None], after[None, ..., None], flows[None]
    on_tensors = [each[0].numpy() for each in TENSORS.meet(*map(tf.constant, batch))]
    for early, late in ARRAYS.meet(before, after, flows), on_tensors:
        for number, half in enumerate([np.array([1, -2]), np.array([0, 3])]):
            for moved, image, shift in (early, before, half), (late, after, -half):
                expected = np.roll(image, shift, (0, 1))[3:-3, 3:-3]
                np.testing.assert_allclose(moved[3:-3, 3:-3, number], expected, atol=1e-5)


def test_inside_fades_where_a_warp_reads_beyond_the_edge():
    flow = np.tile(CELL * np.float32([1.5, -0.25]), (4, 3, 1))
    expected = np.minimum.outer([0, 0.5, 1, 1], [1, 1, 0.75])[..., None]
    np.testing.assert_allclose(ARRAYS.inside(flow), expected)
    np.testing.assert_allclose(TENSORS.inside(tf.constant(flow[None]))[0], expected)
