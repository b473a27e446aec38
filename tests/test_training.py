"""Runs that survive."""

import functools
import json
import resource
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest

import fdtn_tf
from fdtn_tf import catalog, cli
from fdtn_tf.data.batches import batch_maker
from fdtn_tf.models import storage
from fdtn_tf.runs import Run
from fdtn_tf.training import samples
from fdtn_tf.training.fit import create_trainer
from tests.helpers import FDTN, TINY, perturbed, weights_of

LONG = [*TINY, "--train_steps=120", "--validate_every=10"]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """A run that nothing interrupted."""
    run = Run(tmp_path_factory.mktemp("whole"))
    assert cli.main(["train", *LONG, f"--run_dir={run.folder}"]) == 0
    return run


def test_a_run_learns_and_leaves_its_files(whole):
    rows = whole.read_metrics()
    assert [row["step"] for row in rows] == list(range(10, 121, 10))
    assert rows[-1]["loss"] < 0.8 * rows[0]["loss"] and "eic_loss" not in rows[0]
    assert whole.samples.stat().st_size and any(whole.tensorboard.iterdir())
    frames = np.random.default_rng(0).random((1, 2, 20, 20, 1), np.float32)
    expected = storage.restore(whole)(frames, steps=3)
    np.testing.assert_allclose(fdtn_tf.load(whole.folder).predict(frames, 3), expected, atol=1e-5)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_process_resumes_to_the_same_weights(whole, tmp_path, fdtn, refusal, stop):
    command, run = ["train", *LONG, f"--run_dir={tmp_path}"], Run(tmp_path)
    # A test run in the background would pass on that it ignores Ctrl-C.
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        [*FDTN, *command], stderr=subprocess.PIPE, text=True, preexec_fn=heed
    ) as process:
        while not run.checkpoint.exists():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.01)
        process.send_signal(signal.SIGSTOP)
        assert "Another process" in refusal(*command)
        process.send_signal(stop)
        process.send_signal(signal.SIGCONT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode and run.read_metrics()[-1]["step"] < 120
    first = run.metrics.read_text().splitlines()[0]
    fdtn(*command)
    np.testing.assert_allclose(weights_of(run), weights_of(whole), atol=1e-6)
    assert run.metrics.read_text().splitlines()[0] == first
    assert [row["step"] for row in run.read_metrics()] == list(range(10, 121, 10))


def test_a_disk_that_fills_costs_no_checkpoint(tmp_path, fdtn):
    command, run = ["train", *TINY, f"--run_dir={tmp_path}"], Run(tmp_path)
    fdtn(*command, "--train_steps=2")
    before = run.checkpoint.read_bytes(), run.weights.read_bytes()

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    full = [*FDTN, *command, "--train_steps=4"]
    done = subprocess.run(full, preexec_fn=no_room, capture_output=True, text=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    assert (run.checkpoint.read_bytes(), run.weights.read_bytes()) == before
    fdtn(*command, "--train_steps=4")
    assert [row["step"] for row in run.read_metrics()] == [2, 4]


def test_a_folder_refuses_other_settings_unless_overwritten(tmp_path, fdtn, refusal):
    command = "train", *TINY, f"--run_dir={tmp_path}", "--train_steps=1"
    (tmp_path / "notes.txt").write_text("mine")
    fdtn(*command)
    first = weights_of(Run(tmp_path))
    assert "arch=fdtn_conv, not fdtn_fc" in refusal(*command, "--arch=fdtn_fc")
    assert "Interpolator" in refusal(*command, "--overwrite", "--interpolator=missing")
    np.testing.assert_array_equal(weights_of(Run(tmp_path)), first)
    fdtn(*command, "--overwrite", "--seed=1")
    assert np.any(weights_of(Run(tmp_path)) != first) and (tmp_path / "notes.txt").exists()


def test_a_loss_that_is_not_finite_keeps_the_last_good_weights(tmp_path, refusal):
    flags = f"--run_dir={tmp_path}", "--learning_rate=1e30", "--validate_every=1"
    assert "not finite" in refusal("train", *LONG, *flags)
    assert np.isfinite(weights_of(Run(tmp_path))).all()


def test_max_minutes_ends_with_usable_weights_and_says_so(tmp_path, capsys):
    assert cli.main(["train", *TINY, f"--run_dir={tmp_path}", "--max_minutes=0.001"]) == 0
    out, err = capsys.readouterr()
    result = json.loads(out)
    assert result["best"]["step"] == 1 and weights_of(Run(tmp_path)).size
    assert not result["finished"] and "Stopped early at step 1 of 3,000" in err
    assert "on the CPU" in err or "on the GPU" in err


def test_the_gains_are_over_copying_and_over_the_first_weights(whole):
    settings = whole.read_config()
    result = fdtn_tf.train(run_dir=whole.folder, **settings.flat())  # Has nothing left to do.
    clips = batch_maker(settings.data, "validation")(0)
    seen, truth = clips[:, :2], clips[:, 2:]

    def decibels(frames):
        return np.mean(-10 * np.log10(np.mean((frames - truth) ** 2, axis=(2, 3, 4))))

    first, best = create_trainer(settings).network, fdtn_tf.load_keras(whole.folder)
    start, end = (decibels(network(seen, steps=2)) for network in (first, best))
    assert result.finished and result.gain_over_start == pytest.approx(end - start, abs=1e-3)
    assert result.gain_over_copying == pytest.approx(end - decibels(seen[:, 1:]), abs=1e-3)


def test_the_samples_are_of_clips_that_move():
    clips = np.zeros((32, 3, 4, 4, 1), np.float32)
    clips[20:28, -1] = 1
    assert samples.moving_clips([clips[:16], clips[16:]])[:, -1].all()


def test_fine_tuning_starts_from_a_preset_and_its_options(tmp_path, fdtn):
    flags = "--horizon=1", "--train_steps=2", "--validation_batches=1"
    result = fdtn("train", "--init_from=bouncing_ball", f"--run_dir={tmp_path}", *flags)
    assert result["best"]["val_mse"] < 1e-3
    assert json.loads(Run(tmp_path).config_file.read_text())["settings"]["margin"] == 4


def test_a_run_is_converted_once_and_again_when_its_weights_change(whole, tmp_path, monkeypatch):
    run = Run(shutil.copytree(whole.folder, tmp_path / "run"))
    frames = np.random.default_rng(0).random((1, 2, 20, 20, 1), np.float32)
    before = fdtn_tf.load(run.folder).predict(frames)
    with monkeypatch.context() as patch:
        patch.setattr(catalog, "RUN_CONVERTER", "unreachable:now")
        np.testing.assert_array_equal(fdtn_tf.load(run.folder).predict(frames), before)
    network = perturbed(storage.restore(run), 0.1)
    network.save_weights(run.weights)
    assert np.abs(network(frames) - before).max() > 0.01
    np.testing.assert_allclose(fdtn_tf.load(run.folder).predict(frames), network(frames), atol=1e-4)
