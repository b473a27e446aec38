"""Run folders and exports of each format version open in today's code. Never rewrite them."""

import json
import shutil

import numpy as np
import pytest

import fdtn_tf
from fdtn_tf import runs
from fdtn_tf.models import storage
from fdtn_tf.runtime import description
from tests.helpers import ROOT

STORED = ROOT / "tests/stored"


def test_the_newest_formats_are_stored():
    assert (STORED / f"v{max(runs.FORMAT_VERSION, description.FORMAT_VERSION)}").is_dir()


@pytest.mark.parametrize("name", ["ball.tflite", "ball_served", "video.tflite"])
def test_an_export_predicts_what_it_did(name):
    clip = np.load(STORED / "v1" / f"{name.split('.')[0].removesuffix('_served')}.npy")
    future = fdtn_tf.load(STORED / "v1" / name, smooth=True).predict(clip[:-2], 2)
    np.testing.assert_allclose(future, clip[-2:], atol=1e-4)


@pytest.mark.parametrize("name", ["ball", "video"])
def test_a_run_predicts_what_it_did(name):
    clip, network = (
        np.load(STORED / f"v1/{name}.npy"),
        storage.restore(runs.Run(STORED / "v1" / name)),
    )
    np.testing.assert_allclose(
        network(clip[None, :-2], steps=2, smooth=True)[0], clip[-2:], atol=1e-4
    )


def test_a_run_resumes(tmp_path, fdtn):
    run = runs.Run(shutil.copytree(STORED / "v1/ball", tmp_path / "run"))
    settings = json.loads(run.config_file.read_text())["settings"] | {"train_steps": 32}
    fdtn("train", *(f"--{k}={v}" for k, v in settings.items()), f"--run_dir={run.folder}")
    before, after = run.read_metrics()
    assert (before["step"], after["step"]) == (30, 32) and after["loss"] < before["loss"]


def test_a_newer_format_is_named(tmp_path):
    (tmp_path / "config.json").write_text('{"format_version": 99, "settings": {}}')
    with pytest.raises(fdtn_tf.FdtnError, match="needs a newer fdtn-tf"):
        fdtn_tf.load(tmp_path)
