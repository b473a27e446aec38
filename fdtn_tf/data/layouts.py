"""Vimeo90K, UCF101 and KITTI, as their official downloads unpack.

`data_dir` is the folder that a download was unpacked into, or the folder that it made.
"""

import dataclasses
import re
from pathlib import Path

from fdtn_tf import files
from fdtn_tf.config import DataConfig
from fdtn_tf.data import marks, splits
from fdtn_tf.data.library import Library
from fdtn_tf.errors import mismatch

_VIMEO_EDITIONS = {"sep": 7, "tri": 3}  # The prefix of the lists, and the frames per clip.
_UCF_NAME = re.compile(r"v_(.+)_g(\d+)_c\d+\.avi", re.IGNORECASE)
_UCF_TEST_GROUPS = range(1, 8)  # Of the official split 1.
_KITTI_CAMERAS = ("image_02/data", "image_00/data", "image_2", "image_0")  # The best first.
_KITTI_FIRST_TEST_SEQUENCE = 11


def vimeo90k(config: DataConfig, split: str) -> Library:
    """The septuplets. Where both editions are there, clips of three frames take the triplets."""
    lists = _find(config, "{sep,tri}_trainlist.txt or _testlist.txt", "*_t*list.txt", depth=1)
    present = [name for name in _VIMEO_EDITIONS if any(f.name.startswith(name) for f in lists)]
    preferred = "tri" if config.clip_length == 3 else "sep"
    edition = preferred if preferred in present else next(iter(present), "sep")
    frames = _VIMEO_EDITIONS[edition]
    if config.clip_length > frames:
        raise mismatch("Context plus horizon on vimeo90k", f"at most {frames}", config.clip_length)
    root = next((file for file in lists if file.name.startswith(edition)), lists[0]).parent
    train, test = (_listed(root / f"{edition}_{part}list.txt") for part in ("train", "test"))
    config = dataclasses.replace(config, data_dir=str(root / "sequences"))
    return splits.library(config, split, train, lambda name: name.partition("/")[0], test)


def ucf101(config: DataConfig, split: str) -> Library:
    """Split 1: from its lists if they are there, else by the group numbers that they follow."""
    root = files.user_path(config.data_dir)
    clips = _find(config, "CLASS/v_CLASS_gNN_cNN.avi", "v_*_g*_c*.[aA][vV][iI]", depth=2)
    # By file name alone, since the lists and the folders differ in letter case.
    names = {file.name.lower(): file.relative_to(root).as_posix() for file in clips}

    def group(name: str) -> tuple[str, int]:
        match = _UCF_NAME.search(name.lower())
        return (match[1], int(match[2])) if match else (name, 0)

    def listed(file: Path) -> list[str]:
        keys = [name.rpartition("/")[2].lower() for name in _listed(file)]
        return [names[key] for key in keys if key in names]

    folders = [
        *root.glob("ucfTrainTestlist"),
        *root.resolve().parent.glob("ucfTrainTestlist"),
        *root.glob("*/ucfTrainTestlist"),
    ]
    if folders:
        train, test = listed(folders[0] / "trainlist01.txt"), listed(folders[0] / "testlist01.txt")
    else:
        test = [name for key, name in names.items() if group(key)[1] in _UCF_TEST_GROUPS]
        train = sorted(set(names.values()) - set(test))
    return splits.library(config, split, train, lambda name: str(group(Path(name).name)), test)


def kitti(config: DataConfig, split: str) -> Library:
    """The left camera of raw drives and odometry sequences, in colour where there is colour."""
    root = files.user_path(config.data_dir)
    found = _find(config, "DRIVE/image_02/data or sequences/NN/image_2", "image_*", depth=4)
    names = []
    for folder in sorted({camera.parent for camera in found}):
        cameras = [folder / camera for camera in _KITTI_CAMERAS if (folder / camera).is_dir()]
        if cameras:
            names.append(cameras[0].relative_to(root).as_posix())

    def drive(name: str) -> str:
        """The same for an odometry sequence as for the raw drive that it is cut from."""
        folder = re.sub(r"(_sync|_extract)?/?image_\d+(/data)?$", "", name).rpartition("/")[2]
        return (marks.public_source(root / name) or folder).removeprefix("kitti ")

    # Odometry has an official test split, and the raw drives have none.
    test = [
        n for n in names if drive(n).isdecimal() and int(drive(n)) >= _KITTI_FIRST_TEST_SEQUENCE
    ]
    return splits.library(config, split, [n for n in names if n not in test], drive, test or None)


def _find(config: DataConfig, expected: str, pattern: str, depth: int) -> list[Path]:
    """The matches down to `depth` folders below `data_dir`, the shallowest first."""
    root = files.user_path(config.data_dir)
    levels = range(depth + 1 if config.data_dir else 0)
    matches = [
        match for level in levels for match in sorted(root.glob("[!._]*/" * level + pattern))
    ]
    if visible := [match for match in matches if not match.name.startswith(".")]:
        return visible
    received = f"{root}, which has none" if root.exists() else f"{root}, which is missing"
    raise mismatch(
        f"data_dir of {config.dataset}", expected, received if config.data_dir else "none"
    )


def _listed(file: Path) -> list[str]:
    """The first word of each line. A list that is not there is empty."""
    lines = files.read_lines(file) if file.exists() else []
    return [line.split()[0].replace("\\", "/") for line in lines]
