"""Data sets that are read from files: layouts, splits, bad clips and the cache."""

import re
import threading
from pathlib import Path

import numpy as np
import pytest

from fdtn_tf import FdtnError, catalog
from fdtn_tf.data import pipeline, usage
from fdtn_tf.data.batches import batch_maker, open_sampler
from fdtn_tf.data.library import Library
from fdtn_tf.data.segments import SegmentCache
from tests.helpers import pan, write_images, write_video

FRAMES = pan(12, 24, 32)


def config(name, folder, **given):
    small = {"height": 16, "width": 16, "batch_size": 4}
    return catalog.configure(dataset=name, data_dir=str(folder), **small | given).data


def splits(data, source):
    """The sources in each split, after checking that they are apart and can be read."""
    found = {}
    for split in ("train", "validation", "test"):
        assert batch_maker(data, split)(0).shape == (4, data.clip_length, 16, 16, 1)
        found[split] = {re.search(source, path)[0] for path in open_sampler(data, split).sources}
    assert sum(map(len, found.values())) == len(set.union(*found.values()))
    return found


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_vimeo90k_follows_its_lists_as_windows_saves_them(tmp_path, encoding):
    root = tmp_path / "vimeo_septuplet"
    names = [f"{video:05}/{clip:04}" for video in range(1, 6) for clip in (1, 2)]
    for name in names:
        write_images(root / "sequences" / name, FRAMES[:7], "im{}.png", 1)
    for part, listed in (("train", names[:8]), ("test", names[8:])):
        (root / f"sep_{part}list.txt").write_bytes("\r\n".join([*listed, "", ""]).encode(encoding))
    for folder in (tmp_path, root):
        data = config("vimeo90k", folder)
        assert (data.context, data.horizon) == (6, 1)
        assert splits(data, r"(?<=sequences.)\d{5}")["test"] == {"00005"}


@pytest.mark.parametrize("with_lists", [False, True])
def test_ucf101_keeps_groups_together(tmp_path, with_lists):
    names = {g: [f"v_HandStandPushups_g{g:02}_c0{c}.avi" for c in (1, 2)] for g in (1, 8, 9, 10)}
    for name in (name for group in names.values() for name in group):
        write_video(tmp_path / "UCF-101/HandstandPushups" / name, FRAMES)
    if with_lists:
        (lists := tmp_path / "ucfTrainTestlist").mkdir()
        for part, groups, label in (("train", (1, 8, 9), " 37"), ("test", (10,), "")):
            lines = [f"HandStandPushups/{name}{label}\r\n" for g in groups for name in names[g]]
            (lists / f"{part}list01.txt").write_bytes("".join(lines).encode())
    found = splits(config("ucf101", tmp_path), r"_g\d\d_")
    assert found["test"] == {"_g10_" if with_lists else "_g01_"}


def test_kitti_raw_has_sizes_that_vary_by_date(tmp_path):
    for drive in range(4):
        folder = tmp_path / f"2011_09_2{drive}/2011_09_2{drive}_drive_000{drive}_sync"
        for camera in ("image_00", "image_02", "image_03"):
            write_images(folder / camera / "data", FRAMES[:, drive:], "{:010}.png")
    found = splits(config("kitti", tmp_path), r"drive_\d+_sync.image_02")
    assert [len(sources) for sources in found.values()] == [2, 1, 1]


def test_kitti_odometry_has_an_official_test_split(tmp_path):
    for number in ("00", "01", "11"):
        write_images(tmp_path / "sequences" / number / "image_2", FRAMES, "{:06}.png")
    assert splits(config("kitti", tmp_path), r"\d\d(?=.image_2)")["test"] == {"11"}


def test_kitti_takes_raw_and_odometry_side_by_side_and_keeps_copies_together(tmp_path):
    drives = "2011_10_03_drive_0027", "2011_10_03_drive_0042", "2011_09_30_drive_0016"
    for drive, number in zip(drives, ("00", "01", "04"), strict=True):
        write_images(tmp_path / drive[:10] / f"{drive}_sync/image_02/data", FRAMES)
        write_images(tmp_path / "dataset/sequences" / number / "image_2", FRAMES)
    found = splits(config("kitti", tmp_path), r"drive_\d+|sequences.\d\d")
    pairs = [
        ["drive_0016", "sequences/04"],
        ["drive_0027", "sequences/00"],
        ["drive_0042", "sequences/01"],
    ]
    assert sorted(map(sorted, found.values())) == pairs


def test_a_default_run_reaches_every_video_of_a_large_data_set(tmp_path):
    for kind, group, clip in np.ndindex(100, 25, 5):
        (
            tmp_path / f"v_{chr(97 + kind // 10)}{chr(97 + kind % 10)}_g{group + 1:02}_c{clip}.avi"
        ).touch()
    run = catalog.configure(dataset="ucf101", data_dir=str(tmp_path))
    library = open_sampler(usage.with_measured_settings(run, (), None).data, "train")
    rng, clips = np.random.default_rng(0), run.training.train_steps * run.data.batch_size
    drawn = {library._training_slot(rng, n) % len(library.sources) for n in range(clips)}
    assert len(drawn) == len(library.sources) == 8100
    assert usage.with_measured_settings(run, ["reuse"], None).data.reuse == 48


@pytest.mark.parametrize("dtype", [np.float32, np.uint16])
@pytest.mark.parametrize("split", ["train", "validation"])
def test_deep_frames_keep_their_precision_in_batches(tmp_path, dtype, split):
    faint = 0.5 + 0.001 * pan(60, 24, 32, channels=1) / 255
    np.save(tmp_path / "a.npy", np.uint16(faint * 65535) if dtype == np.uint16 else dtype(faint))
    batch = batch_maker(config("videos", tmp_path), split)(0)
    assert min(len(np.unique(clip[-1])) for clip in batch) > 10 > np.ptp(batch[0, -1]) * 5000


def test_without_augmentation_a_clip_is_a_plain_crop(tmp_path):
    times = np.arange(200, dtype=np.uint8)[:, None, None, None]
    np.save(
        tmp_path / "a.npy",
        times + np.arange(20, dtype=np.uint8)[:, None] * np.ones((20, 1, 1), np.uint8),
    )
    make = batch_maker(config("videos", tmp_path, augment=False), "train")
    levels = np.rint(255 * np.concatenate([make(index) for index in range(10)]))
    assert (np.diff(levels, axis=1) == 1).all() and (np.diff(levels, axis=3) == 1).all()


def test_real_clips_linked_into_the_layouts(data, tmp_path, fdtn):
    for clip in (data / "video/test/ucf101").iterdir():
        (folder := tmp_path / "UCF-101" / clip.name.split("_")[1]).mkdir(
            parents=True, exist_ok=True
        )
        (folder / clip.name).symlink_to(clip)
    for number, drive in enumerate(sorted((data / "video/test/kitti").iterdir()), 11):
        (folder := tmp_path / "odometry/sequences" / str(number)).mkdir(parents=True)
        (folder / "image_2").symlink_to(drive)
    for name, folder, sources in (("ucf101", tmp_path, 4), ("kitti", tmp_path / "odometry", 2)):
        assert len(open_sampler(config(name, folder), "test").sources) == sources
        flags = f"--dataset={name}", f"--data_dir={folder}", "--clips=2", "--short_side=64"
        result = fdtn("evaluate", "--model=video", *flags)
        assert (result["context"], result["steps"], result["clips"]) == (6, 4, 2)


def test_one_long_video_is_split_by_time(tmp_path):
    np.save(
        tmp_path / "long.npy", np.arange(250, dtype=np.uint8).repeat(256).reshape(-1, 16, 16, 1)
    )
    data, rng = config("videos", tmp_path), np.random.default_rng(0)
    samplers = [open_sampler(data, split) for split in ("train", "validation", "test")]
    train, validation, test = (
        np.array([sampler.clip(rng, number) for number in range(200)]) for sampler in samplers
    )
    assert train.max() < validation.min() and validation.max() < test.min()
    assert np.ptp(train) > 150


def test_an_unreadable_clip_is_named_and_left_out(tmp_path, capsys):
    (tmp_path / "broken.mp4").write_bytes(b"not a video")
    data = config("videos", tmp_path, reuse=1)
    with pytest.raises(FdtnError, match=r"None of the 1 clips.*broken\.mp4"):
        batch_maker(data, "all")(0)
    write_video(tmp_path / "good.mp4", FRAMES)
    assert batch_maker(data, "all")(0).std() > 0.05
    assert capsys.readouterr().err.count("broken.mp4") == 1


@pytest.fixture
def damaged(tmp_path):
    """Settings for sound footage beside a broken file, and a folder with one broken frame."""
    clips = tmp_path / "clips"
    write_video(clips / "video.mp4", pan(70, 24, 32))
    write_images(clips / "frames", pan(100, 24, 32, seed=1))
    (clips / "frames/0080.png").write_bytes(b"")
    (clips / "broken.mp4").write_bytes(b"not a video")
    write_video(tmp_path / "held_out.mp4", FRAMES)
    return config("videos", clips, validation_dir=str(tmp_path / "held_out.mp4"), reuse=2)


def test_batches_are_the_same_at_any_number_of_workers_and_from_any_start(
    damaged, tmp_path, monkeypatch, capsys
):
    def take(workers, start):
        monkeypatch.setenv("FDTN_CACHE_DIR", str(tmp_path / f"cache-{workers}-{start}"))
        batches = pipeline.dataset(damaged, "train", 5, start, workers=workers).take(24 - start)
        taken = np.array(list(batches.as_numpy_iterator()))
        left_out = capsys.readouterr().err
        assert left_out.count("broken.mp4") == 1 and left_out.count("0080.png") <= 1
        return taken, left_out

    serial, left_out = take(1, 0)
    assert "0080.png" in left_out
    np.testing.assert_array_equal(take(4, 0)[0], serial)
    np.testing.assert_array_equal(take(2, 16)[0], serial[16:])


def test_workers_make_batches_at_the_same_time(damaged, monkeypatch):
    batches, both = pipeline.dataset(damaged, "train", workers=2), threading.Barrier(2, timeout=20)
    batch = Library.batch

    def batch_in_company(self, seed, index, rows):
        if index < 2:
            both.wait()
        return batch(self, seed, index, rows)

    monkeypatch.setattr(Library, "batch", batch_in_company)
    assert len(list(batches.take(2))) == 2


def test_a_start_decodes_few_segments_and_each_once(tmp_path, monkeypatch):
    for number in range(3):
        for folder in (tmp_path, tmp_path / "held_out"):
            folder.mkdir(exist_ok=True)
            np.save(folder / f"{number}.npy", np.full((2000, 16, 16, 1), number, np.uint8))
    data = config("videos", tmp_path, validation_dir=str(tmp_path / "held_out"), batch_size=8)
    decoded, shrink = [], SegmentCache.shrink
    monkeypatch.setattr(SegmentCache, "shrink", lambda *call: decoded.append(1) or shrink(*call))
    list(pipeline.dataset(data, "train", workers=4).take(10))
    assert 4 <= len(decoded) <= 12
    decoded.clear()
    validation = np.array(list(map(batch_maker(data, "validation"), range(24))))
    assert len(decoded) == 12
    assert (
        np.bincount(np.rint(255 * validation[:, :, 0, 0, 0, 0]).astype(int).flat).tolist()
        == [64] * 3
    )


def test_scenes_take_their_share_of_training_batches_only(tmp_path):
    np.save(tmp_path / "black.npy", np.zeros((60, 16, 16, 1), np.uint8))
    data = config("videos", tmp_path, scenes_share=0.25)
    make = batch_maker(data, "train")
    brightness = np.median([make(index) for index in range(5)], axis=(0, 2, 3, 4, 5))
    assert (brightness > 0).tolist() == [False, False, False, True]
    assert not batch_maker(data, "validation")(0).any()
    with pytest.raises(FdtnError, match="footage only, not with morse"):
        batch_maker(catalog.configure(dataset="morse", scenes_share=0.25).data, "train")


def test_the_cache_notices_a_changed_frame(tmp_path):
    for level in (51, 102):
        write_images(tmp_path / "clip", np.full((10, 16, 16, 1), level, np.uint8))
        np.testing.assert_allclose(batch_maker(config("videos", tmp_path), "all")(0), level / 255)
    assert any(Path(open_sampler(config("videos", tmp_path), "all").cache.folder).iterdir())


@pytest.mark.parametrize("name", ["videos", "vimeo90k", "ucf101", "kitti"])
def test_a_wrong_folder_says_what_was_expected(tmp_path, name):
    with pytest.raises(FdtnError, match=r"expected .*, which has none"):
        open_sampler(config(name, tmp_path), "train")
