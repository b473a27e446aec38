"""`fdtn predict` on arrays that are not plain pictures `[T, H, W, C]`."""

from pathlib import Path

import numpy as np

from fdtn_tf import files
from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.media import arrays, axes, read, write
from fdtn_tf.media.frames import same_with_channels
from fdtn_tf.runtime.field_predictor import is_field
from fdtn_tf.runtime.predictor import Predictor


def holds_arrays(origin: Path) -> bool:
    """Whether `origin` is a `.npy` or `.npz` file, or a folder of them that has no images."""
    if not origin.is_dir():
        return origin.suffix.lower() in arrays.SUFFIXES and origin.exists()
    suffixes = {file.suffix.lower() for file in origin.iterdir()}
    return bool(suffixes & set(arrays.SUFFIXES)) and not suffixes & read.IMAGE_SUFFIXES


def write_future(
    predictor: Predictor,
    sequences: list[arrays.FieldSequence],
    output: Path,
    steps: int,
    field: bool,
) -> None:
    """Writes the `steps` frames that follow each of `sequences`, with the axes that those have.

    Args:
        predictor: The model.
        sequences: What the input holds. Several of them give an axis N.
        output: A `.npy` file. One sequence of pictures can also go to any other form.
        steps: Frames per sequence.
        field: Whether to take the values as a field even if they could be pictures.
    """
    description, first = predictor.description, sequences[0]

    def newest(sequence: arrays.FieldSequence) -> np.ndarray:
        length = sequence.shape[0]
        seen = sequence.read(max(0, length - description.context), length)
        if description.frame_shape and not (field or description.takes_fields):
            return same_with_channels(seen, description.frame_shape[2])
        return seen

    if output.suffix.lower() != ".npy" or output.is_dir():
        seen = newest(first)
        if len(sequences) > 1 or is_field(description, seen, field or None):
            raise FdtnError(
                f"{output} can show one sequence of pictures, with floats only as values in [0, 1]."
                " Write to a .npy file, which keeps the units."
            )
        write.write_frames(output, predictor.iterate(seen, steps), steps)
        return
    for other in sequences:
        if other.shape[1:] != first.shape[1:]:
            raise mismatch(
                f"Frames of {other.name}", f"{first.shape[1:]}, as the first", other.shape[1:]
            )
    # Without an axis of channels it is no picture.
    field = field or ("C" not in first.axes and not description.frame_shape)
    order = "T" * ("T" not in first.axes) + first.axes
    order = "N" * ("N" not in order and len(sequences) > 1) + order
    order += "C" * ("C" not in order and first.shape[3] > 1)
    with files.staged(output) as draft:
        future = None
        for number, sequence in enumerate(sequences):
            frames = predictor.iterate(newest(sequence), steps, field=field or None)
            for step, frame in enumerate(frames):
                if future is None:
                    future = _open(draft, order, (len(sequences), steps, *frame.shape), frame.dtype)
                future[number, step] = frame
        del future  # Closes the file.


def _open(file: Path, order: str, shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """A new file with the axes in `order`, as a view of `shape` `[N, T, H, W, C]`."""
    stored = tuple(shape[axes.STANDARD.index(axis)] for axis in order)
    # A memory map that meets a full disk kills the process, so the room is taken first.
    with file.open("wb") as stream:
        np.save(stream, np.broadcast_to(np.zeros((), dtype), stored))
    return axes.to_standard(np.load(file, mmap_mode="r+"), order)
