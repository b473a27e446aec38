"""A scoreboard as one HTML page that needs no other file.

Names stand in the page's text and never in its pictures, so that the browser finds their fonts.
"""

import base64
import io
import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import jinja2
import numpy as np
from matplotlib.figure import Figure

from fdtn_tf import files
from fdtn_tf.evaluation import pictures, table
from fdtn_tf.evaluation.scoreboard import Case, Scoreboard

# Okabe and Ito's, which colour-blind readers can tell apart.
_MODEL_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
_REFERENCE_COLOUR = "#666666"
_CURVES = "psnr", "ssim", "ms_ssim", "rmse", "mse"
_MOST_STEPS = 12  # Of an animation, to keep the page small.
_MOST_ROWS = 200  # Of the lists of sources.
_WIDEST_PANEL = 640  # Pixels.
_WEBP_QUALITY = 92
_ARROWS = 14  # Along the shorter side, at most.
_ARROW_FRAMES = 4  # An arrow is as long as the motion of this many frames.


class _View(NamedTuple):
    """One model on one clip."""

    model: str
    case: Case
    panels: dict[str, list[str]]  # For each of `pictures.PANELS`, an image per shown step.
    motion: str | None


def write_report(board: Scoreboard, file: Path) -> None:
    """Writes the tables, the curves, and animations of the first and the worst clips to `file`."""
    summary = board.summary()
    rows, columns = table.rows(summary), table.columns(summary)
    # The other baselines are so far off that their curves would flatten the rest.
    colours = [*itertools.islice(itertools.cycle(_MODEL_COLOURS), len(board.models))]
    lines = list(zip(rows, [*colours, _REFERENCE_COLOUR], strict=False))
    curves = [name for name in _CURVES if name in columns and (name != "mse" or not board.scale)]
    is_line = board.first[0].truth.shape[1] == 1
    steps = [0] if is_line else pictures.shown_steps(summary["steps"], _MOST_STEPS)
    sources = sorted(summary["sources"].items(), key=lambda row: min(row[1]["gain_db"].values()))
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        summary=summary,
        rows=rows,
        columns=columns,
        baselines=table.BASELINES,
        reference=board.reference,
        noun="sequence" if board.scale else "video",
        lines=lines,
        curves={columns[name].title: _curve(name, lines) for name in curves},
        sources=sources,
        most_rows=_MOST_ROWS,
        steps=[step + 1 for step in steps],
        is_line=is_line,
        error_range=pictures.ERROR_RANGE * (board.scale.span[0] if board.scale else 1),
        first=[[_view(board, name, case, steps) for name in board.models] for case in board.first],
        worst={
            name: [_view(board, name, case, steps) for case in cases]
            for name, cases in board.worst.items()
        },
    )
    # A file name need not be valid Unicode.
    files.write_text(file, page.encode(errors="replace").decode())


def _curve(metric: str, lines: Sequence[tuple[table.Row, str]]) -> str:
    figure = Figure((3.4, 2.6), layout="constrained")
    axes = figure.subplots()
    for row, colour in lines:
        values = np.array(row.scores[metric], float)
        style = "-" if row.is_model else "--"
        axes.plot(range(1, len(values) + 1), values, color=colour, linestyle=style, marker=".")
    axes.set(title=table.COLUMNS[metric].title, xlabel="step")
    axes.locator_params("x", integer=True, min_n_ticks=1)
    axes.grid(alpha=0.3)
    return _embedded(figure, dpi=180)


def _view(board: Scoreboard, name: str, case: Case, steps: Sequence[int]) -> _View:
    model = board.models[name]
    frames = [case.seen, case.truth, model.method(case.seen, len(case.truth))]
    if board.scale:
        frames = [board.scale.to_unit(each)[..., :1] for each in frames]
    seen, truth, prediction = frames
    tiles = pictures.panels(truth, prediction)[:, steps]
    panels = {
        title: list(map(_webp, row)) for title, row in zip(pictures.PANELS, tiles, strict=True)
    }
    motion = None
    if model.motion and truth.shape[1] > 1 and not np.isnan(seen[-1]).all():
        backdrop = np.nan_to_num(seen[-1]).clip(0, 1)
        motion = _arrows(backdrop, model.motion(case.seen), tiles.shape[2:4])
    return _View(name, case, panels, motion)


def _arrows(frame: np.ndarray, field: np.ndarray, size: Sequence[int]) -> str:
    """`field` over `frame` as arrows, in the proportions of `size` `(H, W)`."""
    height, width = frame.shape[:2]
    if (share := _ARROWS / min(field.shape[:2])) < 1:
        field = cv2.resize(field, None, fx=share, fy=share, interpolation=cv2.INTER_AREA)
    figure = Figure((3.2, 3.2 * size[0] / size[1]))
    axes = figure.add_axes((0, 0, 1, 1), xticks=[], yticks=[])
    shown = frame if frame.shape[2] == 3 else frame[..., :1].repeat(3, axis=2)
    axes.imshow(0.6 * shown, aspect="auto")
    y, x = (
        (np.arange(cells) + 0.5) * side / cells - 0.5
        for cells, side in zip(field.shape, (height, width), strict=False)
    )
    style: dict[str, Any] = {"color": "cyan", "units": "dots", "width": 1.5, "angles": "xy"}
    axes.quiver(
        x, y, field[..., 1], field[..., 0], scale=1 / _ARROW_FRAMES, scale_units="xy", **style
    )
    return _embedded(figure, dpi=100)


def _webp(tile: np.ndarray) -> str:
    if (share := _WIDEST_PANEL / max(tile.shape[:2])) < 1:
        tile = cv2.resize(tile, None, fx=share, fy=share, interpolation=cv2.INTER_AREA)
    image = cv2.imencode(".webp", tile[..., ::-1], [cv2.IMWRITE_WEBP_QUALITY, _WEBP_QUALITY])[1]
    return _data_url(image.tobytes(), "webp")


def _embedded(figure: Figure, dpi: int) -> str:
    figure.savefig(image := io.BytesIO(), format="png", dpi=dpi)
    return _data_url(image.getvalue(), "png")


def _data_url(image: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"
