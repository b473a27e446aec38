"""The options of the baselines, and what runs that were stored without them keep."""

import numpy as np
import pytest
import tensorflow as tf

import fdtn_tf
from fdtn_tf import catalog
from fdtn_tf.config import ExportConfig
from fdtn_tf.exporting.export import export_network
from fdtn_tf.models import backbone, storage
from tests.helpers import pan, perturbed


@pytest.mark.parametrize("arch", ["conv_pgp", "vln"])
def test_an_output_is_linear_unless_it_is_told_to_saturate(arch):
    linear, saturating = (
        storage.create(catalog.configure(arch=arch, height=16, width=16, **option))
        for option in ({}, {"saturate": True})
    )
    perturbed(linear, 0.1)
    saturating.set_weights(linear.get_weights())
    frames = tf.constant(np.float32([pan(2, 16, 16, channels=1)]) / 255)
    free, flat = (network.rollout(frames, 1)["frame"].numpy() for network in (linear, saturating))
    assert free.min() < -0.1 and free.max() > 1.1
    expected = np.select([free < 0, free > 1], [free / 20, 1 + (free - 1) / 20], free)
    np.testing.assert_allclose(flat, expected, rtol=1e-5, atol=1e-5)


def test_the_gan_keeps_its_cues_and_its_size_unless_told_otherwise():
    network = storage.create(catalog.configure(arch="dual_motion_gan"))
    assert network.options.motion_cues and network.count_params() == 97_742


def test_without_cues_the_gan_measures_no_motion_but_can_learn_it(monkeypatch, tmp_path):
    monkeypatch.delattr(backbone, "motion_cues")
    config = catalog.configure(arch="dual_motion_gan", motion_cues=False, horizon=1)
    network = storage.create(config)
    perturbed(network, 0.01)
    frames = np.float32([pan(2, 37, 50)]) / 255
    for output, cues in (("flow", network.cues), ("estimated_flow", network.estimator.cues)):
        with tf.GradientTape() as tape:
            flow = network.rollout(tf.constant(frames), 1)[output]
        assert all(map(np.any, tape.gradient(flow, cues.trainable_weights)))
    export_network(network, config, tmp_path / "gan.tflite", ExportConfig())
    exported = fdtn_tf.load(tmp_path / "gan.tflite").predict(frames, 2)
    np.testing.assert_allclose(exported, network(frames, steps=2), atol=1e-4)
