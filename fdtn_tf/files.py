"""Outputs that appear whole or not at all, users' text files, and the cache's place."""

import codecs
import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import platformdirs

from fdtn_tf.errors import FdtnError

_DRAFT = ".staged-"


def cache_folder() -> Path:
    """For what can be made again, so that a full or read-only disk there costs only time."""
    return Path(os.environ.get("FDTN_CACHE_DIR") or platformdirs.user_cache_dir("fdtn-tf"))


def user_path(*parts: str | os.PathLike[str]) -> Path:
    """A path as a user wrote it. `~` is a home folder only where a shell would take it for one."""
    return Path(os.path.expanduser(Path(*parts)))  # noqa: PTH111 (Path's own fails on `~name.mp4`)


def check_apart(path: Path, source: Path) -> None:
    """Refuses an output `path` that is the input `source`, or a folder above it."""
    holders = filter(os.path.exists, (source.resolve(), *source.resolve().parents))  # Not a URL.
    if path.exists() and any(map(path.samefile, holders)):
        raise FdtnError(f"The output {path} would replace the input. Choose another path.")


def check_free(path: Path, overwrite: bool) -> None:
    """Refuses to replace anything but an empty folder unless `overwrite` is set."""
    if str(path) == "-":
        raise FdtnError("Only `fdtn retime` writes to standard output (`-`). Name a file.")
    taken = any(path.iterdir()) if path.is_dir() else path.exists()
    if taken and not overwrite:
        raise FdtnError(f"{path} exists. Choose another path, or pass --overwrite to replace it.")


@contextlib.contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yields a scratch path with the name of `path`, and moves it there if the block succeeds."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=_DRAFT, dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        yield draft
        draft.replace(path)


@contextlib.contextmanager
def staged_in(folder: Path, outdated: Iterable[Path]) -> Iterator[Path]:
    """Yields a scratch folder. If the block succeeds, its files replace `outdated` in `folder`.

    The folder itself stays, since it may be the one that a shell is in.
    """
    with tempfile.TemporaryDirectory(prefix=_DRAFT, dir=folder) as scratch:
        yield Path(scratch)
        for file in outdated:
            file.unlink()
        for file in Path(scratch).iterdir():
            file.replace(folder / file.name)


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
