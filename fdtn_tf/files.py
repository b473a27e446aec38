"""Outputs that appear whole or not at all, users' text files, and the cache's place."""

import codecs
import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from fdtn_tf.errors import FdtnError

_DRAFT = ".staged-"


def cache_folder() -> Path:
    """For what can be made again, so that a full or read-only disk there costs only time."""
    return Path(os.environ.get("FDTN_CACHE_DIR") or platformdirs.user_cache_dir("fdtn-tf"))


def check_free(path: Path, overwrite: bool) -> None:
    """Refuses to replace anything but an empty folder unless `overwrite` is set."""
    taken = any(path.iterdir()) if path.is_dir() else path.exists()
    if taken and not overwrite:
        raise FdtnError(f"{path} exists. Choose another path, or pass --overwrite to replace it.")


@contextlib.contextmanager
def staged(path: Path, replaces_folder: bool = True) -> Iterator[Path]:
    """Yields a scratch path with the name of `path`, and moves it there if the block succeeds."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=_DRAFT, dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        yield draft
        if replaces_folder and draft.is_dir() and path.is_dir():
            path.rename(Path(scratch, path.name + ".replaced"))
        draft.replace(path)


def remove_drafts(folder: Path) -> None:
    """Clears away what a killed process left of `staged`."""
    for scratch in folder.glob(f"{_DRAFT}*"):
        shutil.rmtree(scratch, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    """Writes UTF-8 text that appears whole or not at all."""
    with staged(path) as draft:
        draft.write_text(text, encoding="utf-8")


def read_lines(path: Path) -> list[str]:
    """The lines of a user's text file that are not blank, as any editor saves it."""
    data = path.read_bytes()
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise FdtnError(f"{path} is not UTF-8 text: save it as UTF-8.") from error
    return [line.strip() for line in text.splitlines() if line.strip()]
