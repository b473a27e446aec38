import cv2
import numpy as np
import pytest
import tensorflow as tf
from scipy import ndimage

from fdtn_tf.ops import images, kernels
from fdtn_tf.ops.warp import warp


@pytest.fixture(params=kernels.BACKENDS)
def backend(request):
    with kernels.use(request.param):
        yield


def test_warp_matches_tensorflow_addons(data, backend):
    reference = np.load(data / "reference/addons_dense_image_warp.npz")
    result = warp(tf.constant(reference["image"]), tf.constant(reference["flow"]))
    np.testing.assert_allclose(result, reference["warped"], atol=1e-5)


@pytest.mark.parametrize("channels", [1, 3])
def test_warp_matches_scipy_inside_and_beyond_the_edges(backend, channels):
    rng = np.random.default_rng(0)
    frames = rng.random((2, 9, 14, channels), np.float32)
    flow = np.float32(rng.normal(0, 4, (2, 9, 14, 2)))
    result = warp(tf.constant(frames), tf.constant(flow)).numpy()
    for clip, channel in np.ndindex(2, channels):
        where = np.indices((9, 14)) - flow[clip].transpose(2, 0, 1)
        expected = ndimage.map_coordinates(
            frames[clip, ..., channel], where, order=1, mode="nearest"
        )
        np.testing.assert_allclose(result[clip, ..., channel], expected, atol=1e-5)


@pytest.mark.parametrize("channels", [1, 2])
def test_filters_match_opencv(backend, channels):
    image = np.random.default_rng(0).random((16, 24, channels), np.float32)
    edge, batch = {"borderType": cv2.BORDER_REPLICATE}, tf.constant(image[None])
    pairs = [
        (images.resize(batch, (23, 11)), cv2.resize(image, (11, 23))),
        (images.enlarge(batch, 4), cv2.resize(image, (96, 64))),
        (images.blur(batch, 5), cv2.GaussianBlur(image, (5, 5), 0, **edge)),
        (images.box(batch, 4, 2), cv2.blur(image, (4, 4), anchor=(1, 1), **edge)[::2, ::2]),
    ]
    for ours, expected in pairs:
        np.testing.assert_allclose(ours[0], np.atleast_3d(expected), atol=1e-5)
