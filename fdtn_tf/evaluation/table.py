"""The table of mean scores, as the terminal and the report show it."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Column(NamedTuple):
    """A metric as a person reads it."""

    title: str
    form: str  # For `format`.
    meaning: str


COLUMNS = {
    "psnr": Column("PSNR (dB)", ".2f", "Each frame's MSE in decibels, up to 60. Higher is better."),
    "ssim": Column("SSIM", ".4f", "Likeness of local structure. 1 is a perfect match."),
    "ms_ssim": Column("MS-SSIM", ".4f", "SSIM over five scales. 1 is a perfect match."),
    "rmse": Column("RMSE", ".4g", "The root of the MSE. Lower is better."),
    "mse": Column("MSE", ".4g", "Mean squared error of a value. Lower is better."),
    "mae": Column("MAE", ".4g", "Mean absolute error of a value. Lower is better."),
    "frame_mse": Column("MSE per frame", ".4g", "Squared errors, summed over a frame."),
    "frame_mae": Column("MAE per frame", ".4g", "Absolute errors, summed over a frame."),
}
# What each baseline does, to follow "the gain over".
BASELINES = {
    "copy": "copying the last frame",
    "black": "a black frame",
    "mean": "the mean of the frames seen",
    "average": "averaging the two frames",
}
_IN_TERMINAL = "psnr", "ssim", "rmse", "mse", "mae"


class Row(NamedTuple):
    """A method with its scores, as `Scoreboard.summary` gives them."""

    name: str
    scores: Mapping[str, Any]
    is_model: bool
    is_best: bool  # Whether it has the highest PSNR of several models, as it is printed.

    @property
    def gain(self) -> str:
        """Over the reference, in dB. A baseline has none."""
        return f"{self.scores['gain_db']:+.2f}" if self.is_model else ""

    def cell(self, metric: str) -> str:
        """The mean of `metric`."""
        value = self.scores["mean"][metric]
        return format(value, ",.0f" if 1e3 <= value < 1e9 else COLUMNS[metric].form)


def rows(summary: Mapping[str, Any]) -> list[Row]:
    """The models in their given order, and then the baselines."""
    models = summary["models"]
    gains = {name: round(scores["gain_db"], 2) for name, scores in models.items()}
    best = max(gains.values()) if len(models) > 1 else None
    return [
        *(Row(name, scores, True, gains[name] == best) for name, scores in models.items()),
        *(Row(name, scores, False, False) for name, scores in summary["baselines"].items()),
    ]


def columns(summary: Mapping[str, Any]) -> dict[str, Column]:
    """Those of `COLUMNS` that every method has."""
    means = [row.scores["mean"] for row in rows(summary)]
    return {name: column for name, column in COLUMNS.items() if all(name in m for m in means)}


def as_text(summary: Mapping[str, Any]) -> str:
    """A few lines for a terminal. Names come last, where no length or script shifts a column."""
    shown = [metric for metric in columns(summary) if metric in _IN_TERMINAL]
    reference = BASELINES[next(iter(summary["baselines"]))]
    lines = [["Gain (dB)", *(COLUMNS[metric].title for metric in shown), "Method"]]
    for row in rows(summary):
        lines.append([row.gain, *map(row.cell, shown), row.name + " (best)" * row.is_best])
    width = max(len(cell) for line in lines for cell in line[:-1])
    title = (
        f"{summary['clips']:,} clips of {summary['dataset']} ({summary['split']}),"
        f" {summary['context']} frames in and {summary['steps']} out. The gain is over {reference}."
    )
    table = ("  ".join([*(cell.rjust(width) for cell in line[:-1]), line[-1]]) for line in lines)
    return "\n".join([title, *table])
