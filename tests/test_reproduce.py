import itertools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks import nowcast, peers
from fdtn_tf import FdtnError, catalog
from fdtn_tf.runs import Run
from reproduce import experiment, plan, published, study, tables
from reproduce.results import Results
from tests.helpers import ROOT, pan, psnr, write_images

DOCS = ROOT / "docs/reproduction"


def test_the_plan_has_every_row_of_both_papers(tmp_path):
    runs = plan.experiments(plan.Data(footage="clips"), tmp_path)
    names = [run.folder.name for run in runs]
    rows = [f"{dataset}_{model}" for dataset in plan.SYNTHETIC for model in published.FDTN]
    assert {*rows, *published.INTERPOLATORS, *published.NEXT_FRAME} <= set(names)
    assert all((ROOT / run.flags[0].removeprefix("--flagfile=")).is_file() for run in runs)


def test_a_run_is_trained_scored_and_tabled_once_and_other_rows_are_kept(tmp_path):
    earlier = Results.read(DOCS)
    for run in earlier.runs.values():
        run["release"] = "0.0.1"
    earlier.write(tmp_path)
    flags = f"--runs={tmp_path}", "--only=morse_no_transform", "--train_steps=1"
    command = [sys.executable, "-m", "reproduce", *flags]
    first, again = (subprocess.run(command, cwd=ROOT, capture_output=True, text=True) for _ in "12")
    assert "Training" in first.stderr and (again.returncode, again.stderr) == (0, "")
    result = json.loads((tmp_path / "morse_no_transform/result.json").read_text())
    error = result["scores"]["morse"]["model"]["mean"]["mse"]
    text = (tmp_path / "tables.md").read_text()
    assert f"| morse_no_transform | {error:.5f} | 0 | 1 |" in text and "| morse (0.0.1) |" in text
    now = Results.read(tmp_path).runs
    assert [name for name, run in earlier.runs.items() if now[name] != run] == [
        "morse_no_transform"
    ]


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


def on_ucf101(video_psnr=(30, 29, 28, 27), flags=()):
    """What a GAN's run folder holds once it has been scored."""
    scores = {"psnr": [1, 2, 3, 4], "ssim": [0.5] * 4, "mse": [0.25], "video_psnr": video_psnr}
    copy = scores | {"video_psnr": [20] * 4}
    summary = {"dataset": "videos", "model": scores, "baselines": {"copy": copy}}
    cost = {"parameters": 7, "steps": 8, "cpu_seconds": 60}
    return cost | {"flags": flags, "scores": {"ucf101": summary}}


def test_published_figures_stand_in_columns_of_their_own(tmp_path):
    results = Results()
    results.update("gan", on_ucf101())
    tables.write(results, tmp_path)
    row = "| gan | 1.00 / 0.500 / 0.25000 |  | 7 | 8 | 1.0 min | 27.10 / 0.861 | 22.61 / 0.730 |"
    assert row in (tmp_path / "tables.md").read_text()


def test_the_committed_tables_are_those_of_the_committed_results(tmp_path):
    results = Results.read(DOCS)
    results.write(tmp_path)
    tables.write(results, tmp_path)
    for name in ("results.json", "tables.md"):
        assert (tmp_path / name).read_bytes() == (DOCS / name).read_bytes()


def test_gains_are_paired_by_seed_and_a_run_without_its_partner_is_left_out():
    results = Results()
    first_step = {(1, False): 30, (1, True): 30.1, (2, False): 32, (2, True): 32.3, (3, False): 9}
    for (seed, eic), score in first_step.items():
        results.update(plan.study_name("raw", seed, eic), on_ucf101([score, 0, 0, 25 - eic]))
    _, first, fourth = study.comparison(results)
    assert first[:4] == ("raw", "ucf101", 1, "20.00")
    assert first[4:] == ("31.00 ± 1.41", "31.20 ± 1.56", "+0.20 ± 0.14", "+0.10, +0.30")
    assert fourth[6] == "-1.00 ± 0.00"


def test_results_have_no_paths_and_are_recognised_on_another_machine(tmp_path):
    def with_eic(machine, **more):
        data = plan.Data(footage=f"/{machine}/clips", ucf101=f"/{machine}/ucf", **more)
        runs = {run.name: run for run in plan.experiments(data, Path("/", machine, "runs"))}
        return runs[plan.study_name("raw", 2, eic=True)]

    here, there, results = with_eic("here"), with_eic("there"), Results()
    assert [run.name for run in here.needs] == ["super_slomo"] and not results.has(here)
    results.update(here.name, on_ucf101(flags=here.request()))
    results.write(tmp_path)
    assert "/" not in (tmp_path / "results.json").read_text()
    assert Results.read(tmp_path).has(there)
    assert not results.has(with_eic("there", kitti="drives"))
    results.update(here.name, on_ucf101(flags=here.request(steps=1)))
    assert not results.has(there)


def test_a_first_stage_trains_first_and_counts_towards_the_cost(tmp_path, monkeypatch):
    def train(command, *flags):
        given = dict(flag.partition("=")[::2] for flag in flags)
        run = Run(Path(given["--run_dir"]))
        run.write_config(catalog.configure(arch="conv_pgp"))
        run.write_metrics([{"step": 7}])
        trained.append((run.folder.name, Path(given.get("--init_from", "")).name))

    trained, name, results = [], "bouncing_ball_conv_pgp", Results()
    monkeypatch.setattr(experiment, "_fdtn", train)
    (run,) = (run for run in plan.experiments(plan.Data(), tmp_path) if run.name == name)
    run.train()
    assert trained == [(f"{name}_start", ""), (name, f"{name}_start")]
    results.update(name, json.loads((run.folder / "result.json").read_text()))
    assert results.runs[name]["steps"] == 14 and "/" not in str(results.runs)


def test_a_damaged_file_of_results_is_named(tmp_path):
    (tmp_path / "results.json").write_text('{"rows": 1}')
    with pytest.raises(FdtnError, match=r"results\.json does not hold results"):
        Results.read(tmp_path)


@pytest.mark.parametrize("preset", [0, 2])
def test_the_benchmarks_optical_flow_continues_a_pan(preset):
    frames = pan(6, 160, 192)
    future = peers.Dis(preset)(frames[:2], 4)
    assert psnr(future[:, 16:-16, 16:-16], frames[2:, 16:-16, 16:-16]) > 33
    assert future.dtype == np.uint8
