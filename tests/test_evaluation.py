import json
import shutil
import sys

import numpy as np
import pytest
import tensorflow as tf
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from fdtn_tf import cli, presets
from fdtn_tf.evaluation import metrics, table
from fdtn_tf.evaluation.methods import ScoredModel, copy_last
from fdtn_tf.evaluation.scoreboard import Scoreboard
from fdtn_tf.seen import Seen
from tests.helpers import pan, write_images


@pytest.mark.parametrize("size", [(176, 192), (161, 203)])
def test_scores_agree_with_scikit_image_and_tensorflow(size):
    truth = np.float32(pan(2, *size)) / 255
    guess = np.float32(0.9 * np.roll(truth, 2, axis=2))
    scores = metrics.score(guess, truth)
    for at, pair in enumerate(zip(truth, guess, strict=True)):
        assert scores["psnr"][at] == pytest.approx(peak_signal_noise_ratio(*pair, data_range=1))
        assert scores["ssim"][at] == pytest.approx(
            structural_similarity(*pair, data_range=1, channel_axis=2)
        )
    np.testing.assert_allclose(
        scores["ms_ssim"], tf.image.ssim_multiscale(truth, guess, 1), atol=1e-4
    )


def test_identical_frames_give_finite_scores(tmp_path, fdtn):
    write_images(tmp_path / "still", pan(10, 24, 24, (0, 0)))
    result = fdtn("evaluate", "--model=video", "--dataset=videos", f"--data_dir={tmp_path}")
    for scores in (result["models"]["video"], result["baselines"]["copy"]):
        assert scores["psnr"] == [60] * 4 and "ms_ssim" not in scores


def test_steps_line_up_with_the_truth(tmp_path, fdtn):
    np.save(
        tmp_path / "ramp.npy",
        np.float32(np.arange(10) / 10)[:, None, None, None] * np.ones((8, 8, 1)),
    )
    result = fdtn("evaluate", "--model=video", "--dataset=videos", f"--data_dir={tmp_path}")
    np.testing.assert_allclose(result["baselines"]["copy"]["mae"], [0.1, 0.2, 0.3, 0.4], rtol=1e-5)


@pytest.mark.parametrize("dtype", [np.float32, np.uint16])
def test_faint_grey_frames_are_scored_at_full_precision_and_in_one_channel(tmp_path, fdtn, dtype):
    levels = (32768 + 6 * np.arange(10))[:, None, None, None] * np.ones((8, 8, 1))
    np.save(tmp_path / "faint.npy", dtype(levels if dtype == np.uint16 else levels / 65535))
    result = fdtn("evaluate", "--model=video", "--dataset=videos", f"--data_dir={tmp_path}")
    expected = (6 * np.arange(1, 5) / 65535) ** 2
    np.testing.assert_allclose(result["baselines"]["copy"]["mse"], expected, rtol=0.01)
    np.testing.assert_allclose(result["baselines"]["copy"]["frame_mse"], 64 * expected, rtol=0.01)


def test_a_limit_on_the_clips_is_spread_over_the_videos(tmp_path, fdtn):
    for seed, length in enumerate((40, 40, 40, 10)):
        np.save(tmp_path / f"{seed}.npy", pan(length, 16, 16, seed=seed))
    flags = "--dataset=videos", f"--data_dir={tmp_path}", "--clips=10"
    sources = fdtn("evaluate", "--model=video", *flags)["sources"]
    assert [sources[name]["clips"] for name in sorted(sources)] == [3, 3, 3, 1]


def test_a_repeated_frame_does_not_decide_the_psnr_of_a_video():
    board = Scoreboard({}, {}, {"copy": copy_last})
    for source, error in (("repeats", 0.0), ("repeats", 0.1), ("moves", 0.2)):
        board.add("", np.zeros((2, 8, 8, 1)), np.full((1, 8, 8, 1), error), source)
    scores = board.summary()["baselines"]["copy"]
    assert scores["psnr"] == pytest.approx([(60 + 20 + 13.98) / 3], abs=0.01)
    assert scores["video_psnr"] == pytest.approx([(23.01 + 13.98) / 2], abs=0.01)


def test_the_worst_clips_are_those_that_a_model_loses_to_copying():
    def scaled(factor):
        return ScoredModel(None, lambda seen, steps: factor * seen[-1:], Seen())

    board = Scoreboard({}, {"darker": scaled(0.9), "lighter": scaled(1.1)}, {"copy": copy_last})
    for name, truth in {"cut": 0, "fades": 0.47, "grows": 0.53}.items():
        board.add(name, np.full((2, 8, 8, 1), 0.5), np.full((1, 8, 8, 1), float(truth)), name)
    assert [cases[0].name for cases in board.worst.values()] == ["grows", "fades"]
    summary = board.summary()
    assert summary["sources"]["grows"]["gain_db"]["darker"] == pytest.approx(20 * np.log10(3 / 8))
    assert [scores["clips_lost"] for scores in summary["models"].values()] == [1, 2]
    assert [row.name for row in table.rows(summary) if row.is_best] == ["darker"]


def test_a_terminal_gets_a_table_beside_the_json(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert cli.main(["evaluate", "--model=morse", "--dataset=morse", "--clips=2"]) == 0
    out, err = capsys.readouterr()
    scores = json.loads(out)["models"]["morse"]
    row = next(line for line in err.splitlines() if line.endswith("  morse")).split()
    assert row[:2] == [f"{scores['gain_db']:+.2f}", f"{scores['mean']['psnr']:.2f}"]


def test_a_missing_dependency_of_the_report_is_found_before_the_work(
    tmp_path, refusal, monkeypatch
):
    monkeypatch.delitem(sys.modules, "fdtn_tf.evaluation.report", raising=False)
    monkeypatch.setitem(sys.modules, "jinja2", None)
    assert "jinja2" in refusal(
        "evaluate", "--model=none", "--dataset=morse", f"--report={tmp_path}"
    )


def test_an_interpolator_stands_beside_averaging(tmp_path, fdtn):
    write_images(tmp_path / "triplet", pan(3))
    result = fdtn("evaluate", "--model=default", "--dataset=videos", f"--data_dir={tmp_path}")
    assert result["models"]["default"]["psnr"][0] > result["baselines"]["average"]["psnr"][0] + 3


def test_a_report_is_one_page_on_which_names_stay_text(tmp_path, fdtn, refusal, browse):
    model = shutil.copyfile(presets.locate("video") / "cpu.tflite", tmp_path / "<i>$^$&模型.tflite")
    write_images(tmp_path / "clips/<b>bold", pan(10, 32, 48))
    command = ["evaluate", "--model=video", f"--model={model}", "--dataset=videos"]
    command += [f"--data_dir={tmp_path}/clips", f"--report={tmp_path}/report"]
    assert list(fdtn(*command)["models"]) == ["video", str(model)]
    assert "--overwrite" in refusal(*command)
    page = browse((tmp_path / "report/index.html").as_uri())
    assert not page.locator("b, i").count()
    assert "<i>$^$&" in page.inner_text("table") and "<b>bold" in page.inner_text("h3")
    assert page.locator("img[alt='Measured motion']").count() == 4
    assert "模型" in page.inner_text(".legend")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.fill("#place", "2")
    shown = "[...document.querySelectorAll('[data-place]:not([hidden])')].map(i => i.dataset.place)"
    assert page.evaluate(shown) == ["2"] * 12
    assert set(page.locator(".step").all_inner_texts()) == {"3"}
    assert page.evaluate("[...document.images].every(i => i.naturalWidth && /^data:/.test(i.src))")
