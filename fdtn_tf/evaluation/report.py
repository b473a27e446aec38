"""A scoreboard as one HTML page that needs no other file."""

import base64
import io
import tempfile
from fractions import Fraction
from pathlib import Path
from typing import Any

import cv2
import jinja2
import numpy as np
from matplotlib.figure import Figure

from fdtn_tf import files
from fdtn_tf.evaluation import pictures
from fdtn_tf.evaluation.methods import ScoredModel
from fdtn_tf.evaluation.scoreboard import Case, Scoreboard
from fdtn_tf.media.footage import Playback
from fdtn_tf.media.write import write_frames

_TITLES = {"mse": "MSE", "mae": "MAE", "psnr": "PSNR (dB)", "ssim": "SSIM", "ms_ssim": "MS-SSIM"}
_SUMS = {"frame_mse": "MSE per frame", "frame_mae": "MAE per frame"}
_ARROWS = 14  # Along the shorter side, at most.
_ARROW_FRAMES = 4  # An arrow is as long as the motion of this many frames.


def write_report(board: Scoreboard, file: Path) -> None:
    """Writes the table, the curves, and animations of the first and the worst clips to `file`."""
    summary = board.summary()
    rows = [*summary["models"].items(), *summary["baselines"].items()]
    sections = {"First clips": board.first, "Worst clips": board.worst}
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True).render(
        summary=summary,
        rows=rows,
        columns={k: title for k, title in (_TITLES | _SUMS).items() if k in rows[0][1]},
        # A black frame is so far off that its curve would flatten the others.
        curves=_curves([row for row in rows if row[1] is not summary["baselines"].get("black")]),
        error_range=pictures.ERROR_RANGE,
        sections={
            title: [
                (case, [_view(name, model, case) for name, model in board.models.items()])
                for case in cases
            ]
            for title, cases in sections.items()
        },
    )
    # A file name need not be valid Unicode.
    files.write_text(file, page.encode(errors="replace").decode())


def _curves(rows: list[tuple[str, Any]]) -> str:
    shown = [metric for metric in _TITLES if metric in rows[0][1] and metric != "mae"]
    figure = Figure((3.2 * len(shown), 3 + 0.2 * len(rows)), layout="constrained")
    for axes, metric in zip(figure.subplots(1, len(shown)), shown, strict=True):
        lines = [
            axes.plot(range(1, len(scores[metric]) + 1), scores[metric], marker=".")[0]
            for _, scores in rows
        ]
        axes.set(title=_TITLES[metric], xlabel="step")
        axes.locator_params("x", integer=True, min_n_ticks=1)
        axes.grid(alpha=0.3)
    names = [name.encode(errors="replace").decode() for name, _ in rows]
    for text in figure.legend(lines, names, loc="outside lower left", frameon=False).get_texts():
        text.set_parse_math(False)
    return _embedded(figure)


def _view(name: str, model: ScoredModel, case: Case) -> dict[str, str]:
    tiles = pictures.panels(case.truth, model.method(case.seen, len(case.truth)))
    with tempfile.TemporaryDirectory() as folder:
        frames, gif = np.concatenate(tiles, axis=2), Path(folder, "clip.gif")
        write_frames(gif, frames, len(frames), Playback(Fraction(4)))
        view = {"name": name, "animation": _data_url(gif.read_bytes(), "gif")}
    if model.predictor and model.description.measures_motion:
        view["motion"] = _arrows(case.seen[-1], model.predictor.motion(case.seen), tiles.shape)
    return view


def _arrows(frame: np.ndarray, field: np.ndarray, tile: tuple[int, ...]) -> str:
    """`field` over `frame` as arrows, in the size of `tile`."""
    height, width = frame.shape[:2]
    if (share := _ARROWS / min(field.shape[:2])) < 1:
        field = cv2.resize(field, None, fx=share, fy=share, interpolation=cv2.INTER_AREA)
    figure = Figure((tile[3] / 100, tile[2] / 100))
    axes = figure.add_axes((0, 0, 1, 1), xticks=[], yticks=[])
    axes.imshow(0.6 * np.broadcast_to(frame, (height, width, 3)), aspect="auto")
    y, x = (
        (np.arange(cells) + 0.5) * side / cells - 0.5
        for cells, side in zip(field.shape, (height, width), strict=False)
    )
    style: dict[str, Any] = {"color": "cyan", "units": "dots", "width": 1.5, "angles": "xy"}
    axes.quiver(
        x, y, field[..., 1], field[..., 0], scale=1 / _ARROW_FRAMES, scale_units="xy", **style
    )
    return _embedded(figure)


def _embedded(figure: Figure) -> str:
    figure.savefig(image := io.BytesIO(), format="png", dpi=100)
    return _data_url(image.getvalue(), "png")


def _data_url(image: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"
