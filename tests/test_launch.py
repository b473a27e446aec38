"""`fdtn_tf.train`, and the settings that it shares with the command."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fdtn_tf
from fdtn_tf import catalog, cli
from fdtn_tf.runs import Run, find_run
from fdtn_tf.training import launch
from tests.helpers import ROOT, TINY, weights_of


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_call_trains_as_the_command_does(fdtn):
    flags = [*TINY, "--arch=fdtn_fc", "--train_steps=2"]
    printed = fdtn("train", *flags, "--seed=3", "--step_decay=1", "--run_dir=command")
    Path("a.flags").write_text("\n".join([*flags, "--seed=1"]))
    result = fdtn_tf.train(flagfile="a.flags", seed=np.int64(3), step_decay=1, init_from=None)
    assert result.run_dir == Path("runs/fdtn_fc_bouncing_ball") and result.best == printed["best"]
    called, command = Run(result.run_dir), Run(Path("command"))
    assert called.config_file.read_text() == command.config_file.read_text()
    np.testing.assert_array_equal(weights_of(called), weights_of(command))


def test_fine_tuning_inherits_what_is_not_given():
    origin = find_run("video").read_config()
    tuned = launch.resolve_settings({"init_from": "video", "dataset": "vimeo90k", "data_dir": ROOT})
    assert (tuned.arch, tuned.options) == (origin.arch, origin.options)
    assert (tuned.loss.error, tuned.loss.ssim_weight) == (
        origin.loss.error,
        origin.loss.ssim_weight,
    )
    assert (tuned.data.context, tuned.training.learning_rate) == (origin.data.context, 5e-4)
    assert tuned.data.data_dir == str(ROOT) and tuned.data.horizon == 1
    own = launch.resolve_settings({"init_from": "video", "error": "l1", "learning_rate": 0.1})
    assert (own.loss.error, own.training.learning_rate) == ("l1", 0.1)


def test_eic_is_off_by_default_for_every_architecture():
    for arch in catalog.ARCHITECTURES:
        assert catalog.configure(arch=arch, dataset="scenes").training.interpolator == "none"


def test_a_weight_for_eic_switches_it_on():
    assert launch.resolve_settings({"eic_weight": 0.1}).training.interpolator == "default"
    assert launch.resolve_settings({"eic_weight": 0}).training.interpolator == "none"


def test_help_shows_the_defaults_of_the_chosen_data_set(capsys):
    assert cli.main(["train", "--dataset=morse", "--help"]) == 0
    text = capsys.readouterr().out
    assert "--width=308\n" in text and "--transform_input=phase\n" in text
    assert text.index("Loss:") < text.index("--error=l2") < text.index("Options of fdtn_fc:")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"train_step": 5}, "Unknown setting: expected one of .*train_steps"),
        ({"train_steps": 1.5}, "train_steps: expected int, received 1.5"),
        ({"train_steps": True}, "train_steps: expected int"),
        ({"velocity": "false"}, "velocity: expected bool"),
        ({"overwrite": "no"}, "overwrite: expected bool"),
        ({"max_minutes": -1}, "max_minutes: expected at least 0"),
        ({"distribute": "all"}, "one of none, mirrored"),
        ({"flagfile": "bad.flags"}, "bad.flags.*colour"),
    ],
)
def test_a_wrong_keyword_is_named_and_starts_nothing(flags, cause):
    Path("bad.flags").write_text("--colour=red")
    with pytest.raises(fdtn_tf.FdtnError, match=cause):
        fdtn_tf.train(**flags)
    assert not Path("runs").exists()


def test_tensorflow_is_not_imported_before_training_starts():
    code = "import sys, fdtn_tf, fdtn_tf.training.launch; sys.exit('tensorflow' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
