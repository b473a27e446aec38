import json
import os
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest

import fdtn_tf
from fdtn_tf import catalog, cli, presets
from fdtn_tf.media.read import open_footage
from tests.helpers import FDTN, ROOT, TINY, pan, psnr, write_images, write_video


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
        ("dream", "one of predict, retime"),
        ("predict none.mp4 --output=a.mp4", "missing none.mp4"),
        ("predict in.npy", "--output"),
        ("predict in.npy --output=-", "standard output"),
        ("predict ~none.npy --output=a.mp4", "missing ~none.npy"),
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
        ("train --data_dir=clips", "no effect on --dataset=bouncing_ball, which is the default"),
        ("train --dataset=kitti --validation_dir=v", "set --dataset to one of videos, arrays"),
        ("train --dataset=arrays --noaugment", "--augment has no effect"),
        ("train --dataset=scenes --reuse=3", "--reuse has no effect"),
        ("train --dataset=videos --stills_dir=s", "without --scenes_share"),
        ("train --dataset=videos --scenes_share=0.01", "less than one clip"),
        ("train --eic_weight=0.5 --interpolator=none", "with --interpolator=none"),
        ("train --tv_target=flow", "without --tv_weight"),
        ("train --arch=vln --auxiliary_weight=2", "no loss of its own"),
        ("train --sharp_weight=2", "no sharp frame"),
        ("train --transform_units=8", "no dense layer"),
        ("train --channels=2", "1 or 3"),
        ("train --dataset=arrays --value_range=0,255", "LOW:HIGH"),
        ("train --plugin=none.py", "none.py, which is missing"),
        ("evaluate --model=morse --dataset=morse --short_side=64", "--short_side has no effect"),
        ("evaluate --model=video --dataset=videos --data_dir=in.npy --seed=1", "--seed has no"),
        ("evaluate --model=video --dataset=scenes --report=in.npy/a", "the file"),
        ("export --model=video --output=a.tflite --channels=1", "a fixed --height"),
        ("export --model=video --output=a --format=saved_model --target=gpu", "format=tflite"),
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


def test_an_output_folder_stays_in_place_and_loses_only_its_frames(fdtn, refusal, tmp_path):
    np.save("in.npy", pan(2))
    (tmp_path / "here").mkdir()
    os.chdir("here")
    fdtn("predict", "../in.npy", "--output=.")
    (tmp_path / "here/.notes").write_text("mine")
    fdtn("predict", "../in.npy", "--output=.", "--steps=2", "--overwrite")
    assert sorted(os.listdir()) == [".notes", "0001.png", "0002.png"]  # noqa: PTH208
    shutil.copy("0001.png", "holiday.png")
    assert "holiday.png" in refusal("predict", "../in.npy", "--output=.", "--overwrite")


def test_a_terminated_command_leaves_no_draft(tmp_path):
    np.save("in.npy", pan(2, 256, 448))
    (out := tmp_path / "out").mkdir()
    process = subprocess.Popen([*FDTN, "predict", "in.npy", "--steps=1000", "--output=out/a.mp4"])
    while not any(out.glob("*/*")) and process.poll() is None:
        time.sleep(0.01)
    process.terminate()
    assert process.wait() == 128 + signal.SIGTERM and not any(out.iterdir())


def test_version(capsys):
    assert cli.main(["--version"]) == 0
    assert (
        f'version = "{capsys.readouterr().out.split()[1]}"' in (ROOT / "pyproject.toml").read_text()
    )


def test_a_damaged_cache_entry_is_made_again(tmp_path, monkeypatch):
    shutil.copytree(presets.locate("bouncing_ball"), "run")
    made, content = [], (tmp_path / "run/cpu.tflite").read_bytes()
    monkeypatch.setenv("FDTN_CACHE_DIR", "cache")
    monkeypatch.setattr(catalog, "resolve", lambda _: lambda *_: made.append(1) or content)
    fdtn_tf.load("run")
    (entry,) = tmp_path.glob("cache/models/*")
    whole = entry.read_bytes()
    for stored in whole, b"", whole[:5000], whole[:5000] + bytes(99) + whole[5099:]:
        entry.write_bytes(stored)
        fdtn_tf.load("run")
        assert entry.read_bytes() == whole
    assert len(made) == 4


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (None, "not the config of a run"),
        ({"context": "6"}, "context: expected a value of type int"),
    ],
)
def test_a_malformed_config_is_named(refusal, tmp_path, settings, cause):
    np.save("in.npy", pan(2))
    (tmp_path / "config.json").write_text(json.dumps({"format_version": 1, "settings": settings}))
    assert cause in refusal("predict", "in.npy", "--model=.", "--output=a.npy")


def test_a_model_with_a_hole_is_named(refusal, tmp_path):
    np.save("in.npy", pan(2))
    model = bytearray((ROOT / "tests/stored/v1/video.tflite").read_bytes())
    model[442368 : 442368 + 4096] = bytes(4096)
    (tmp_path / "a.tflite").write_bytes(model)
    assert "damaged" in refusal("predict", "in.npy", "--model=a.tflite", "--output=a.npy")


def test_threads_may_be_a_numpy_integer(video):
    future = fdtn_tf.load(threads=np.int64(2)).predict(pan(2))
    assert psnr(future, video.predict(pan(2))) > 60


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


def test_the_scripts_train_and_export_quietly(tmp_path):
    def script(name, *flags):
        done = subprocess.run([FDTN[0], ROOT / name, *flags], capture_output=True, text=True)
        assert done.returncode == 0 and "tensorflow" not in done.stderr.lower(), done.stderr
        return json.loads(done.stdout)

    script("train.py", "--arch=conv_pgp", "--run_dir=r", "--train_steps=2", "--eic_weight=1", *TINY)
    assert {"step", "loss", "eic_loss"} <= json.loads(
        (tmp_path / "r/metrics.jsonl").read_text()
    ).keys()
    assert script("export.py", "--model=r", "--format=tflite", "--output=r.tflite")["bytes"] > 1e5
