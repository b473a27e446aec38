"""What `fdtn_tf.load` returns."""

import functools
from collections.abc import Callable, Iterator

import numpy as np

from fdtn_tf.errors import mismatch
from fdtn_tf.media.frames import from_unit, to_unit
from fdtn_tf.media.layers import Frame
from fdtn_tf.runtime import field_predictor, format1, per_pixel, rollout
from fdtn_tf.runtime.between import Between, RealFrame, open_between
from fdtn_tf.runtime.checks import as_array, check_steps, checked_frames
from fdtn_tf.runtime.description import Description
from fdtn_tf.runtime.field_predictor import is_field
from fdtn_tf.runtime.field_stream import FieldStream
from fdtn_tf.runtime.moment import Moment
from fdtn_tf.runtime.renderers import RENDERERS
from fdtn_tf.runtime.signatures import SMOOTH_ADVANCE, WHOLE_CLIP, Backend, Runner
from fdtn_tf.runtime.stream import Stream

_BATCH_VALUES = 64 * 40 * 40  # Larger batches leave the cache, and are no faster.


class Predictor:
    """Predicts the frames that follow others. Several threads may use one predictor.

    Frames are grey or RGB with channels last: uint8, uint16, or floats in [0, 1]. Two frames are
    enough, and only the last `description.context` are used. Frames that the model cannot take
    raise an `FdtnError` that names the cause.

    A field has any units and any number of channels, or no axis for them, and NaN where a value is
    missing. It is predicted in its own units, and by default smoothly. A model that was trained on
    arrays takes all frames as fields, and one for any frame size those that cannot be pictures. The
    keyword `field` of each method overrules that.
    """

    def __init__(
        self,
        description: Description,
        backend: Backend,
        smooth: bool | None = None,
        threads: int | None = None,
    ) -> None:
        self.description = description
        self._smooth_fields = smooth is not False
        self._swaps_look = smooth and description.sharp
        self._backend, self._threads = backend, threads
        self._renderer = RENDERERS[description.renderer](description)

    def predict(
        self, frames: np.ndarray, steps: int = 1, *, field: bool | None = None
    ) -> np.ndarray:
        """The frames that follow `frames`.

        Args:
            frames: One clip `[T, H, W, C]`, or a batch `[B, T, H, W, C]`.
            steps: How many frames to predict, from 1 to 1,000.
            field: Whether the frames are a field. One clip of a field can also be `[T, H, W]`.

        Returns:
            `[steps, H, W, C]` or `[B, steps, H, W, C]`, in the dtype of `frames`. A field is NaN
            where none of the frames that were used has a value.
        """
        check_steps(steps)
        if is_field(self.description, frames := as_array(frames), field):
            return field_predictor.predict(self._for_fields(), frames, steps, self._smooth_fields)
        return self._per_clip(frames, lambda clips: self._predict(clips, steps))

    def iterate(
        self, frames: np.ndarray, steps: int = 1, *, field: bool | None = None
    ) -> Iterator[np.ndarray]:
        """`predict` for one clip `[T, H, W, C]`, a frame at a time, so that memory holds one."""
        check_steps(steps)
        if is_field(self.description, frames := as_array(frames), field):
            return field_predictor.iterate(self._for_fields(), frames, steps, self._smooth_fields)
        clips = self._context(frames, "THWC")[None]
        return (batch[0] for batch in self._roll(clips, steps))

    def motion(self, frames: np.ndarray, *, field: bool | None = None) -> np.ndarray:
        """How each pixel of the last of `frames` has moved since the frame before.

        Returns:
            float32 `[H, W, 2]`, or `[B, H, W, 2]` for a batch: `(dy, dx)` in pixels per frame,
            positive downward and to the right. After a cut it is 0.

        Raises:
            FdtnError: The model measures no motion. All FDTN models do.
        """
        per_pixel.check_motion(self.description)
        if is_field(self.description, frames := as_array(frames), field):
            of_pictures = functools.partial(self.motion, field=False)
            return field_predictor.measure(self.description, frames, of_pictures)
        return self._per_part(frames, per_pixel.motion)

    def confidence(self, frames: np.ndarray, *, field: bool | None = None) -> np.ndarray:
        """How far to trust each pixel of the frame that follows `frames`.

        Returns:
            float32 `[H, W]` in [0, 1], or `[B, H, W]` for a batch: the model's estimate of the
            chance that the sharp frame's brightness is right to within 8 of 255 levels.

        Raises:
            FdtnError: The model gives no confidence. `fdtn_local` does.
        """
        per_pixel.check_confidence(self.description)
        if is_field(self.description, frames := as_array(frames), field):
            of_pictures = functools.partial(self.confidence, field=False)
            return field_predictor.measure(self.description, frames, of_pictures)
        return self._per_part(frames, lambda now, size: per_pixel.confidence(now.advance(1), size))

    def interpolate(self, before: Frame, after: Frame, at: float = 0.5) -> Frame:
        """The frame between two others. Across a cut it is the nearer one, and no blend.

        Every predictor makes it with the same shipped network, `fdtn_between`, on the CPU.

        Args:
            before: A frame in any form that `Stream.push` takes, such as `[H, W, C]`.
            after: A later one in the same form.
            at: The share of the time between them, from 0 for `before` to 1 for `after`.

        Returns:
            A frame in the same form.

        Raises:
            FdtnError: The frames differ in form, or `at` is out of range.
        """
        return self.between(before, after).at(at)

    def between(self, before: Frame, after: Frame) -> Between:
        """`interpolate` for several times: `between(before, after).at(0.25)` measures only once."""
        return Between(self._between_model, RealFrame(before), RealFrame(after))

    def smoothed(self, smooth: bool | None = True) -> "Predictor":
        """The same model, giving the frames with the least squared error and not the sharp ones.

        With False it gives sharp ones, also of fields. With None it is smooth for fields only.
        """
        return Predictor(self.description, self._backend, smooth, self._threads)

    def stream(self, *, field: bool = False) -> Stream:
        """A new `Stream`, for frames that arrive one at a time.

        It takes fields if `field` is set, or if the model was trained on arrays.
        """
        if field or self.description.takes_fields:
            new_stream = functools.partial(Stream, self.description, self._for_fields()._start)
            return FieldStream(self.description, new_stream, self._smooth_fields)
        return Stream(self.description, self._start)

    def observe(self, clips: np.ndarray) -> Moment:
        """The model's state after `clips` `[B, T, H, W, C]`, which are taken as they are."""
        return rollout.take_in(self._start, Moment.observe, list(clips.swapaxes(0, 1)))

    @functools.cached_property
    def _between_model(self) -> Backend:
        return open_between(self._threads)

    def _for_fields(self) -> "Predictor":
        return self.smoothed(self._smooth_fields)

    def _start(self, frames: np.ndarray) -> Moment:
        return Moment.start(self._runner, self._renderer, frames)

    def _runner(self, shape: tuple[int, ...]) -> Runner:
        run = self._backend(shape)
        if self.description.format_version == 1:
            run = format1.upgrade_runner(run, self.description.frame_shape)
        if self._swaps_look:
            return lambda name, inputs: run(SMOOTH_ADVANCE if name == "advance" else name, inputs)
        return run

    def _context(self, frames: np.ndarray, *layouts: str) -> np.ndarray:
        """The frames that the model uses, checked."""
        frames = checked_frames(self.description, frames, *layouts)
        if frames.shape[-4] < 2:
            raise mismatch("Too few frames", "at least 2", frames.shape[-4])
        return frames[..., -self.description.context :, :, :, :]

    def _per_clip(self, frames: np.ndarray, work: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """`work` takes a batch of clips, and this also takes a single one."""
        frames = self._context(frames, "THWC", "BTHWC")
        return work(frames) if frames.ndim == 5 else work(frames[None])[0]

    def _per_part(
        self, frames: np.ndarray, field: Callable[[Moment, tuple[int, ...]], np.ndarray]
    ) -> np.ndarray:
        def work(clips: np.ndarray) -> np.ndarray:
            moments = (self.observe(clips[part]) for part in self._parts(clips))
            return np.concatenate([field(moment, clips.shape[2:4]) for moment in moments])

        return self._per_clip(frames, work)

    def _parts(self, clips: np.ndarray) -> list[slice]:
        """The parts of a batch that the model takes at once."""
        size = max(1, _BATCH_VALUES // clips[0, 0].size) if self.description.batches else 1
        return [slice(first, first + size) for first in range(0, len(clips), size)]

    def _predict(self, clips: np.ndarray, steps: int) -> np.ndarray:
        description = self.description
        fits = clips.shape[:2] == (1, description.context) and steps == description.steps
        if fits and not self._swaps_look:
            # One call instead of many, which matters for small frames.
            run = self._backend((1, *clips.shape[2:]))
            return from_unit(run(WHOLE_CLIP, {"frames": to_unit(clips)})["prediction"], clips.dtype)
        future = np.empty((len(clips), steps, *clips.shape[2:]), clips.dtype)
        for part in self._parts(clips):
            for step, frames in enumerate(self._roll(clips[part], steps)):
                future[part, step] = frames
        return future

    def _roll(self, clips: np.ndarray, steps: int) -> Iterator[np.ndarray]:
        def step(moment: Moment, _: int) -> tuple[Moment, np.ndarray]:
            moment = moment.advance(1)
            return moment, moment.render()

        return rollout.PYTHON.unfold(step, self.observe(clips), steps)
