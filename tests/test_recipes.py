"""Each recipe of the manual, with its commands run by a shell and its code by Python."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fdtn_tf
from tests.encoded import decode, encode
from tests.helpers import ROOT, need, pan, psnr, write_video

RECIPES = ROOT / "docs/recipes"
CLIP = pan(30, 64, 96, (0, 2))
LOST = 9, 17, 18


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    kept = [number for number in range(len(CLIP)) if number not in LOST]
    encode("call.mp4", CLIP[kept], ticks=kept)


def follow(recipe, replacements=None):
    """Returns the JSON that each command printed, and the names that the Python code defined."""
    text = (RECIPES / f"{recipe}.md").read_text(encoding="utf-8")
    for old, new in (replacements or {}).items():
        assert old in text
        text = text.replace(old, new)
    results, names = [], {}
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "sh":
            shell = [need("bash"), "-e", "-o", "pipefail", "-c", block]
            done = subprocess.run(shell, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            results.append(json.loads(done.stdout or "null"))
        elif file := re.match(r"# (\w+\.py)\n", block):
            Path(file[1]).write_text(block, encoding="utf-8")
        else:
            exec(block, names)
    return results, names


def pictures(file):
    return np.stack([frame.to_ndarray(format="rgb24") for frame in decode(file)])


def test_every_recipe_has_a_test():
    source = Path(__file__).read_text(encoding="utf-8")
    assert set(re.findall(r'follow\(\s*"([\w-]+)"', source)) == {p.stem for p in RECIPES.glob("*")}


def test_mend():
    encode("capture.mp4", CLIP[[8 if number == 9 else number for number in range(len(CLIP))]])
    (mended, unfrozen, smooth), _ = follow("mend")
    assert (mended["filled"], unfrozen["repeats"], smooth["fps"]) == (len(LOST), 1, 60)
    for file in "mended.mp4", "unfrozen.mp4":
        assert psnr(pictures(file)[9], CLIP[9]) > psnr(CLIP[8], CLIP[9]) + 6


def test_hide_latency():
    stand_ins = {"rtsp://camera/main": "call.mp4", "| ffplay -": "| cat > shown.nut"}
    _, names = follow("hide-latency", stand_ins)
    for shown in pictures("shown.nut"), list(names["ahead_of"]("call.mp4")):
        assert psnr(shown[6], CLIP[8]) > psnr(CLIP[6], CLIP[8]) + 6  # 80 ms are two frames.


def test_forecast_arrays():
    (_, scores), names = follow("forecast-arrays")
    np.testing.assert_allclose(np.load("forecast.npy"), names["forecast"])
    ours, copying = scores["models"]["video"], scores["baselines"]["copy"]
    assert ours["mean"]["rmse"] < copying["mean"]["rmse"] / 2 and Path("report/index.html").exists()


def test_fine_tune():
    for seed in range(3):
        write_video(Path(f"clips/{seed}.mp4"), pan(12, 64, 96, seed=seed))
    smaller = {
        "--train_steps=500": "--train_steps=2 --validation_batches=1 --height=32 --width=32",
        "--height=256 --width=448": "--height=64 --width=96",
    }
    (_, scores, _), names = follow("fine-tune", smaller)
    assert scores["split"] == "test" and scores["models"]["runs/tuned"]["gain_db"] > 3
    frames = CLIP[:7] / np.float32(255)
    *_, last = names["predictions"](frames[:6])
    assert psnr(last, frames[6]) > psnr(frames[5], frames[6]) + 6


def test_own_model():
    (trained, scores, _), _ = follow("own-model")
    assert trained["gain_over_copying"] > 3 and scores["models"]["runs/nudge"]["gain_db"] > 1
    assert fdtn_tf.load("nudge.tflite").description.arch == "nudge"
