"""The run folder: what a training run stores, and where."""

import contextlib
import dataclasses
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from fdtn_tf import catalog, files, presets
from fdtn_tf.config import FORMAT_1_LOCAL, RunConfig
from fdtn_tf.errors import FdtnError, check_version, mismatch
from fdtn_tf.seen import Seen

FORMAT_VERSION = 3

_LOCK_FILE = ".lock"

# A run can be extended, and its data can move.
_MAY_CHANGE = ("train_steps", "validate_every", "data_dir", "validation_dir", "stills_dir")


@dataclasses.dataclass(frozen=True)
class Run:
    """The files of one training run. The folder need not exist yet."""

    folder: Path

    @property
    def config_file(self) -> Path:
        """The settings and the format version."""
        return self.folder / "config.json"

    @property
    def seen_file(self) -> Path:
        """The record of the files that the run has trained and validated on, if there are any."""
        return self.folder / "seen.json"

    @property
    def weights(self) -> Path:
        """The weights that scored best in validation."""
        return self.folder / "best.weights.h5"

    @property
    def checkpoint(self) -> Path:
        """The newest weights, with the optimiser and the step."""
        return self.folder / "checkpoint.weights.h5"

    @property
    def metrics(self) -> Path:
        """One line of JSON per validation."""
        return self.folder / "metrics.jsonl"

    @property
    def samples(self) -> Path:
        """A picture of the truth, the prediction and the error on validation clips."""
        return self.folder / "samples.png"

    @property
    def tensorboard(self) -> Path:
        """The folder of TensorBoard's events."""
        return self.folder / "tensorboard"

    def exists(self) -> bool:
        """Whether the folder holds a run."""
        return self.config_file.is_file()

    def read_config(self) -> RunConfig:
        """The run's settings.

        Raises:
            FdtnError: If the file is damaged, or from a newer release.
        """
        try:
            stored = json.loads(self.config_file.read_bytes())
            version, settings = stored["format_version"], dict(stored["settings"])
        except (ValueError, KeyError, TypeError) as error:
            raise FdtnError(f"{self.config_file} is not the config of a run: {error}") from error
        check_version(self.config_file, version, FORMAT_VERSION)
        if version == 1 and settings.get("arch") == "fdtn_local":
            settings |= FORMAT_1_LOCAL
        return dataclasses.replace(catalog.configure(**settings), seen=self._read_seen())

    def write_config(self, config: RunConfig) -> None:
        """Replaces the settings and the record of what was seen, each atomically."""
        if config.seen:
            files.write_text(self.seen_file, json.dumps(config.seen.to_stored()))
        else:
            self.seen_file.unlink(missing_ok=True)
        stored = {"format_version": FORMAT_VERSION, "settings": config.flat()}
        files.write_text(self.config_file, json.dumps(stored, indent=2) + "\n")

    def read_metrics(self) -> list[dict[str, Any]]:
        """One row per validation, oldest first; none before the first."""
        lines = self.metrics.read_text().splitlines() if self.metrics.exists() else []
        return [json.loads(line) for line in lines]

    def write_metrics(self, rows: list[dict[str, Any]]) -> None:
        """Replaces all rows, atomically."""
        files.write_text(self.metrics, "".join(json.dumps(row) + "\n" for row in rows))

    def check_same(self, config: RunConfig) -> None:
        """Refuses settings that the run in this folder did not have."""
        stored = self.read_config().flat() if self.exists() else config.flat()
        for name, wanted in config.flat().items():
            if stored.get(name) != wanted and name not in _MAY_CHANGE:
                raise FdtnError(
                    f"{self.folder} holds a run with {name}={stored.get(name)}, not {wanted}."
                    " Choose another --run_dir, or pass --overwrite to restart."
                )

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """Holds the folder for one trainer. The system releases the lock of a killed one."""
        is_new = not self.folder.exists()
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self.folder / _LOCK_FILE, blocking=False)
        try:
            lock.acquire()
        except filelock.Timeout as error:
            raise FdtnError(f"Another process is training in {self.folder}.") from error
        try:
            files.remove_drafts(self.folder)
            yield
        finally:
            is_unused = is_new and list(self.folder.glob("*")) == [self.folder / _LOCK_FILE]
            if is_unused:  # A run that was refused leaves nothing.
                shutil.rmtree(self.folder, ignore_errors=True)
            lock.release()

    def clear(self) -> None:
        """Removes what training wrote, and nothing else."""
        shutil.rmtree(self.tensorboard, ignore_errors=True)
        for file in (self.checkpoint, self.weights, self.metrics, self.samples, self.config_file):
            file.unlink(missing_ok=True)
        self.seen_file.unlink(missing_ok=True)

    def _read_seen(self) -> Seen:
        try:
            stored = json.loads(self.seen_file.read_bytes()) if self.seen_file.exists() else {}
            return Seen.from_stored(stored)
        except (ValueError, TypeError, AttributeError) as error:
            raise FdtnError(f"{self.seen_file} is damaged: {error}") from error


def find_run(source: str | Path) -> Run:
    """The run folder of a preset's name, or the one at a path."""
    run = Run(presets.locate(source))
    if not run.exists():
        expected = f"a preset ({', '.join(presets.PREDICTORS)}) or a run folder with config.json"
        raise mismatch("Model", expected, source)
    return run
