"""Exact frames where the answer can be known: steady motion, overlays and black bars.

This stage has no weights. It corrects the frame that the network drew, and leaves it alone
wherever the last frames prove nothing. `docs/steady-motion.md` explains how.

    history = begin(canvas, first_frame)
    history = remember(canvas, history, next_frame, gap)
    findings = study(canvas, history, motion)
    image = draw(canvas, history, findings, image, flow, time)
"""

from fdtn_tf.drawing.steady.findings import Findings, known_mask, known_motion, study
from fdtn_tf.drawing.steady.history import begin, remember, shortened
from fdtn_tf.drawing.steady.paint import draw

__all__ = [
    "Findings",
    "begin",
    "draw",
    "known_mask",
    "known_motion",
    "remember",
    "shortened",
    "study",
]
