import json
import subprocess

import numpy as np
import pytest

from fdtn_tf import cli
from fdtn_tf.media.read import open_footage
from tests.helpers import FDTN, ROOT, pan, psnr, write_images, write_video


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("output", ["out.mp4", "out.gif", "out.npy", "new/frames"])
def test_predict_writes_what_follows_the_last_frame(fdtn, tmp_path, output):
    frames = pan(24)
    fdtn("predict", write_video(tmp_path / "in.mkv", frames[:20]), f"--output={output}")
    result = np.stack(list(open_footage(tmp_path / output).frames()))
    assert psnr(result, frames[20:]) > psnr(frames[19:20], frames[20:]) + 5


def test_a_grey_model_takes_a_gif_and_names_its_size(fdtn, refusal, tmp_path):
    write_video(tmp_path / "in.gif", pan(2, 40, 40, channels=1))
    assert fdtn("predict", "in.gif", "--model=moving_mnist", "--output=a.npy")["frames"] == 4
    message = refusal("predict", "in.gif", "--model=morse", "--output=b.npy")
    assert "(1, 308, 1), received (40, 40, 1)" in message


def test_nothing_is_replaced_unasked_and_the_input_never(fdtn, refusal, tmp_path):
    write_images(tmp_path / "clips/in", pan(3))
    (tmp_path / "link").symlink_to("clips/in")
    (tmp_path / "out.npy").write_bytes(b"mine")
    assert "--overwrite" in refusal("predict", "clips/in", "--output=out.npy")
    assert (tmp_path / "out.npy").read_bytes() == b"mine"
    fdtn("predict", "clips/in", "--output=out.npy", "--overwrite")
    assert len(np.load("out.npy")) == 4
    for output in ("clips/in", "link", "clips", "."):
        assert "the input" in refusal("predict", "clips/in", f"--output={output}", "--overwrite")
    assert len(list((tmp_path / "clips/in").iterdir())) == 3


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("dream", "one of predict, train"),
        ("predict none.mp4 --output=a.mp4", "missing none.mp4"),
        ("predict in.npy", "--output"),
        ("predict in.npy --output=a.txt", "ending in .mp4"),
        ("predict in.npy --output=a.mp4 --steps=1001", "1000"),
        ("predict in.npy --output=a.mp4 --model=vidoe", "a preset (video, "),
        ("predict in.npy --output=a.mp4 --model=in.npy", "not a TFLite file"),
        ("predict in.npy --output=a.mp4 --model=default", "an interpolator"),
        ("predict first.npy --output=a.mp4", "channels last"),
        ("predict bright.npy --output=a.mp4", "values in [0, 1]"),
        ("train --arch=fdtn", "one of fdtn_fc, fdtn_conv"),
        ("train --dataset=videos", "data_dir: expected a folder"),
        ("train --height=8193", "1 to 8192"),
        ("train --arch=vln --velocity", "Options of vln"),
        ("train --flagfile=none.flags", "none.flags"),
        ("export --model=video --output=a.tflite --height=64", "both or neither"),
        ("export --model=morse --output=a.tflite --height=64 --width=64", "fixed frame size"),
        ("evaluate --model=video --model=default --dataset=scenes", "all predictors"),
        ("evaluate --model=morse --model=moving_mnist --dataset=morse", "one frame size"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing(refusal, tmp_path, command, cause):
    np.save("in.npy", pan(2))
    np.save("first.npy", pan(2).transpose(0, 3, 1, 2))
    np.save("bright.npy", np.float32(pan(2)))
    assert cause in refusal(*command.split())
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and file.suffix != ".npy"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_flagfile_saved_on_windows(fdtn, tmp_path, encoding):
    np.save("in.npy", pan(2))
    (tmp_path / "a.flags").write_bytes("--steps=2 \r\n\r\n# é\r\n--output=é b.npy".encode(encoding))
    assert fdtn("predict", "in.npy", "--flagfile=a.flags") == {"output": "é b.npy", "frames": 2}


@pytest.mark.parametrize("command", cli.COMMANDS)
def test_help_lists_the_flags_without_a_heavy_import(command):
    timed = [FDTN[0], "-X", "importtime", *FDTN[1:], command, "--help"]
    done = subprocess.run(timed, capture_output=True, text=True, check=True)
    assert "--[no]overwrite" in done.stdout
    assert not {"numpy", "tensorflow"} & set(done.stderr.split())


def test_from_footage_to_a_prediction_through_the_scripts(fdtn, tmp_path):
    for seed in range(3):
        write_video(tmp_path / f"clips/{seed}.mp4", pan(12, 48, 64, seed=seed))

    def script(name, flags):
        command = [FDTN[0], ROOT / name, *flags.split()]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0 and "tensorflow" not in done.stderr.lower(), done.stderr
        return json.loads(done.stdout)

    small = "--height=32 --width=32 --context=2 --horizon=1 --train_steps=2 --validation_batches=1"
    script("train.py", f"--arch=fdtn_local --dataset=videos --data_dir=clips --run_dir=r {small}")
    assert {"step", "loss", "eic_loss"} <= json.loads(
        (tmp_path / "r/metrics.jsonl").read_text()
    ).keys()
    assert script("export.py", "--model=r --format=tflite --output=r.tflite")["bytes"] > 1e5
    fdtn("predict", "clips/0.mp4", "--model=r.tflite", "--steps=1", "--output=next.npy")
    truth = pan(13, 48, 64)
    assert psnr(np.load("next.npy"), truth[12:]) > psnr(truth[11], truth[12]) + 3
