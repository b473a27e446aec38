"""Prediction of fields: arrays with any units, any number of channels, and gaps.

A network takes frames in [0, 1]. So each clip is scaled and its gaps are filled, and the results
are scaled back. A network for one channel or for any frame size takes the channels one at a time.
"""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np

from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.media.axes import FEW_CHANNELS
from fdtn_tf.media.frames import check_size, is_in_unit_range
from fdtn_tf.runtime.description import Description
from fdtn_tf.runtime.fading import Fading
from fdtn_tf.runtime.scaling import Scale, filled

# Architectures that move what they saw, and cannot know how long it lasts.
_FADED = ("fdtn_local",)


class Pictures(Protocol):
    """What fields need of a `Predictor`."""

    description: Description

    def iterate(self, frames: np.ndarray, steps: int, *, field: bool) -> Iterator[np.ndarray]:
        """See `Predictor.iterate`."""

    def motion(self, frames: np.ndarray, *, field: bool) -> np.ndarray:
        """See `Predictor.motion`."""


def is_field(description: Description, frames: np.ndarray, asked: bool | None) -> bool:
    """Whether a model is to take `frames` `[..., T, H, W, C]` or `[T, H, W]` as a field.

    Unless that is `asked` for or against, a model that was trained on arrays always does, and one
    for any frame size does if the frames that it uses cannot be pictures.

    Raises:
        FdtnError: For 8-bit colour pictures that were turned into floats but not divided by 255.
    """
    if asked is not None:
        return bool(asked)
    if description.takes_fields:
        return True
    if description.frame_shape or frames.ndim not in (3, 4, 5) or not frames.size:
        return False
    if frames.ndim == 3:
        return frames.shape[2] > FEW_CHANNELS  # Or else it is a single picture.
    if frames.dtype in (np.uint8, np.uint16):
        return frames.shape[-1] not in (1, 3)
    if frames.dtype.kind != "f" or frames.shape[-1] not in (1, 3):
        return frames.dtype.kind in "biuf"
    used = frames[..., -description.context :, :, :, :]
    if is_in_unit_range(used):
        return False
    if used.shape[-1] == 3 and (used == used.clip(0, 255).round()).all():
        raise FdtnError(
            "Float frames: expected values in [0, 1], received 8-bit colours. Divide them by 255,"
            " or if they are measurements, pass field=True or --field."
        )
    return True


@dataclasses.dataclass(frozen=True)
class ScaledClip:
    """A clip of a field in the form that a network takes, and the way back.

    Attributes:
        parts: float32 clips `[T, H, W, C]` in [0, 1]: one with all channels, or one per channel.
    """

    parts: list[np.ndarray]
    _scale: Scale
    _known: np.ndarray  # `[T, H, W, C]`: where the clip has values.
    _dtype: np.dtype
    _frame_shape: tuple[int, ...]  # As it was given, with or without channels.

    @classmethod
    def of(cls, description: Description, clip: np.ndarray) -> "ScaledClip":
        """`clip` is `[T, H, W, C]` or `[T, H, W]`.

        The scale is the range of the training data, widened to hold the clip. A model that has none
        takes the clip's own.
        """
        frames = clip if clip.ndim == 4 else clip[..., None]
        check_field(description, frames)
        scale = Scale.of(frames)
        if description.takes_fields:
            scale |= Scale.from_limits(description.value_range)
        unit = scale.to_unit(frames)
        together = description.frame_shape and description.frame_shape[2] > 1
        parts = np.split(filled(unit), 1 if together else unit.shape[3], axis=3)
        return cls(parts, scale, ~np.isnan(unit), clip.dtype, clip.shape[1:])

    def fadings(self, motions: list[np.ndarray]) -> list[Fading | None]:
        """One for each channel, given the motion of each of `parts`."""
        planes = [plane for part in self.parts for plane in np.moveaxis(part, 3, 0)]
        motions = motions * (len(planes) // len(motions))
        return list(map(Fading.measure, planes, np.moveaxis(self._known, 3, 0), motions))

    def restored(
        self, frames: list[np.ndarray], fadings: list[Fading | None], ahead: float
    ) -> np.ndarray:
        """The field `ahead` frames after the clip, from a frame `[H, W, C]` for each of `parts`."""
        unit = np.concatenate(frames, axis=2)
        for channel, fading in enumerate(fadings):
            if fading:
                unit[..., channel] = fading.applied(unit[..., channel], ahead)
        frame = self._scale.from_unit(unit)
        if self._dtype.kind == "f":
            frame[~self._known.any(axis=0)] = np.nan
        else:
            frame = np.rint(frame)
            if self._dtype.kind in "iu":  # The range of training can exceed that of the type.
                frame = frame.clip(np.iinfo(self._dtype).min, np.iinfo(self._dtype).max)
        return frame.astype(self._dtype).reshape(self._frame_shape)


def iterate(pictures: Pictures, clip: np.ndarray, steps: int, fade: bool) -> Iterator[np.ndarray]:
    """The frames that follow one `clip`, in its own units, type and number of axes.

    With `fade`, they keep only the detail that is likely to last.
    """
    scaled = _context(pictures.description, clip)
    futures = [pictures.iterate(part, steps, field=False) for part in scaled.parts]
    fadings = []
    if fade and fades(pictures.description):
        fadings = scaled.fadings([pictures.motion(part, field=False) for part in scaled.parts])
    numbered = enumerate(zip(*futures, strict=True), 1)
    return (scaled.restored(list(frames), fadings, step) for step, frames in numbered)


def predict(pictures: Pictures, frames: np.ndarray, steps: int, fade: bool) -> np.ndarray:
    """`iterate` as one array, for a clip or for a batch `[B, T, H, W, C]`."""
    return _per_clip(frames, lambda clip: np.stack(list(iterate(pictures, clip, steps, fade))))


def measure(
    description: Description, frames: np.ndarray, of_pictures: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """A motion or a confidence, as its mean over the parts of each clip."""

    def of_clip(clip: np.ndarray) -> np.ndarray:
        return np.mean([of_pictures(part) for part in _context(description, clip).parts], axis=0)

    return _per_clip(frames, of_clip)


def fades(description: Description) -> bool:
    """Whether the detail that this model predicts is faded."""
    return description.arch in _FADED and description.measures_motion


def _per_clip(frames: np.ndarray, work: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    is_batch = frames.ndim == 5 and len(frames) > 0
    return np.stack([work(clip) for clip in frames]) if is_batch else work(frames)


def _context(description: Description, clip: np.ndarray) -> ScaledClip:
    if clip.ndim not in (3, 4) or not clip.size:
        raise mismatch("A field", "[T, H, W, C] or [T, H, W]", f"shape {clip.shape}")
    if len(clip) < 2:
        raise mismatch("Too few frames", "at least 2", len(clip))
    used = clip[-description.context :]
    scaled = ScaledClip.of(description, used)
    if not np.isfinite(used).any():
        raise mismatch("Frames", "some values", "NaN or infinity everywhere")
    return scaled


def check_field(description: Description, frames: np.ndarray) -> None:
    """Refuses `frames` `[T, H, W, C]` that the model cannot take as a field."""
    height, width, channels = shape = frames.shape[1:]
    if frames.dtype.kind not in "biuf":
        raise mismatch("Frames", "real numbers", frames.dtype)
    check_size(height, width)
    ranges = len(description.value_range) // 2
    shorter_side = width if height == 1 else min(height, width)  # A line has a height of 1.
    if channels > max(FEW_CHANNELS, shorter_side // 2) and channels != ranges:
        expected = "[T, H, W, C] with far fewer channels than pixels per side, and channels last"
        raise mismatch("Frames", expected, f"shape {frames.shape}")
    if ranges not in (1, channels):
        raise mismatch("Channels", f"{ranges}, as in training", channels)
    fixed = description.frame_shape
    if fixed and (fixed[:2] != shape[:2] or fixed[2] not in (1, channels)):
        raise mismatch("This model has a fixed frame size", f"(H, W, C) = {fixed}", shape)
