"""A model is never scored, under the name of a test, on clips that it has trained on."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import fdtn_tf
from fdtn_tf import FdtnError, catalog
from fdtn_tf.data import marks, usage
from fdtn_tf.data.batches import open_sampler
from fdtn_tf.data.contract import Survey
from fdtn_tf.runs import Run
from tests.helpers import pan, write_images, write_video

SMALL = {"dataset": "videos", "arch": "fdtn_fc", "height": 16, "width": 16, "context": 2}
SMALL |= {"horizon": 1, "batch_size": 2, "interpolator": "none", "validation_batches": 1}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, seed, length=8, velocity=(1, -2)):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    np.save(name, pan(length, 16, 16, velocity, 1, seed))


def data(folder, **given):
    return catalog.configure(**SMALL | given, data_dir=folder).data


def scored(settings, seen):
    """The sources and first frames of the clips that an evaluation takes."""
    examples = open_sampler(settings, "all").examples(Survey(skip=seen))
    return [(each.source, int(each.name.rpartition(" ")[2])) for each in examples]


def test_a_run_and_its_export_leave_out_what_they_saw_wherever_it_has_moved(fdtn, refusal):
    for seed in range(3):
        save(f"clips/{seed}.npy", seed)
    save("held_out/a.npy", 3)
    fdtn_tf.train(**SMALL, data_dir="clips", validation_dir="held_out", run_dir="r", train_steps=1)
    fdtn("export", "--model=r", "--output=r.tflite", "--steps=1")
    evaluate = "evaluate", "--model=r.tflite", "--dataset=videos", "--steps=1", "--context=2"
    assert "Nothing in clips is new" in refusal(*evaluate, "--data_dir=clips")
    everything = fdtn(*evaluate, "--data_dir=clips", "--split=all")
    assert everything["notes"] == ["A model has trained on 18 of the 18 clips."]
    assert fdtn(*evaluate, "--data_dir=held_out")["split"] == "validation"
    for seed in range(4, 9):
        save(f"new/{seed}.npy", seed)
    result = fdtn(*evaluate, "--data_dir=new")
    assert (result["split"], len(result["sources"])) == ("all", 5)
    shutil.copyfile("clips/1.npy", "new/renamed.npy")
    result = fdtn(*evaluate, "--data_dir=new")
    assert (result["split"], len(result["sources"])) == ("test", 5)
    assert result["left_out"] == {"new/renamed.npy": "used in training"}

    fdtn_tf.train(
        **SMALL,
        data_dir="new/4.npy",
        validation_dir="new/5.npy",
        init_from="r",
        run_dir="t",
        train_steps=1,
    )
    seen = Run(Path("t")).read_config().seen
    assert {name for name, _ in scored(data("new"), seen)} == {f"new/{n}.npy" for n in (6, 7, 8)}


def test_resuming_on_other_data_compares_no_losses_across_sets_and_forgets_nothing():
    for seed, name in enumerate(("first", "second", "hard")):
        save(f"{name}/a.npy", seed, velocity=(5, 7) if name == "hard" else (1, -2))
    Path("easy").mkdir()
    np.save("easy/a.npy", np.zeros((8, 16, 16, 1), np.uint8))
    flags = SMALL | {"run_dir": "r", "validate_every": 1}
    easy = fdtn_tf.train(**flags, data_dir="first", validation_dir="easy", train_steps=2).best
    hard = fdtn_tf.train(**flags, data_dir="second", validation_dir="hard", train_steps=3).best
    assert hard["validation_set"] == 2 and hard["val_loss"] > easy["val_loss"] + 1e-4
    run = Run(Path("r"))
    assert [row["step"] for row in run.read_metrics()] == [1, 2, 3]
    assert not scored(data("."), run.read_config().seen)


def test_one_more_video_moves_no_training_clip_into_the_scores():
    for seed in range(19):
        save(f"clips/{seed}.npy", seed, 3)
    splits = usage.Splits(data("clips"))
    seen, used = splits.seen(), {*splits.train.sources, *splits.validation.sources}
    save("clips/19.npy", 19, 3)
    names = {name for name, _ in scored(data("clips"), seen)}
    assert len(used) == 18 and names == {f"clips/{n}.npy" for n in range(20)} - used


@pytest.mark.parametrize("form", ["long.mp4", "frames"])
def test_more_steps_reach_no_further_back_into_a_video_that_was_split_by_time(form):
    (write_images if form == "frames" else write_video)(Path(form), pan(100, 16, 16))
    seen = usage.Splits(data(form)).seen()
    assert scored(data(form, horizon=8), seen) == [(form, 90)]
    assert not scored(data(form, horizon=20), seen)


def test_a_validation_dir_inside_the_data_dir_is_not_trained_on():
    save("clips/a.npy", 0)
    save("clips/held_out/b.npy", 1)
    settings = data("clips", validation_dir=str(Path("clips/held_out").resolve()))
    assert open_sampler(settings, "train").sources == ["clips/a.npy"]
    with pytest.raises(FdtnError, match="nothing to train on"):
        open_sampler(data("clips", validation_dir="clips"), "train")


def test_kittis_odometry_is_left_out_for_a_model_of_its_raw_drives():
    for seed, drive in enumerate(("0027", "0042", "0034")):
        folder = Path(f"raw/2011_10_03/2011_10_03_drive_{drive}_sync/image_02/data")
        write_images(folder, pan(3, 16, 16, seed=seed))
    for seed, number in enumerate(("00", "01", "02", "04"), 3):
        write_images(Path(f"odometry/sequences/{number}/image_2"), pan(3, 16, 16, seed=seed))
    seen = usage.Splits(data("raw", dataset="kitti")).seen()
    names = [name for name, _ in scored(data("odometry", dataset="kitti"), seen)]
    assert len(names) == 2 and "odometry/sequences/04/image_2" in names


def test_a_run_with_no_record_is_given_one_from_its_folders():
    for seed in range(2):
        save(f"{seed}/a.npy", seed)
    run = Run(Path("r"))
    run.write_config(catalog.configure(**SMALL, data_dir="0", validation_dir="1"))
    assert "seen" not in json.loads(run.config_file.read_text()) and not run.seen_file.exists()
    assert not scored(data("0"), usage.seen_by(run.read_config()))


def test_sequences_that_open_alike_have_marks_of_their_own_which_last_as_they_grow():
    dry = [b"dry"] * 20
    assert marks.of_frames([*dry, b"a", b"b"]) != marks.of_frames([*dry, b"c", b"b"])
    assert marks.of_frames([*dry, b"a", b"b"]) == marks.of_frames([*dry, b"a", b"b", b"c"])
