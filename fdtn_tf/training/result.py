"""What a call of training returns. This file imports no TensorFlow."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path


@dataclasses.dataclass(frozen=True)
class TrainingResult:
    """Where a run is, and how well it did. Of several workers, only the chief has scores.

    Attributes:
        run_dir: The run folder, which `fdtn_tf.load` opens.
        best: The line of `metrics.jsonl` with the lowest `val_loss`.
        step: The number of steps that the run has taken.
        finished: Whether those are all of `train_steps`. If not, the same call resumes the run.
        gain_over_copying: The PSNR of the best weights in validation, less that of copying the last
            frame, in dB. For an interpolator it is less that of averaging the two frames.
        gain_over_start: The same over the weights that the run began with, if they still exist.
    """

    run_dir: Path
    best: Mapping[str, float]
    step: int
    finished: bool
    gain_over_copying: float | None = None
    gain_over_start: float | None = None
