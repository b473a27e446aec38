"""`videos`: the user's own folder of video files, frame folders and `.npy` files."""

from fdtn_tf import files
from fdtn_tf.config import DataConfig
from fdtn_tf.data import splits
from fdtn_tf.data.library import Library
from fdtn_tf.errors import mismatch
from fdtn_tf.media.read import find_footage


def sampler(config: DataConfig, split: str) -> Library:
    """With `validation_dir`, that folder is held out, and the rest of `data_dir` trains."""
    data_dir, validation_dir = config.data_dir, config.validation_dir
    if not validation_dir:
        return splits.library(config, split, _names("data_dir", data_dir))
    held_out = _names("validation_dir", validation_dir)
    if split in ("validation", "test"):
        return splits.whole(config, split, validation_dir, held_out)
    names = splits.outside(validation_dir, data_dir, _names("data_dir", data_dir), held_out)
    return splits.whole(config, split, data_dir, names)


def _names(flag: str, folder: str) -> list[str]:
    root = files.user_path(folder)
    expected = "a folder of videos or frame folders"
    if not folder:
        raise mismatch(flag, expected, "none")
    names = find_footage(root)
    if not names:
        fault = "has none" if root.exists() else "is missing"
        raise mismatch(flag, expected, f"{folder}, which {fault}")
    return names
