"""The papers' figures, on generated test clips. Each is drawn once its runs are there."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import fdtn_tf
from fdtn_tf import catalog, files
from fdtn_tf.data.batches import batch_maker
from fdtn_tf.evaluation.pictures import panels
from reproduce.plan import PREDICTORS, SYNTHETIC, Data, gan_name

Runs = Mapping[str, Path]


def write(runs: Runs, data: Data, folder: Path) -> None:
    def ready(prefix: str, names: Sequence[str]) -> Runs:
        found = {name: runs[prefix + name] for name in names if prefix + name in runs}
        return found if len(found) == len(names) else {}

    figures = {}
    if models := ready("", ["morse", "morse_no_transform"]):
        figures["fdtn_2"] = _morse(models)
    for dataset in SYNTHETIC:
        if models := ready(f"{dataset}_", PREDICTORS):
            figures[f"fdtn_3_{dataset}"] = _rollouts(models, _clip(dataset, data.mnist, 8), 1)
    if models := ready("moving_mnist_", [*PREDICTORS, "no_refine", "no_transform"]):
        figures["fdtn_4"] = _rollouts(models, _clip("moving_mnist", data.mnist, 48), 3)
    if models := ready("", ["gan", gan_name("dvf", 0.1), gan_name("sepconv", 0.1)]):
        figures["eic_2"] = _error_maps(models)
    for name, figure in figures.items():
        with files.staged(folder / f"{name}.png") as draft:
            figure.savefig(draft, dpi=90)


def _clip(dataset: str, data_dir: str, horizon: int, **size: int) -> np.ndarray:
    config = catalog.configure(dataset=dataset, data_dir=data_dir, horizon=horizon, **size)
    return batch_maker(config.data, "test")(0)[0]


def _labelled(rows: Mapping[str, np.ndarray], caption: str, width: float) -> Figure:
    height, across = next(iter(rows.values())).shape[:2]
    figure = Figure((width + 1.3, width * len(rows) * height / across + 0.5), layout="constrained")
    axes = figure.subplots()
    axes.imshow(np.vstack(list(rows.values())))
    axes.set(xticks=[], xlabel=caption)
    axes.set_yticks((np.arange(len(rows)) + 0.5) * height, list(rows))
    return figure


def _rollouts(models: Runs, clip: np.ndarray, every: int) -> Figure:
    truth = clip[2:]
    rows: dict[str, np.ndarray] = {}
    for name, run in models.items():
        future = fdtn_tf.load(run).predict(clip[:2], len(truth))
        tiles = panels(truth, future)[:, every - 1 :: every]
        rows |= {"truth": np.hstack(tiles[0]), name: np.hstack(tiles[1])}
    caption = f"steps {every}, {2 * every}, … {len(truth)} after two seed frames"
    return _labelled(rows, caption, 0.6 * len(truth) / every)


def _morse(models: Runs) -> Figure:
    clip = _clip("morse", "", 18)
    figure = Figure((8, 6), layout="constrained")
    *pictures, phases = figure.subplots(4, height_ratios=[1, 1, 1, 2])
    shown = {"truth, below its two noisy seeds": clip}
    for (name, run), stage in zip(models.items(), ("after", "before"), strict=True):
        predictor = fdtn_tf.load(run)
        shown[name] = np.concatenate([clip[:2], predictor.predict(clip[:2], 18)])
        real, imag = predictor.observe(clip[None, :2]).state["r"][0, :, 0]
        sizes, label = 12 * np.hypot(real, imag) ** 8, f"{stage} the Transform Model"
        phases.scatter(range(len(real)), np.arctan2(imag, real), sizes, lw=0, label=label)
    for axes, (title, frames) in zip(pictures, shown.items(), strict=True):
        axes.imshow(frames[:, 0, :, 0], "gray", vmin=0, vmax=1, aspect="auto")
        axes.set(title=title, xticks=[], ylabel="time")
    phases.set(xlabel="frequency (the smaller a dot, the more R damps it)", ylabel="phase of R")
    phases.legend()
    return figure


def _error_maps(models: Runs) -> Figure:
    clip, rows = _clip("scenes", "", 4, height=160, width=208, channels=3), {}
    for name, run in models.items():
        tiles = panels(clip[6:], fdtn_tf.load(run).predict(clip[:6], 4))[:, 1::2]
        rows[name] = np.hstack([tile for step in tiles.swapaxes(0, 1) for tile in step])
    return _labelled(rows, "truth, prediction and error at step 2, and at step 4", 10)
