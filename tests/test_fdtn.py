"""The global FDTN. With its learned stages off it must be exact."""

import numpy as np
import pytest
import tensorflow as tf

from fdtn_tf import FdtnError, catalog
from fdtn_tf.models import DenseFDTN, storage
from tests.helpers import shifted, texture

IMAGE = texture(25, 27, 1)


def bare(context=2, **options):
    return DenseFDTN(IMAGE.shape, context, transform_model=False, refine_model=False, **options)


def clip(positions):
    return np.stack([shifted(IMAGE, *position) for position in positions])[None]


@pytest.mark.parametrize("velocity", [False, True])
def test_a_steady_motion_goes_on_for_any_horizon(velocity):
    frames = clip([(0.7 * time, -1.3 * time) for time in range(32)])
    np.testing.assert_allclose(
        bare(velocity=velocity)(frames[:, :2], steps=30), frames[:, 2:], atol=2e-3
    )


@pytest.mark.parametrize("velocity", [False, True])
def test_acceleration_continues_a_parabola(velocity):
    frames = clip([(0.2 * time**2, time - 0.1 * time**2) for time in range(8)])
    model = bare(3, velocity=velocity, acceleration=True)
    np.testing.assert_allclose(model(frames[:, :3], steps=5), frames[:, 3:], atol=5e-3)


def test_more_seeds_filter_the_noise_in_r():
    frames = clip([(time, 0.5 * time) for time in range(14)])
    noise = np.random.default_rng(0).normal(0, 0.05, (32, 6, *IMAGE.shape))
    seeds = np.float32(frames[:, :6] + noise)
    two, six = (np.mean((bare(n)(seeds, steps=8) - frames[:, 6:]) ** 2) for n in (2, 6))
    assert six < 0.7 * two


@pytest.mark.parametrize(
    ("arch", "least", "most"),
    [
        ("fdtn_conv", 15e3, 22e3),
        ("fdtn_fc", 150e3, 160e3),
        ("conv_pgp", 31e3, 33e3),
        ("vln", 1.25e6, 1.35e6),
    ],
)
def test_sizes_are_those_of_table_1(arch, least, most):
    assert least <= storage.create(catalog.configure(arch=arch)).count_params() <= most


def test_impossible_options_and_shapes_are_named():
    with pytest.raises(FdtnError, match="at least 3 frames, received 2"):
        bare(acceleration=True)
    with pytest.raises(FdtnError, match=r"25, 27, 1.*received \(1, 2, 8, 8, 1\)"):
        bare().rollout(tf.zeros((1, 2, 8, 8, 1)), 1)
