"""One run, trained and scored through the command line, with its result kept in its folder."""

import dataclasses
import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fdtn_tf import FdtnError, catalog, files
from fdtn_tf.runs import Run

Result = dict[str, Any]
Tests = dict[str, list[str]]  # The flags of `fdtn evaluate` for each test set.


@dataclasses.dataclass(frozen=True)
class Experiment:
    folder: Path
    flags: list[str]
    tests: Tests
    needs: tuple["Experiment", ...] = ()  # Those whose run folders its training reads.
    start: "Experiment | None" = None  # Its first stage, whose steps and time count as its own.

    @property
    def name(self) -> str:
        """That of its folder, and of its row in the results."""
        return self.folder.name

    def starting_from(self, start: "Experiment") -> "Experiment":
        """This experiment as the second stage of `start`, whose best weights it begins with."""
        flags = [*self.flags, f"--init_from={start.folder}"]
        return dataclasses.replace(self, flags=flags, start=start)

    def result(self) -> Result | None:
        """None until it has been trained, and scored on the test data as it is now."""
        record = self._current()
        return record if record.get("scores") else None

    def train(self, steps: int | None = None) -> None:
        record = self._read()
        if "flags" in record and record["flags"] == self.request(steps):
            return
        if self.start:
            self.start.train(steps)
        print(f"Training {self.name}", file=sys.stderr)
        before = _child_seconds()
        try:
            _fdtn("train", *self.request(steps), f"--run_dir={self.folder}")
        finally:  # An interrupted run's time counts too.
            record = {"cpu_seconds": record.get("cpu_seconds", 0) + _child_seconds() - before}
            self._write(record)
        run = Run(self.folder)
        config = run.read_config()
        network = catalog.resolve("fdtn_tf.models.storage:create")(config)
        size = {"parameters": network.count_params(), "steps": run.read_metrics()[-1]["step"]}
        if self.start:
            record["start"] = self.start._read()
        self._write(record | size | {"flags": self.request(steps), "scores": {}})

    def score(self) -> None:
        record = self._current()
        for name, flags in self.tests.items():
            if name not in record["scores"]:
                scores = json.loads(_fdtn("evaluate", f"--model={self.folder}", *flags))
                (scores["model"],) = scores.pop("models").values()
                record["scores"][name] = scores
                record.setdefault("scored_on", {})[name] = _fingerprint(flags)
                self._write(record)

    def request(self, steps: int | None = None) -> list[str]:
        """The flags, with the flagfile's lines in place of its name."""
        lines = files.read_lines(Path(self.flags[0].removeprefix("--flagfile=")))
        shortened = [f"--train_steps={steps}"] if steps else []
        return [line for line in lines if line.startswith("--")] + self.flags[1:] + shortened

    def _current(self) -> Result:
        """The record without the scores of those tests whose flags or files have changed."""
        record = self._read()
        for name in record.get("scores", {}).keys() & self.tests.keys():
            if record.get("scored_on", {}).get(name) != _fingerprint(self.tests[name]):
                del record["scores"][name]
        return record

    def _read(self) -> Result:
        file = self.folder / "result.json"
        return json.loads(file.read_text()) if file.exists() else {}

    def _write(self, record: Result) -> None:
        files.write_text(self.folder / "result.json", json.dumps(record))


def _fingerprint(flags: Sequence[str]) -> str:
    """A hash of `flags`, and of the name, size and time of change of each file in `--data_dir`."""
    state: list[object] = [*flags]
    for flag in flags:
        name, _, value = flag.partition("=")
        if name == "--data_dir" and value:
            root = files.user_path(value)
            walk = os.walk(root, followlinks=True)
            below = [Path(folder, file) for folder, _, names in walk for file in names]
            for file in filter(Path.is_file, [root, *sorted(below)]):
                state.append((str(file), file.stat().st_size, file.stat().st_mtime_ns))
    return hashlib.sha256(repr(state).encode()).hexdigest()


def _fdtn(*arguments: str) -> str:
    command = [sys.executable, "-m", "fdtn_tf", *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        raise FdtnError(f"`fdtn {' '.join(arguments)}` failed.")
    return done.stdout


def _child_seconds() -> float:
    return os.times().children_user + os.times().children_system
