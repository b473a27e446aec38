"""The figures behind the tables, in one small file that outlives the run folders."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any, Self

from fdtn_tf import FdtnError, files
from reproduce.experiment import Experiment, Result

FILE = "results.json"
_MEANS = "mse", "frame_mse", "frame_mae", "ssim"  # What the tables show of generated clips.
_PER_STEP = "mse", "psnr", "video_psnr", "ssim"  # And of footage.
_DIGITS = 7  # Significant digits: more than any table prints.


@dataclasses.dataclass
class Results:
    """What has been measured so far, on any machine.

    Attributes:
        runs: For each experiment the `flags` of each stage of training, its `parameters`, `steps`,
            CPU `minutes`, and `scores` by test set. A run with a `release` was made by that older
            release, and has only the figures that its tables printed.
        baselines: For each test set, the scores of the methods that need no model.
    """

    runs: dict[str, dict[str, Any]] = dataclasses.field(default_factory=dict)
    baselines: dict[str, dict[str, Any]] = dataclasses.field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Self:
        """The results in `folder`, which are empty if it has none."""
        file = folder / FILE
        try:
            return cls(**json.loads(file.read_bytes())) if file.exists() else cls()
        except (ValueError, TypeError) as error:
            raise FdtnError(f"{file} does not hold results: {error}") from error

    def write(self, folder: Path) -> None:
        """Writes a line per run, so that a rerun changes one line."""
        groups = []
        for group, rows in dataclasses.asdict(self).items():
            lines = [f"  {json.dumps(name)}: {json.dumps(rows[name])}" for name in sorted(rows)]
            groups.append(f' "{group}": {{\n' + ",\n".join(lines) + "\n }")
        files.write_text(folder / FILE, "{\n" + ",\n".join(groups) + "\n}\n")

    def update(self, name: str, result: Result) -> None:
        """Replaces the row of the experiment `name`, and the baselines of its test sets."""
        scores = {}
        for test, summary in result["scores"].items():
            on_footage = summary["dataset"] == "videos"
            scores[test] = _essentials(summary["model"], on_footage)
            self.baselines[test] = {
                method: _essentials(values, on_footage)
                for method, values in summary["baselines"].items()
            }
        stages = [result["start"], result] if "start" in result else [result]
        self.runs[name] = {
            "flags": [_portable(stage["flags"]) for stage in stages],
            "parameters": result["parameters"],
            "steps": sum(stage["steps"] for stage in stages),
            "minutes": round(sum(stage["cpu_seconds"] for stage in stages) / 60, 1),
            "scores": scores,
        }

    def has(self, experiment: Experiment) -> bool:
        """Whether its row was made with the flags that it has now, and has all its test sets."""
        row = self.runs.get(experiment.name, {})
        stages = [experiment.start, experiment] if experiment.start else [experiment]
        same_flags = row.get("flags") == [_portable(stage.request()) for stage in stages]
        return same_flags and experiment.tests.keys() <= row["scores"].keys()


def _portable(flags: Sequence[str]) -> str:
    """`flags` without the folders of the data, and with the names of other runs for their paths."""
    kept = []
    for flag in flags:
        name, _, value = flag.partition("=")
        if name in ("--interpolator", "--init_from"):
            kept.append(f"{name}={PurePath(value).name}")
        elif not name.endswith("_dir"):
            kept.append(flag)
    return " ".join(kept)


def _essentials(scores: Mapping[str, Any], on_footage: bool) -> dict[str, Any]:
    if not on_footage:
        return {name: _rounded(scores["mean"][name]) for name in _MEANS}
    return {name: list(map(_rounded, scores[name])) for name in _PER_STEP if name in scores}


def _rounded(value: float) -> float:
    return float(f"{value:.{_DIGITS}g}")
