import itertools
import json
import subprocess
import sys

import numpy as np
import pytest

from benchmarks import nowcast, peers
from reproduce import experiment, plan, published, tables
from tests.helpers import ROOT, pan, psnr, write_images


def test_the_plan_has_every_row_of_both_papers(tmp_path):
    runs = plan.experiments(plan.Data(footage="clips"), tmp_path)
    names = [run.folder.name for run in runs]
    rows = [f"{dataset}_{model}" for dataset in plan.SYNTHETIC for model in published.FDTN]
    assert {*rows, *published.INTERPOLATORS, *published.NEXT_FRAME} <= set(names)
    assert all((ROOT / run.flags[0].removeprefix("--flagfile=")).is_file() for run in runs)


def test_a_run_is_trained_scored_and_tabled_once(tmp_path):
    flags = f"--runs={tmp_path}", "--only=morse_no_transform", "--train_steps=1"
    command = [sys.executable, "-m", "reproduce", *flags]
    first, again = (subprocess.run(command, cwd=ROOT, capture_output=True, text=True) for _ in "12")
    assert "Training" in first.stderr and (again.returncode, again.stderr) == (0, "")
    result = json.loads((tmp_path / "morse_no_transform/result.json").read_text())
    error = result["scores"]["morse"]["model"]["mean"]["mse"]
    assert f"| morse_no_transform | {error:.5f} | 0 | 1 |" in (tmp_path / "tables.md").read_text()


def test_scores_are_made_again_when_the_test_data_changes(tmp_path, monkeypatch):
    numbers = itertools.count(1)
    monkeypatch.setattr(
        experiment, "_fdtn", lambda *_: json.dumps({"models": {"a": next(numbers)}})
    )
    (tmp_path / "result.json").write_text('{"scores": {}}')

    def scored(folder):
        run = experiment.Experiment(tmp_path, [], {"mine": [f"--data_dir={tmp_path / folder}"]})
        was_valid = run.result() is not None
        run.score()
        return was_valid, run.result()["scores"]["mine"]["model"]

    write_images(tmp_path / "clips", pan(2))
    assert [scored("clips"), scored("clips")] == [(False, 1), (True, 1)]
    write_images(tmp_path / "clips", pan(3))
    assert [scored("clips"), scored("other")] == [(False, 2), (False, 3)]


def test_the_nowcast_benchmark_scores_known_places_only():
    rain = np.tile([5.0, 5.0, -15.0, np.nan], (19, 1, 1))
    guess = np.tile([2.0, np.nan, -15.0, 30.0], (12, 1, 1))
    rmse, csi, _ = nowcast.score(lambda frames, steps: guess, rain)
    np.testing.assert_allclose([rmse, csi], [[np.sqrt((3**2 + 20**2) / 3)] * 3, [0.5] * 3])


def test_published_figures_stand_in_columns_of_their_own(tmp_path):
    scores = {
        "ucf101": {
            "model": {"psnr": [1, 2, 3, 4], "ssim": [0.5] * 4, "mse": [0.25]},
            "baselines": {},
        }
    }
    cost = {"parameters": 7, "steps": 8, "cpu_seconds": 60}
    tables.write({"gan": cost | {"scores": scores}}, tmp_path)
    row = "| gan | 1.00 / 0.500 / 0.25000 |  | 7 | 8 | 1.0 min | 27.10 / 0.861 | 22.61 / 0.730 |"
    assert row in (tmp_path / "tables.md").read_text()


@pytest.mark.parametrize("preset", [0, 2])
def test_the_benchmarks_optical_flow_continues_a_pan(preset):
    frames = pan(6, 160, 192)
    future = peers.Dis(preset)(frames[:2], 4)
    assert psnr(future[:, 16:-16, 16:-16], frames[2:, 16:-16, 16:-16]) > 33
    assert future.dtype == np.uint8
