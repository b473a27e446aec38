"""What training tells the person who started it. All of it goes to stderr."""

import sys
from collections.abc import Mapping

import tensorflow as tf
from tqdm import tqdm

from fdtn_tf import nvidia
from fdtn_tf.config import RunConfig
from fdtn_tf.runs import Run
from fdtn_tf.training.result import TrainingResult
from fdtn_tf.training.validation import Validation

RESUMING = "The same command resumes it."


def say(text: str) -> None:
    """Prints a line without breaking the progress bar."""
    tqdm.write(text, sys.stderr)


def announce(
    config: RunConfig, run: Run, step: int, replicas: int, splits: Mapping[str, str]
) -> None:
    """Says what is trained, on which device, from which step, and what each split holds."""
    device = "the CPU" if nvidia.has_gpu() else "the CPU (no NVIDIA GPU was found)"
    if gpus := tf.config.list_physical_devices("GPU"):
        name = tf.config.experimental.get_device_details(gpus[0]).get("device_name", gpus[0].name)
        device = f"the GPU ({name})"
        if len(gpus) > replicas:
            device += f"; --distribute=mirrored would use all {len(gpus)}"
    copies = f", as {replicas} replicas" if replicas > 1 else ""
    say(f"Training {config.arch} on {config.data.dataset} into {run.folder}, on {device}{copies}.")
    if not gpus and nvidia.has_gpu():
        reason = nvidia.why_unused(tf.test.is_built_with_cuda())
        say(f"This machine has an NVIDIA GPU, but TensorFlow cannot use it. {reason}")
    for split, content in splits.items():
        say(f"  {split}: {content}")
    if config.data.value_range:
        limits = config.data.value_limits
        pairs = zip(limits[::2], limits[1::2], strict=True)
        say("  values: " + ", ".join(f"{low:.6g} to {high:.6g}" for low, high in pairs))
    if 0 < step < config.training.train_steps:
        say(f"Resuming at step {step:,} of {config.training.train_steps:,}.")


def report_validation(row: Mapping[str, float], validation: Validation, is_best: bool) -> None:
    """One line for a line of the metrics.

    It leaves out the training loss, which has other terms and harder clips.
    """
    gain = row["val_psnr"] - validation.reference_psnr
    parts = [f"{name} {row[name]:.4g}" for name in ("val_loss", "val_rmse") if name in row]
    parts.append(f"{gain:+.2f} dB over {validation.reference}")
    say(f"step {row['step']}: {', '.join(parts)}{' (best)' * is_best}")


def conclude(result: TrainingResult, last: int, reference: str) -> None:
    """Says whether the run has reached step `last`, and what it has gained."""
    if result.finished:
        say(f"Finished at step {result.step:,}. A higher --train_steps would extend the run.")
    else:
        say(f"Stopped early at step {result.step:,} of {last:,}, for --max_minutes. {RESUMING}")
    gains = f"{result.gain_over_copying:+.2f} dB over {reference}"
    if result.gain_over_start is not None:
        gains += f" and {result.gain_over_start:+.2f} dB over the starting weights"
    say(f"The best weights, of step {result.best['step']:,}, validate at {gains}.")
