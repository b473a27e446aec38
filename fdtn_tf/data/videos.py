"""`videos`: the user's own folder of video files, frame folders and `.npy` files."""

from pathlib import Path

from fdtn_tf.config import DataConfig
from fdtn_tf.data import splits
from fdtn_tf.data.library import Library
from fdtn_tf.errors import mismatch
from fdtn_tf.media.read import find_footage


def sampler(config: DataConfig, split: str) -> Library:
    """With `validation_dir`, that folder is held out, and all of `data_dir` is for training."""
    if config.validation_dir:
        folder = config.data_dir if split in ("train", "all") else config.validation_dir
        return splits.whole(config, split, folder, _names(folder))
    return splits.library(config, split, _names(config.data_dir))


def _names(folder: str) -> list[str]:
    root = Path(folder).expanduser()
    expected = "a folder of videos or frame folders"
    if not folder:
        raise mismatch("data_dir", expected, "none")
    names = find_footage(root)
    if not names:
        fault = "has none" if root.exists() else "is missing"
        raise mismatch("data_dir", expected, f"{folder}, which {fault}")
    return names
