"""The papers' tables in Markdown, with our figures beside the published ones."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from fdtn_tf import files
from reproduce import published
from reproduce.experiment import Result
from reproduce.plan import SYNTHETIC

Results = Mapping[str, Result]
Rows = Iterator[Sequence[Any]]  # The first is the header.
_COST = "Parameters", "Steps", "Time"


def write(results: Results, folder: Path) -> None:
    tables = {
        **{f"FDTN Table 1: {name}": _fdtn(results, name) for name in SYNTHETIC},
        "FDTN ablations": _ablations(results),
        "moving_mnist_64, errors summed over a frame": _standard(results),
        "EIC Table 1: interpolators, PSNR / SSIM": _interpolators(results),
        "EIC Table 2: the next frame, PSNR / SSIM / MSE": _next_frame(results),
        **{
            f"EIC Table 3: steps 1 to 4 on {name}, PSNR / SSIM": _four_frames(results, name)
            for name in published.FOUR_FRAMES
        },
    }
    text = "# Tables\n\nWritten by `python -m reproduce`. Only columns marked “paper” are published"
    text += " figures.\nTime is the CPU time of the whole training process.\n"
    for title, table in tables.items():
        header, *rows = table
        lines = ["| " + " | ".join(map(str, row)) + " |\n" for row in (header, *rows)]
        lines.insert(1, "|---" * len(header) + "|\n")
        text += f"\n## {title}\n\n{''.join(lines)}" if rows else ""
    files.write_text(folder / "tables.md", text)


def _scored(results: Results, names: Sequence[str], test: str) -> Iterator[tuple[str, Any, list]]:
    """Name, scores and cost of each run that has been scored, and then of the baselines."""
    runs = [name for name in names if test in results.get(name, {}).get("scores", {})]
    for name in runs:
        run = results[name]
        cost = [f"{run['parameters']:,}", run["steps"], f"{run['cpu_seconds'] / 60:.1f} min"]
        yield name, run["scores"][test]["model"], cost
    for name, scores in results[runs[0]]["scores"][test]["baselines"].items() if runs else ():
        yield name, scores, [""] * len(_COST)


def _pair(scores: Mapping[str, Sequence[float]], step: int = 0) -> str:
    return f"{scores['psnr'][step]:.2f} / {scores['ssim'][step]:.3f}"


def _triple(scores: Mapping[str, Sequence[float]]) -> str:
    return f"{_pair(scores)} / {scores['mse'][0]:.5f}"


def _published_pair(values: Sequence[float]) -> str:
    return "{:.2f} / {:.3f}".format(*values) if values else ""


def _fdtn(results: Results, dataset: str) -> Rows:
    yield "Model", "MSE", *_COST, "MSE, paper", "Parameters, paper"
    for run, scores, cost in _scored(results, [f"{dataset}_{m}" for m in published.FDTN], dataset):
        *errors, size = published.FDTN.get(name := run.removeprefix(f"{dataset}_"), [""] * 3)
        yield name, f"{scores['mean']['mse']:.5f}", *cost, errors[SYNTHETIC.index(dataset)], size


def _ablations(results: Results) -> Rows:
    yield "Run", "MSE", *_COST
    stages = [f"moving_mnist_{name}" for name in ("fdtn_fc", "no_refine", "no_transform")]
    for test, names in (("moving_mnist", stages), ("morse", ["morse", "morse_no_transform"])):
        for name, scores, cost in _scored(results, names, test):
            yield (
                name if name in names else f"{test}: {name}",
                f"{scores['mean']['mse']:.5f}",
                *cost,
            )


def _standard(results: Results) -> Rows:
    yield "Model", "MSE", "MAE", "SSIM", *_COST
    for name, scores, cost in _scored(results, ["moving_mnist_64"], "moving_mnist_64"):
        mean, name = scores["mean"], name.replace("moving_mnist_64", "fdtn_local")
        errors = (f"{mean[metric]:.1f}" for metric in ("frame_mse", "frame_mae"))
        yield name, *errors, f"{mean['ssim']:.3f}", *cost


def _interpolators(results: Results) -> Rows:
    yield "Model", "UCF101 triplets", *_COST, "Paper"
    for name, scores, cost in _scored(results, list(published.INTERPOLATORS), "triplets"):
        yield name, _pair(scores), *cost, _published_pair(published.INTERPOLATORS.get(name, ()))


def _next_frame(results: Results) -> Rows:
    yield "Run", "UCF101", "KITTI", *_COST, "UCF101, paper", "KITTI, paper"
    names = list(published.NEXT_FRAME)
    kitti = {name: _triple(scores) for name, scores, _ in _scored(results, names, "kitti")}
    for name, scores, cost in _scored(results, names, "ucf101"):
        paper = published.NEXT_FRAME.get(name, ())
        ours = _triple(scores), kitti.get(name, "")
        yield name, *ours, *cost, _published_pair(paper[:2]), _published_pair(paper[2:])


def _four_frames(results: Results, test: str) -> Rows:
    yield "Run", 1, 2, 3, 4, "PSNR, paper"
    for name, scores, _ in _scored(results, list(published.NEXT_FRAME), test):
        paper = ", ".join(f"{value:.2f}" for value in published.FOUR_FRAMES[test].get(name, ()))
        yield name, *(_pair(scores, step) for step in range(4)), paper
