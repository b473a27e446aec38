"""Run folders and exports of each format version open in today's code. Never rewrite them."""

import json
import shutil

import numpy as np
import pytest

import fdtn_tf
from fdtn_tf import catalog, runs
from fdtn_tf.config import FORMAT_1_LOCAL
from fdtn_tf.models import storage
from fdtn_tf.runtime import description
from tests.helpers import ROOT

STORED = ROOT / "tests/stored"


@pytest.fixture(params=sorted(STORED.glob("v*")), ids=lambda folder: folder.name)
def version(request):
    """Its clips end with two frames as they were predicted by default: smoothly in version 1."""
    return request.param


def test_the_newest_formats_are_stored():
    assert (STORED / f"v{max(runs.FORMAT_VERSION, description.FORMAT_VERSION)}").is_dir()


@pytest.mark.parametrize("name", ["ball.tflite", "ball_served", "video.tflite"])
def test_an_export_predicts_what_it_did(version, name):
    clip = np.load(version / f"{name.split('.')[0].removesuffix('_served')}.npy")
    future = fdtn_tf.load(version / name, smooth=version.name == "v1").predict(clip[:-2], 2)
    np.testing.assert_allclose(future, clip[-2:], atol=1e-4)


@pytest.mark.parametrize("name", ["ball", "video"])
def test_a_run_predicts_what_it_did(version, name):
    clip, network = np.load(version / f"{name}.npy"), storage.restore(runs.Run(version / name))
    future = network(clip[None, :-2], steps=2, smooth=version.name == "v1")
    np.testing.assert_allclose(future[0], clip[-2:], atol=1e-4)


def test_a_resumed_run_keeps_the_parts_and_the_loss_that_it_had(tmp_path, monkeypatch):
    run = runs.Run(shutil.copytree(STORED / "v1/video", tmp_path / "run"))
    stored = json.loads(run.config_file.read_text())
    stored["settings"] = catalog.configure(dataset="scenes").flat() | {"interpolator": "default"}
    for part in FORMAT_1_LOCAL:
        del stored["settings"][part]
    run.config_file.write_text(json.dumps(stored))
    monkeypatch.setattr("fdtn_tf.training.fit.fit", lambda config, *_: config)
    assert fdtn_tf.train(dataset="scenes", run_dir=run.folder).flat() == run.read_config().flat()


def test_a_run_resumes(version, tmp_path, fdtn):
    run = runs.Run(shutil.copytree(version / "ball", tmp_path / "run"))
    settings = json.loads(run.config_file.read_text())["settings"] | {"train_steps": 32}
    fdtn("train", *(f"--{k}={v}" for k, v in settings.items()), f"--run_dir={run.folder}")
    before, after = run.read_metrics()
    assert (before["step"], after["step"]) == (30, 32) and after["loss"] < before["loss"]


def test_a_newer_format_is_named(tmp_path):
    (tmp_path / "config.json").write_text('{"format_version": 99, "settings": {}}')
    with pytest.raises(fdtn_tf.FdtnError, match="needs a newer fdtn-tf"):
        fdtn_tf.load(tmp_path)
