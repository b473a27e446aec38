"""Generated inputs, so that the benchmarks need no download and no model has seen them."""

import functools
import itertools
import math
import os
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np

from fdtn_tf import catalog
from fdtn_tf.data.batches import batch_maker
from fdtn_tf.data.moving_mnist import font_digits
from fdtn_tf.media.footage import Playback
from fdtn_tf.media.frames import to_bytes
from fdtn_tf.media.write import write_frames

_SCROLL = 3  # Pixels per frame.


@functools.cache
def _scene() -> np.ndarray:
    size = {"height": 270, "width": 480, "channels": 3, "horizon": 14, "batch_size": 1}
    return to_bytes(batch_maker(catalog.configure(dataset="scenes", **size).data, "test")(3)[0])


def frames(count: int, height: int, width: int, channels: int = 3) -> np.ndarray:
    """uint8 `[count, H, W, C]`, for up to 20 frames."""
    clip = np.stack([cv2.resize(frame, (width, height)) for frame in _scene()[:count]])
    return np.ascontiguousarray(clip[..., :channels])


def scrolling(count: int, height: int, width: int) -> np.ndarray:
    """`frames` that move steadily, and so are drawn exactly."""
    (page,) = frames(1, height, width)
    return np.stack([np.roll(page, _SCROLL * time, axis=0) for time in range(count)])


def field(count: int, height: int, width: int) -> np.ndarray:
    """float32 `[count, H, W, 1]` beyond [0, 1], in which the scene repeats."""
    values = np.float32(frames(min(count, 20), height, width, 1)) + 0.5
    return np.resize(values, (count, height, width, 1))


def height_for(pixels: int) -> int:
    """That of a 16:9 frame with about so many pixels, whose sides are even."""
    return 18 * round(math.sqrt(pixels * 9 / 16) / 18)


def video(scratch: Path, count: int, height: int, rate: int = 25) -> Path:
    """`footage` in an MP4 file of 16:9."""
    return footage(scratch / f"{count}-{height}-{rate}.mp4", count, height, height * 16 // 9, rate)


def footage(path: Path, count: int, height: int, width: int, rate: int = 25) -> Path:
    """A video or a folder of frames, in which the scene plays back and forth."""
    if not path.exists():
        clip = list(frames(20, height, width))
        played = itertools.islice(itertools.cycle(clip + clip[-2:0:-1]), count)
        write_frames(path, played, count, Playback(Fraction(rate)))
    return path


def copies(source: Path, folder: Path, names: list[str]) -> Path:
    """Hard links, which cost no space but are each decoded and cached as a clip of their own."""
    for number, name in enumerate(names):
        if number % 50_000 == 0:  # File systems limit the links to one file.
            parts = {file.name: file.read_bytes() for file in source.glob("*")}
            origin = source.with_name(f"{folder.name}-{number}-{source.name}")
            for part, content in (parts or {"": source.read_bytes()}).items():
                (origin / part).parent.mkdir(exist_ok=True)
                (origin / part).write_bytes(content)
        for part in parts or [""]:
            (folder / name / part).parent.mkdir(parents=True, exist_ok=True)
            os.link(origin / part, folder / name / part)
    return folder


def data_flags(dataset: str, scratch: Path, clips: int) -> tuple[str, str]:
    """The flags that name a `data_dir`."""
    return f"--dataset={dataset}", f"--data_dir={data_dir(dataset, scratch, clips)}"


def data_dir(dataset: str, scratch: Path, clips: int = 200) -> str:
    """A tree in the layout and the frame size of the data set, if it needs one."""
    folder, numbers = scratch / f"{dataset}-{clips}", range(clips)
    if dataset.startswith("moving_mnist"):
        digits = font_digits().repeat(1000, axis=0)
        np.savez(scratch / "mnist.npz", x_train=digits, x_test=digits)
        return str(scratch)
    if folder.exists():
        return str(folder)
    if dataset == "videos":
        names = [f"{n // 1000}/{n}.mp4" for n in numbers]
        return str(copies(footage(scratch / "clip.mp4", 60, 360, 640), folder, names))
    if dataset == "arrays":
        folder.mkdir()
        np.save(folder / "field.npy", field(400, 256, 256))
        return str(folder)
    if dataset == "ucf101":
        names = [f"A{n // 25}/v_A{n // 25}_g{n % 25 + 1:02}_c01.avi" for n in numbers]
        return str(copies(footage(scratch / "clip.avi", 160, 240, 320), folder, names))
    if dataset == "kitti":
        names = [f"day/drive_{n}_sync/image_02/data" for n in numbers]
        return str(copies(footage(scratch / "drive", 40, 375, 1242), folder, names))
    if dataset == "vimeo90k":
        names = [f"{n // 10:05}/{n % 10:04}" for n in numbers]
        copies(footage(scratch / "septuplet", 7, 256, 448), folder / "sequences", names)
        (folder / "sep_trainlist.txt").write_text("\n".join(names))
        return str(folder)
    return ""
