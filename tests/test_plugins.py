"""Architectures and data sets from a user's own module."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

import fdtn_tf
from fdtn_tf import catalog, models
from fdtn_tf.runs import Run

PLUGIN = """
import dataclasses
import numpy as np
import tensorflow as tf
import fdtn_tf
from fdtn_tf.config import Settings, setting
from fdtn_tf.data.contract import BatchSampler
from fdtn_tf.layers.base import conv
from fdtn_tf.models import FrameByFrame

@dataclasses.dataclass(frozen=True)
class Options(Settings):
    taps: int = setting(5, "Side of the kernel.")

class Nudge(FrameByFrame):
    options_type = Options

    def create_layers(self):
        self.change = conv(self.frame_shape[2], self.options.taps, last=True)

    def next_frame(self, state):
        frames = self.window(state)
        return {}, {"frame": frames[-1] + self.change(tf.concat(frames, axis=3))}

def rolling(config, split):
    def generate(rng, count, length):
        noise = rng.random((count, *config.frame_shape), np.float32)
        return np.stack([np.roll(noise, time, axis=2) for time in range(length)], axis=1)

    return BatchSampler(config, split, generate)

fdtn_tf.register_architecture("nudge", Nudge, learning_rate=0.05)
fdtn_tf.register_dataset("rolling", rolling, arch="nudge", height=8, width=8, channels=2, horizon=1)
"""


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    for rows in ("ARCHITECTURES", "DATASETS"):
        monkeypatch.setattr(catalog, rows, dict(getattr(catalog, rows)))
    yield
    sys.modules.pop("my_models", None)


def test_a_plugin_trains_exports_and_is_scored(fdtn, refusal):
    Path("my_models.py").write_text(PLUGIN)
    flags = "--dataset=rolling", "--taps=3", "--train_steps=150", "--run_dir=r"
    assert fdtn("train", *flags, "--plugin", "my_models.py")["gain_over_copying"] > 10
    scores = fdtn("evaluate", "--plugin=my_models", "--model=r", "--dataset=rolling", "--clips=4")
    assert scores["models"]["r"]["gain_db"] > 10
    del catalog.DATASETS["rolling"]
    network = fdtn_tf.load_keras("r")
    assert network.count_params() == 3 * 3 * 4 * 2 + 2
    fdtn("export", "--model=r", "--output=r.tflite")
    del catalog.ARCHITECTURES["nudge"]
    assert "--plugin" in refusal("export", "--model=r", "--output=again.tflite")
    frames = np.random.default_rng(0).random((1, 2, 8, 8, 2), np.float32)
    np.testing.assert_allclose(fdtn_tf.load("r.tflite").predict(frames), network(frames), atol=1e-5)


@pytest.mark.parametrize("setting", ["arch", "dataset", "plugin"])
def test_a_run_folder_cannot_have_code_imported(setting):
    Path("my_models.py").write_text("Nudge = None")
    sys.path.append(str(Path.cwd()))
    run = Run(Path("r"))
    run.write_config(catalog.configure())
    stored = json.loads(run.config_file.read_text())
    stored["settings"][setting] = "my_models:Nudge"
    run.config_file.write_text(json.dumps(stored))
    for opener in (fdtn_tf.load, fdtn_tf.load_keras):
        with pytest.raises(fdtn_tf.FdtnError):
            opener("r")
    assert "my_models" not in sys.modules


@pytest.mark.parametrize(
    ("name", "network", "defaults", "cause"),
    [
        ("vln", models.ConvPGP, {}, "built-in"),
        ("mine", dict, {}, "a subclass of"),
        ("mine", models.ConvPGP, {"learning_rat": 1}, "learning_rate"),
    ],
)
def test_a_wrong_registration_is_named(name, network, defaults, cause):
    with pytest.raises(fdtn_tf.FdtnError, match=cause):
        fdtn_tf.register_architecture(name, network, **defaults)
