import numpy as np
import pytest
import tensorflow as tf

from fdtn_tf.interpolators import SuperSloMo, load_interpolator
from fdtn_tf.interpolators.sepconv import separable_filter
from fdtn_tf.training.flow_targets import future_flows
from tests.helpers import pan, psnr, shifted, texture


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
def test_super_slomo_weighs_the_nearer_frame_more(time):
    black, white = tf.zeros((1, 16, 16, 1)), tf.ones((1, 16, 16, 1))
    frame = SuperSloMo((16, 16, 1)).interpolate(black, white, time)["frame"]
    np.testing.assert_allclose(frame, time, atol=1e-3)


@pytest.mark.parametrize("time", [0.25, 0.5, 0.75])
def test_super_slomo_puts_a_moving_texture_where_it_is_at_that_time(time):
    image, motion = texture(32, 32, 1), np.float32([4, -8])
    model = with_known_flows(forward=motion, backward=-motion)
    frame = model.interpolate(image[None], shifted(image, *motion)[None], time)["frame"]
    inside = np.s_[8:-8, 8:-8]
    np.testing.assert_allclose(frame[0][inside], shifted(image, *time * motion)[inside], atol=1e-4)


def test_super_slomo_combines_unequal_flows_by_its_papers_formula():
    forward, backward, t = np.float32([4, -8]), np.float32([-1, 2.5]), 0.3
    frames = tf.zeros((1, 32, 32, 1))
    flows = with_known_flows(forward, backward).interpolate(frames, frames, t)["flow"]
    to_before = -(1 - t) * t * forward + t**2 * backward
    to_after = (1 - t) ** 2 * forward - t * (1 - t) * backward
    # The paper samples at x + F, and `warp` at x - flow.
    np.testing.assert_allclose(flows[0, 5, 5], -np.r_[to_before, to_after], atol=1e-5)


def with_known_flows(forward, backward):
    """An untrained Super SloMo, whose first U-Net finds these two flows at every pixel."""
    model = SuperSloMo((32, 32, 1))
    # The U-Net gives half of each flow, and the backward one negated. Its offsets count a tenth.
    model.computation.offsets.bias.assign(10 * np.r_[forward, -backward] / 2)
    return model


def test_flow_targets_have_the_sign_and_axes_of_warp():
    flows = future_flows(tf.constant(np.float32([pan(3, velocity=(1, -2))]) / 255), 2)
    np.testing.assert_allclose(np.median(flows, axis=(0, 1, 2, 3)), (1, -2), atol=0.1)
