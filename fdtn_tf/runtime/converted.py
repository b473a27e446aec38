"""Run folders as TFLite models, which predict many times faster than TensorFlow's graphs."""

import contextlib
import hashlib
import os
import sys
from pathlib import Path

from fdtn_tf import catalog, files
from fdtn_tf.runs import Run

_PACKAGE = Path(__file__).parents[1]


def converted(run: Run, target: str) -> bytes:
    """The run's best weights as a TFLite model. Only the first call needs TensorFlow.

    The cache keeps one file per run folder and target, until the run or this package changes.
    The file ends in a checksum, and a damaged one is made again.
    """
    place = _digest([os.fsencode(run.folder.resolve()), target.encode()])
    file = files.cache_folder() / "models" / f"{place}-{(state := _state(run))}.tflite"
    with contextlib.suppress(OSError):
        content, _, checksum = file.read_bytes().rpartition(b"\n")
        if checksum == _digest([content]).encode():
            return content
    content = catalog.resolve(catalog.RUN_CONVERTER)(run, target)
    if _state(run) == state:  # A trainer may have written better weights meanwhile.
        with contextlib.suppress(OSError), files.staged(file) as draft:
            for outdated in file.parent.glob(f"{place}-*"):
                outdated.unlink()
            draft.write_bytes(content + b"\n" + _digest([content]).encode())
    return content


def _state(run: Run) -> str:
    parts = [run.config_file, run.seen_file, run.weights, *sorted(_PACKAGE.rglob("*.py"))]
    network = catalog.architecture(run.read_config().arch).factory
    if not isinstance(network, str):  # A user's own, whose code can change too.
        source = getattr(sys.modules.get(network.__module__), "__file__", None)
        parts += [Path(source)] if source else []
    return _digest([part.read_bytes() for part in parts if part.exists()])


def _digest(parts: list[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:24]
