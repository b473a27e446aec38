"""The global FDTN. With its learned stages off it must be exact."""

import itertools

import numpy as np
import pytest
import tensorflow as tf

from fdtn_tf import FdtnError, catalog, layers
from fdtn_tf.models import DenseFDTN, storage
from fdtn_tf.training.fit import create_trainer
from tests.helpers import perturbed, shifted, texture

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


def test_the_published_model_is_made_of_the_five_public_layers(monkeypatch):
    model, called = DenseFDTN(IMAGE.shape), []
    for name in set(layers.__all__) - {"LocationConv2D"}:

        def recorded(self, *arguments, name=name):
            called.append(name)
            return self.call(*arguments)

        monkeypatch.setattr(getattr(layers, name), "__call__", recorded)
    model(clip([(0, 0), (1, 2)]))
    measure = ["FourierTransform", "FourierTransform", "PhaseDifference"]
    predict = ["PhaseAddition", "InverseFourierTransform"]  # First for the Transform Model to see.
    assert called == [*measure, *predict, "MirrorTransformations", *predict]


@pytest.mark.parametrize(
    "options", [{"transform_input": "change"}, {"velocity": True, "margin": 2}]
)
def test_the_rollout_is_what_single_steps_give(options):
    model = perturbed(DenseFDTN((24, 28, 3), **options), 0.1)
    frames = tf.constant(np.random.default_rng(0).random((2, 2, 24, 28, 3), np.float32))
    outputs, rows = model.rollout(frames, 3), model.roll(tf.unstack(frames, axis=1), 3)
    assert outputs.keys() == rows[0].keys()
    for name, values in outputs.items():
        np.testing.assert_allclose(values, np.stack([row[name] for row in rows], 1), atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"velocity": True}])
def test_the_measured_motion_is_in_shares_of_the_frame(options):
    model, frames = bare(**options), tf.constant(clip([(0, 0), (1.5, -4)]))
    motion = model.measured_motion(model.observe(model.start(frames[:, 0]), frames[:, 1]))
    np.testing.assert_allclose(motion, [[[[1.5 / 25, -4 / 27]]]], atol=1e-4)


def bouncing_squares():
    """All 400 clips of 5 frames in which a square bounces diagonally in 13×13 pixels, shuffled."""
    starts = list(itertools.product(range(10), range(10), (-1, 1), (-1, 1)))
    clips = np.zeros((len(starts), 5, 13, 13, 1), np.float32)
    for frames, (y, x, dy, dx) in zip(clips, starts, strict=True):
        for frame in frames:
            dy = dy if 0 <= y + dy <= 9 else -dy
            dx = dx if 0 <= x + dx <= 9 else -dx
            y, x = y + dy, x + dx
            frame[y : y + 4, x : x + 4] = 1
    return np.random.default_rng(0).permutation(clips)


@pytest.mark.parametrize(
    "options",
    [
        {"arch": "fdtn_conv"},
        {"arch": "fdtn_fc", "velocity": True, "transform_input": "profiles"},
        {"arch": "fdtn_fc", "velocity": True, "transform_input": "fronts"},
    ],
    ids=["as_published", "profiles", "fronts"],
)
def test_a_transform_model_learns_to_bounce(options):
    schedule = {"horizon": 1, "train_steps": 100, "learning_rate": 0.02}
    config = catalog.configure(height=13, width=13, refine_model=False, **schedule, **options)
    trainer = create_trainer(config)
    *batches, unseen = np.split(bouncing_squares(), 4)

    def error():
        return np.mean((trainer.network(unseen[:, :2], steps=3) - unseen[:, 2:]) ** 2)

    assert error() > 0.03
    train_step = tf.function(trainer.train_step, autograph=False)
    for step in range(config.training.train_steps):
        train_step(tf.constant(batches[step % 3][:, :3]))
    assert error() < 0.001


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
