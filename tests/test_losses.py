"""The values of the loss terms, and the weights that each of them trains."""

import numpy as np
import pytest
import tensorflow as tf
from skimage.metrics import structural_similarity

from fdtn_tf import catalog
from fdtn_tf.runs import find_run
from fdtn_tf.training import losses
from fdtn_tf.training.fit import create_trainer
from tests.helpers import pan, perturbed, texture

FRAME = tf.reshape([0.0, 1.0, 0.5, 0.5], [1, 1, 2, 2, 1])  # Against black, its MSE is 0.375.
BLINKING = tf.concat([0 * FRAME, FRAME, 0 * FRAME], axis=1)  # It changes by the same 0.375.


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("l1", 0.5),
        ("l2", 0.375),
        ("log_l2", 0.01 * np.log(1 + 0.375 / 1e-4)),
        ("clip_l2", 0.02 * np.log(1 + 0.375 / (2e-4 + 0.4 * 0.375))),
    ],
)
def test_each_error_follows_its_formula(kind, expected):
    assert float(losses.error(kind, FRAME, 0 * FRAME, BLINKING)[0, 0]) == pytest.approx(expected)
    assert float(losses.error(kind, FRAME, FRAME, BLINKING)[0, 0]) == 0


def test_log_l2_pays_alike_for_halving_a_large_and_a_small_error():
    black = tf.zeros((2, 1, 2, 2, 1))
    wrong = black + tf.reshape([0.8, 0.2], [2, 1, 1, 1, 1])
    before, after = (losses.error("log_l2", frames, black, black) for frames in (wrong, wrong / 2))
    np.testing.assert_allclose(before - after, np.full((2, 1), 0.01 * np.log(4)), rtol=0.01)


def test_total_variation_sums_both_axes():
    assert float(losses.total_variation(FRAME)) == pytest.approx((0.5 + 0.5 + 1 + 0) / 4)


def test_later_steps_weigh_less():
    mean = losses.over_steps(tf.constant([[7.0, 14.0, 28.0]]), decay=0.5)
    assert float(mean) == pytest.approx((7 + 14 / 2 + 28 / 4) / (1 + 1 / 2 + 1 / 4))


def test_the_ssim_term_is_scikit_images_on_each_tile(monkeypatch):
    monkeypatch.setattr(losses, "_SSIM_TILE", 7)  # Its windows have an odd size.
    truth = texture(14, 21)
    prediction = 0.5 * truth + 0.1 * texture(14, 21, seed=1)
    _, windows = structural_similarity(
        prediction, truth, data_range=1, channel_axis=2, use_sample_covariance=False, full=True
    )
    term = losses.dissimilarity(prediction[None, None], truth[None, None])
    assert float(term[0, 0]) == pytest.approx(1 - windows[3::7, 3::7].mean(), abs=1e-4)


def test_the_ssim_term_sees_a_brightness_error_also_in_cut_tiles():
    dark = tf.fill([1, 1, 12, 10, 1], 0.25)
    luminance = (2 * 0.25 * 0.75 + 1e-4) / (0.25**2 + 0.75**2 + 1e-4)
    assert float(losses.dissimilarity(dark + 0.5, dark)[0, 0]) == pytest.approx(1 - luminance)
    assert float(losses.dissimilarity(dark, dark)[0, 0]) == 0


def stages_reached(config):
    """For each term of the loss, the stages of an FDTN in which some weight gets a gradient."""
    trainer = create_trainer(config)
    trainer.interpolate = lambda before, after: (before + after) / 2
    network = perturbed(trainer.network)
    height, width, _ = config.data.frame_shape
    clips = tf.constant(np.float32([pan(4, height, width, channels=1)]) / 255)
    stages = {
        "transform": network.steer or network.denoise,
        "refine": network.refine,
        "margin": network.extend,
    }
    with tf.GradientTape(persistent=True) as tape:
        terms = trainer.loss_terms(clips)

    def reaches(term, stage):
        gradients = tape.gradient(terms[term], stage.trainable_weights)
        return any(gradient is not None and np.any(gradient) for gradient in gradients)

    return {
        term: {name for name, stage in stages.items() if stage and reaches(term, stage)}
        for term in ("error", "eic_loss", "auxiliary_loss")
    }


@pytest.mark.parametrize(
    ("preset", "by_pixels", "by_own_loss"),
    [
        ("bouncing_ball", set(), {"transform", "margin"}),
        ("moving_mnist", set(), {"transform"}),
        ("morse", {"transform"}, set()),
    ],
)
def test_which_terms_train_which_stages_of_a_preset(preset, by_pixels, by_own_loss):
    reached = stages_reached(find_run(preset).read_config())
    assert reached == {"error": by_pixels, "eic_loss": by_pixels, "auxiliary_loss": by_own_loss}


@pytest.mark.parametrize(
    ("velocity", "by_pixels"), [(False, {"transform", "refine"}), (True, {"refine"})]
)
def test_pixels_train_the_transform_model_only_while_it_mixes_mirrors(velocity, by_pixels):
    reached = stages_reached(catalog.configure(arch="fdtn_fc", velocity=velocity))
    assert reached == {"error": by_pixels, "eic_loss": by_pixels, "auxiliary_loss": {"transform"}}
