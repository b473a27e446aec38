import numpy as np
import pytest
import tensorflow as tf

from fdtn_tf.interpolators import SuperSloMo, load_interpolator
from fdtn_tf.interpolators.sepconv import separable_filter
from fdtn_tf.training.flow_targets import future_flows
from tests.helpers import pan, psnr


def test_the_default_interpolator_follows_motion_at_an_odd_size():
    before, middle, after = np.float32(pan(3, 75, 101)[:, None]) / 255
    result = load_interpolator()(before, after).numpy()
    assert psnr(result, middle) > psnr((before + after) / 2, middle) + 3


def test_separable_kernels_pick_the_pixel_that_they_point_at():
    frames = np.random.default_rng(0).random((1, 6, 7, 2), np.float32)
    vertical, horizontal = (tf.one_hot(np.full((1, 6, 7), tap), 5) for tap in (3, 0))
    result = separable_filter(tf.constant(frames), vertical, horizontal)
    np.testing.assert_array_equal(result[:, :-1, 2:], frames[:, 1:, :-2])


@pytest.mark.parametrize("time", [0.25, 0.9])
def test_super_slomo_takes_any_time(time):
    black, white = tf.zeros((1, 16, 16, 1)), tf.ones((1, 16, 16, 1))
    frame = SuperSloMo((16, 16, 1)).interpolate(black, white, time)["frame"]
    np.testing.assert_allclose(frame, time, atol=1e-3)


def test_flow_targets_have_the_sign_and_axes_of_warp():
    flows = future_flows(tf.constant(np.float32([pan(3, velocity=(1, -2))]) / 255), 2)
    np.testing.assert_allclose(np.median(flows, axis=(0, 1, 2, 3)), (1, -2), atol=0.1)
