import shutil

import numpy as np
import pytest
import tensorflow as tf
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from fdtn_tf import presets
from fdtn_tf.evaluation import metrics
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
    np.testing.assert_allclose(result["baselines"]["copy"]["mae"], [0.1, 0.2, 0.3, 0.4], atol=0.004)


def test_an_interpolator_stands_beside_averaging(tmp_path, fdtn):
    write_images(tmp_path / "triplet", pan(3))
    result = fdtn("evaluate", "--model=default", "--dataset=videos", f"--data_dir={tmp_path}")
    assert result["models"]["default"]["psnr"][0] > result["baselines"]["average"]["psnr"][0] + 3


def test_a_report_is_one_page_on_which_names_stay_text(tmp_path, fdtn, refusal, browse):
    model = shutil.copyfile(presets.locate("video") / "cpu.tflite", tmp_path / "<i>$^$&.tflite")
    write_images(tmp_path / "clips/<b>bold", pan(10, 32, 48))
    command = ["evaluate", "--model=video", f"--model={model}", "--dataset=videos"]
    command += [f"--data_dir={tmp_path}/clips", f"--report={tmp_path}/report"]
    assert list(fdtn(*command)["models"]) == ["video", str(model)]
    assert "--overwrite" in refusal(*command)
    page = browse((tmp_path / "report/index.html").as_uri())
    assert not page.locator("b, i").count()
    assert "<i>$^$&" in page.inner_text("table") and "<b>bold" in page.inner_text("h3")
    assert page.locator("img[alt='Measured motion']").count() == 4
    assert page.evaluate("[...document.images].every(i => i.naturalWidth && /^data:/.test(i.src))")
