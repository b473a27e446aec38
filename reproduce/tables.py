"""The papers' tables in Markdown, with our figures beside the published ones."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fdtn_tf import files
from reproduce import published, study
from reproduce.plan import SYNTHETIC
from reproduce.results import FILE, Results

Rows = Iterator[Sequence[object]]  # The first is the header.
_COST = "Parameters", "Steps", "Time"
_PREFACE = f"""# Tables

Written by `python -m reproduce` from [{FILE}]({FILE}). Only columns marked “paper” are
published figures. Time is the CPU time of the whole training process. A version after a name marks
a row that was measured with that release, and has not been run again.
"""


class Scored(NamedTuple):
    """A run or a baseline on one test set."""

    name: str
    scores: Mapping[str, Any]
    cost: Sequence[object] = ("",) * len(_COST)
    release: str = ""

    def label(self, shown: str = "") -> str:
        """The name, or `shown` in its place, with the release if that is an older one."""
        return (shown or self.name) + (f" ({self.release})" if self.release else "")


def write(results: Results, folder: Path) -> None:
    """Writes `tables.md`, without the tables that have no rows."""
    tables = {
        **{f"FDTN Table 1: {name}": _fdtn(results, name) for name in SYNTHETIC},
        "FDTN ablations": _ablations(results),
        "moving_mnist_64, errors summed over a frame": _standard(results),
        "EIC Table 1: interpolators, PSNR / SSIM": _interpolators(results),
        "EIC over seeds: PSNR of each video's mean error": study.comparison(results),
        "EIC Table 2: the next frame, PSNR / SSIM / MSE": _next_frame(results),
        **{
            f"EIC Table 3: steps 1 to 4 on {name}, PSNR / SSIM": _four_frames(results, name)
            for name in published.FOUR_FRAMES
        },
    }
    text = _PREFACE
    for title, table in tables.items():
        header, *rows = table
        lines = ["| " + " | ".join(map(str, row)) + " |\n" for row in (header, *rows)]
        lines.insert(1, "|---" * len(header) + "|\n")
        text += f"\n## {title}\n\n{''.join(lines)}" if rows else ""
    files.write_text(folder / "tables.md", text)


def _scored(results: Results, names: Sequence[str], test: str) -> Iterator[Scored]:
    """Those of the runs that have been scored on `test`, and if there are any, its baselines."""
    scored = [name for name in names if test in results.runs.get(name, {}).get("scores", {})]
    for name in scored:
        run = results.runs[name]
        cost = f"{run['parameters']:,}", run["steps"], f"{run['minutes']:.1f} min"
        yield Scored(name, run["scores"][test], cost, run.get("release", ""))
    if scored:
        yield from (Scored(name, scores) for name, scores in results.baselines[test].items())


def _pair(scores: Mapping[str, Sequence[float]], step: int = 0) -> str:
    return f"{scores['psnr'][step]:.2f} / {scores['ssim'][step]:.3f}"


def _triple(scores: Mapping[str, Sequence[float]]) -> str:
    return f"{_pair(scores)} / {scores['mse'][0]:.5f}"


def _published_pair(values: Sequence[float]) -> str:
    return "{:.2f} / {:.3f}".format(*values) if values else ""


def _fdtn(results: Results, dataset: str) -> Rows:
    yield "Model", "MSE", *_COST, "MSE, paper", "Ours / paper", "Parameters, paper"
    for row in _scored(results, [f"{dataset}_{model}" for model in published.FDTN], dataset):
        model, error = row.name.removeprefix(f"{dataset}_"), row.scores["mse"]
        paper: Sequence[object] = "", "", ""
        if model in published.FDTN:
            *errors, size = published.FDTN[model]
            theirs = errors[SYNTHETIC.index(dataset)]
            paper = theirs, f"{error / theirs:.2f}", size
        yield row.label(model), f"{error:.5f}", *row.cost, *paper


def _ablations(results: Results) -> Rows:
    yield "Run", "MSE", *_COST
    stages = [f"moving_mnist_{name}" for name in ("fdtn_fc", "no_refine", "no_transform")]
    for test, names in (("moving_mnist", stages), ("morse", ["morse", "morse_no_transform"])):
        for row in _scored(results, names, test):
            label = row.label() if row.name in names else f"{test}: {row.name}"
            yield label, f"{row.scores['mse']:.5f}", *row.cost


def _standard(results: Results) -> Rows:
    yield "Model", "MSE", "MAE", "SSIM", *_COST
    models = {"moving_mnist_64_fdtn_objects": "fdtn_objects", "moving_mnist_64": "fdtn_local"}
    for row in _scored(results, list(models), "moving_mnist_64"):
        label = row.label(models.get(row.name, row.name))
        errors = (f"{row.scores[metric]:.1f}" for metric in ("frame_mse", "frame_mae"))
        yield label, *errors, f"{row.scores['ssim']:.3f}", *row.cost


def _interpolators(results: Results) -> Rows:
    yield "Model", "UCF101 triplets", *_COST, "Paper"
    for row in _scored(results, list(published.INTERPOLATORS), "triplets"):
        paper = published.INTERPOLATORS.get(row.name, ())
        yield row.label(), _pair(row.scores), *row.cost, _published_pair(paper)


def _next_frame(results: Results) -> Rows:
    yield "Run", "UCF101", "KITTI", *_COST, "UCF101, paper", "KITTI, paper"
    names = list(published.NEXT_FRAME)
    kitti = {row.name: _triple(row.scores) for row in _scored(results, names, "kitti")}
    for row in _scored(results, names, "ucf101"):
        paper = published.NEXT_FRAME.get(row.name, ())
        ours = _triple(row.scores), kitti.get(row.name, "")
        yield row.label(), *ours, *row.cost, _published_pair(paper[:2]), _published_pair(paper[2:])


def _four_frames(results: Results, test: str) -> Rows:
    yield "Run", 1, 2, 3, 4, "PSNR, paper"
    for row in _scored(results, list(published.NEXT_FRAME), test):
        paper = ", ".join(f"{value:.2f}" for value in published.FOUR_FRAMES[test].get(row.name, ()))
        yield row.label(), *(_pair(row.scores, step) for step in range(4)), paper
