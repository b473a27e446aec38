"""Marks, by which a source is recognised after it has been moved, renamed or copied."""

import hashlib
import itertools
import re
from collections.abc import Iterable
from pathlib import Path

from fdtn_tf.media.read import list_images

_DIGITS = 12  # Among 100,000 sources on either side, two collide once in 30,000 evaluations.
_SAMPLE_BYTES = 2**14  # Read at each of the start, the middle and the end of a file.
# An opening can be the same in many sequences: a black frame, a dry day, an initial condition.
_DISTINCT_FRAMES = 3
_LONGEST_OPENING = 200  # Frames that are searched for those.

_UCF_CLIP = re.compile(r"(v_[a-z]+_g\d+)_c\d+\.avi$")
_VIMEO_CLIP = re.compile(r"/sequences/(\d{5}/\d{4})$")
_KITTI_DRIVE = re.compile(r"/(\d{4}_\d\d_\d\d_drive_\d{4})\w*/image_0\d/data$")
_KITTI_SEQUENCE = re.compile(r"/(\d\d)/image_\d$")
# The raw drives that odometry's training sequences are cut from, as its development kit lists.
_DRIVE_OF_SEQUENCE = {
    "00": "2011_10_03_drive_0027",
    "01": "2011_10_03_drive_0042",
    "02": "2011_10_03_drive_0034",
    "03": "2011_09_26_drive_0067",
    "04": "2011_09_30_drive_0016",
    "05": "2011_09_30_drive_0018",
    "06": "2011_09_30_drive_0020",
    "07": "2011_09_30_drive_0027",
    "08": "2011_09_30_drive_0028",
    "09": "2011_09_30_drive_0033",
    "10": "2011_09_30_drive_0034",
}


def public_source(path: Path) -> str | None:
    """The recording behind a clip of UCF101, Vimeo90K or KITTI, if `path` is named like one."""
    name = path.absolute().as_posix().lower()
    if match := _UCF_CLIP.search(name):
        return f"ucf101 {match[1]}"
    if match := _VIMEO_CLIP.search(name):
        edition = "septuplet" if (path / "im7.png").exists() else "triplet"
        return f"vimeo90k {edition} {match[1]}"
    if match := _KITTI_DRIVE.search(name) or _KITTI_SEQUENCE.search(name):
        return f"kitti {_DRIVE_OF_SEQUENCE.get(match[1], match[1])}"
    return None


def of_name(path: Path) -> list[str]:
    """The mark of the `public_source` of `path`, or none. It reads no file."""
    source = public_source(path)
    return [_mark([source.encode()])] if source else []


def of_file(file: Path) -> str:
    """The mark of a video file, from its size and three samples of its bytes."""
    size = file.stat().st_size
    parts = [str(size).encode()]
    with file.open("rb") as stream:
        for start in (0, size // 2, max(0, size - _SAMPLE_BYTES)):
            stream.seek(start)
            parts.append(stream.read(_SAMPLE_BYTES))
    return _mark(parts)


def of_images(folder: Path) -> str:
    """The mark of a folder of frames."""
    return of_frames(of_file(file).encode() for file in list_images(folder))


def of_frames(frames: Iterable[bytes]) -> str:
    """The mark of a sequence, from its opening alone, so that it stays as the sequence grows."""
    opening: list[bytes] = []
    for frame in itertools.islice(frames, _LONGEST_OPENING):
        opening.append(hashlib.sha256(frame).digest())
        if len(set(opening)) == _DISTINCT_FRAMES:
            break
    return _mark(opening)


def _mark(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:_DIGITS]
