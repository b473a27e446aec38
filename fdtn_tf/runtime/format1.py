"""Migrates exports of format 1. Their graphs cannot change, so what they lack is added around them.

This is the one place outside a model that knows the entries of its state: those of format 1.
"""

import numpy as np

from fdtn_tf.drawing import sharp
from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.drawing.opencv import ArrayCanvas
from fdtn_tf.runtime.signatures import NEXT, SMOOTH_ADVANCE, Arrays, Runner

_FDTNS = "fdtn_fc", "fdtn_conv", "fdtn_local"


def upgrade_description(stored: dict[str, object]) -> dict[str, object]:
    """The fields of a description of format 1, as they are called today."""
    renamed = {"any_time" if key == "leaps" else key: value for key, value in stored.items()}
    # Where the runtime draws the frame, the same maps also give a sharp one.
    gives_maps = stored.get("renderer") == "warp"
    abilities = {"sharp": gives_maps, "has_confidence": gives_maps}
    return renamed | abilities | {"measures_motion": stored["arch"] in _FDTNS}


def upgrade_runner(run: Runner, frame_shape: tuple[int, ...] | None) -> Runner:
    """`run`, with the signatures and the outputs of today's exports."""

    def upgraded(name: str, inputs: Arrays) -> Arrays:
        inputs = {key: np.asarray(value) for key, value in inputs.items()}  # Back from a GPU.
        if name == "motion":
            return {"motion": _motion(inputs, frame_shape)}
        if name not in ("advance", SMOOTH_ADVANCE) or "elapsed" not in inputs:
            return run(name, inputs)
        elapsed = inputs["elapsed"] + inputs["time"]
        if "changes" not in inputs:  # Right after `start`, only the time can pass.
            return {NEXT + "elapsed": elapsed}
        if "last" in inputs:  # The graph draws the frame itself.
            return run("advance", inputs)
        return _maps(run, inputs, elapsed, smooth=name == SMOOTH_ADVANCE)

    return upgraded


def _maps(run: Runner, state: Arrays, elapsed: np.ndarray, smooth: bool) -> Arrays:
    time = elapsed if smooth else sharp.coming_to_rest(ArrayCanvas(), elapsed)
    old = run("advance", state | {"elapsed": np.zeros_like(time), "time": time})
    exact = {"velocity": state["motions"][..., :2], "moved_for": time}
    return (old if smooth else exact) | {
        "flow": old["detail"][..., :2],
        "confidence": old["detail"][..., 2:],
        NEXT + "elapsed": elapsed,
    }


def _motion(state: Arrays, frame_shape: tuple[int, ...] | None) -> np.ndarray:
    if frame_shape is None or "motions" in state:
        field = state["motions"][..., :2]
        return field / (CELL * np.array(field.shape[1:3], np.float32))
    canvas = np.array(state["canvas"].shape[1:3], np.float32)
    if "velocity" in state:
        pixels = state["velocity"]
    else:
        real, imag = np.split(state["r"], 2, axis=1)
        r = (real + 1j * imag).sum(axis=1)
        # The lowest frequency of an axis turns once per side, so its phase cannot have wrapped.
        down = r[:, 1, 0] if canvas[0] > 1 else np.ones(len(r))
        pixels = np.angle(np.stack([down, r[:, 0, 1]], axis=1)) * canvas / (-2 * np.pi)
    return (pixels / frame_shape[:2]).astype(np.float32)[:, None, None]
