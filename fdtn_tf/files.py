"""Outputs that appear whole or not at all."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from fdtn_tf.errors import FdtnError


def check_free(path: Path, overwrite: bool) -> None:
    """Refuses to replace anything but an empty folder unless `overwrite` is set."""
    taken = any(path.iterdir()) if path.is_dir() else path.exists()
    if taken and not overwrite:
        raise FdtnError(f"{path} exists. Choose another path, or pass --overwrite to replace it.")


@contextlib.contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yields a scratch path with the name of `path`, and moves it there if the block succeeds."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".staged-", dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        yield draft
        if draft.is_dir() and path.is_dir():
            path.rename(Path(scratch, path.name + ".replaced"))
        draft.replace(path)


def write_text(path: Path, text: str) -> None:
    with staged(path) as draft:
        draft.write_text(text, encoding="utf-8")
