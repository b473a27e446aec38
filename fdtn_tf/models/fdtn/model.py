"""Frequency Domain Transformer Networks (Farazi and Behnke, 2019): one motion per frame."""

import keras
import numpy as np
import tensorflow as tf

from fdtn_tf import layers
from fdtn_tf.config import FdtnOptions
from fdtn_tf.errors import mismatch
from fdtn_tf.layers.base import Tensors, serializable
from fdtn_tf.models.base import FramePredictor, Time
from fdtn_tf.models.fdtn import transform
from fdtn_tf.models.fdtn.margin import MarginModel
from fdtn_tf.models.fdtn.motion import PhaseMotion, VelocityMotion
from fdtn_tf.models.fdtn.refine import RefineModel
from fdtn_tf.models.fdtn.state import pack, unpack
from fdtn_tf.ops import fourier
from fdtn_tf.ops.fourier import Spectrum
from fdtn_tf.ops.images import zeros_like
from fdtn_tf.runtime.rollout import PYTHON, take_in

# Before two spectra are multiplied, each is scaled so that a white frame's is at most this. Their
# products then fit float16 at any frame size.
_LARGEST_FACTOR = 64


class FDTN(FramePredictor[FdtnOptions]):
    """The paper's Fig. 1. The first line here is `observe`, and the second `advance`:

        frames -> FourierTransform -> PhaseDifference (Eq. 1) -> R
        R -> Transform Model -> PhaseAddition (Eq. 2) -> InverseFourierTransform -> Refine Model

    The state holds:

    - `canvas`: the newest frame with its margin, before the Refine Model.
    - `spectrum`: the Fourier transform of the canvas.
    - `pair0`, `pair1`, ...: with more than two frames of context, the cross-power spectra of the
      latest pairs of frames, the newest first. They filter the noise in the next R.
    - The motion, as `PhaseMotion` or `VelocityMotion` keeps it.
    """

    options_type = FdtnOptions

    def head(self, outputs: int) -> keras.layers.Layer:
        """A network of the Transform Model, from `[B, H, W, C]` to `[B, outputs]`."""
        raise NotImplementedError

    def create_layers(self) -> None:
        """Creates the stages that the options ask for. The others are None."""
        options = self.options
        if options.acceleration and self.context < 3:
            raise mismatch("acceleration", "a context of at least 3 frames", self.context)
        if 5 * options.margin > min(self.frame_shape[:2]):
            raise mismatch("margin", "at most a fifth of the shorter side", options.margin)
        height, width = (side + 2 * options.margin for side in self.frame_shape[:2])
        self.size = height, width

        # Checkpoints hold the optimiser's state in the order in which these are assigned.
        self.extend = MarginModel(options.margin) if options.margin else None
        self.refine = RefineModel(self.frame_shape) if options.refine_model else None
        self.denoise = self.steer = None
        if options.transform_model:
            if options.transform_input == "phase":
                self.denoise = transform.PhaseDenoiser(self.head, self.size)
            elif options.sees_profiles:
                fronts = options.transform_input == "fronts"
                self.steer = transform.ProfileTransform(self.head, fronts)
            else:
                self.steer = self.head(len(transform.MIRROR_SIGNS))

        self.fourier_transform = layers.FourierTransform()
        # Fitting a velocity and denoising both need to know how strong each frequency is.
        self.phase_difference = layers.PhaseDifference(
            weighted=options.velocity or bool(self.denoise)
        )
        self.motion = VelocityMotion(self.size) if options.velocity else PhaseMotion(self.size)
        self.phase_addition = layers.PhaseAddition()
        self.inverse_transform = layers.InverseFourierTransform(self.size)

    def start(self, frame: tf.Tensor) -> Tensors:
        """The state after the first frame: no motion yet, and pairs that add nothing."""
        state = self._take_in(frame)
        return state | {name: zeros_like(state["spectrum"]) for name in self._pair_names}

    def observe(self, state: Tensors, frame: tf.Tensor) -> Tensors:
        """Measures R between the state's frame and this one."""
        new = self._take_in(frame)
        h0, h1 = self._scaled_spectrum(state), self._scaled_spectrum(new)
        older_pairs = [unpack(state[name]) for name in self._pair_names]
        pairs = [fourier.cross_power(h0, h1), *older_pairs]
        for name, pair in zip(self._pair_names, pairs[:-1], strict=True):
            new[name] = pack(pair)

        if self.options.acceleration:
            # Older pairs would make R lag behind, so they only filter its change.
            r = self.phase_difference(h0, h1)
            earlier, later = fourier.total(pairs[1:]), fourier.total(pairs[:-1])
            new |= self.motion.measure_acceleration(earlier, later)
        else:
            r = self.phase_difference(h0, h1, older_pairs)
        if self.denoise:
            r = self.denoise(r)
        return new | self.motion.measure(r, new["spectrum"])

    def advance(self, state: Tensors, time: Time) -> tuple[Tensors, Tensors]:
        """Predicts `frame`. A Transform Model that mirrors also gives `mirror_logits` `[B, 4]`."""
        state, outputs = self._extrapolate(state, time)
        if self.refine:
            outputs["frame"] = self.refine(outputs["frame"])
        return state, outputs

    def rollout(self, frames: tf.Tensor, steps: int, seed: tf.Tensor | None = None) -> Tensors:
        """What `advance` gives step by step, but with one call of the Refine Model for all steps.

        That trains faster, and is possible because no refined frame returns to the state.
        """
        state = take_in(self.start, self.observe, self._newest(frames))
        rows = list(PYTHON.unfold(lambda state, _: self._extrapolate(state, 1.0), state, steps))
        outputs = {name: tf.stack([row[name] for row in rows], axis=1) for name in rows[0]}
        if self.refine:
            refined = self.refine(tf.reshape(outputs["frame"], [-1, *self.frame_shape]))
            outputs["frame"] = tf.reshape(refined, [-1, steps, *self.frame_shape])
        return outputs

    def measured_motion(self, state: Tensors) -> tf.Tensor:
        """The one motion `[B, 1, 1, 2]`, as shares of the frame's height and width."""
        shares = self.motion.velocity(state) / np.array(self.frame_shape[:2], np.float32)
        return tf.reshape(shares, [-1, 1, 1, 2])

    @property
    def _pair_names(self) -> list[str]:
        return [f"pair{age}" for age in range(self.context - 2)]

    def _take_in(self, frame: tf.Tensor) -> Tensors:
        # The margin learns from a loss of its own: mistimed mirrors would only disturb it.
        canvas = tf.stop_gradient(self.extend(frame)) if self.extend else frame
        return {"canvas": canvas, "spectrum": pack(self.fourier_transform(canvas))}

    def _scaled_spectrum(self, state: Tensors) -> Spectrum:
        real, imag = unpack(state["spectrum"])
        gain = _LARGEST_FACTOR / (self.size[0] * self.size[1])
        return gain * real, gain * imag

    def _extrapolate(self, state: Tensors, time: Time) -> tuple[Tensors, Tensors]:
        """`advance` up to the Refine Model."""
        outputs = {}
        if self.options.acceleration:
            state = self.motion.accelerate(state)
        if self.steer:
            outputs["mirror_logits"] = self._mirror_logits(state)
            state = self.motion.mirror(state, tf.nn.softmax(outputs["mirror_logits"]))
        state = self._move(state, time)
        frame = state["canvas"]
        if margin := self.options.margin:
            frame = frame[:, margin:-margin, margin:-margin]
        return state, outputs | {"frame": frame}

    def _move(self, state: Tensors, time: Time) -> Tensors:
        """The state after `time` frames of its present motion."""
        state, origin, r = self.motion.step(state, time)
        spectrum = self.phase_addition(origin, r)
        return state | {"spectrum": pack(spectrum), "canvas": self.inverse_transform(spectrum)}

    def _mirror_logits(self, state: Tensors) -> tf.Tensor:
        """Shows the Transform Model its `transform_input`."""
        assert self.steer
        if self.options.sees_profiles:
            return self.steer(state["canvas"], self.motion.velocity(state))
        seen = self._move(state, 1.0)["canvas"]  # The next frame, were the motion to stay.
        if self.options.transform_input == "change":
            seen -= state["canvas"]
        return self.steer(tf.stop_gradient(seen))


@serializable
class DenseFDTN(FDTN):
    """FDTN(FC): the Transform Model is two fully connected layers.

    Called on frames `[B, T, H, W, C]` in [0, 1] and with `steps`, it gives the frames that follow,
    `[B, steps, H, W, C]`.

    Args:
        frame_shape: `(H, W, C)`, which is fixed.
        context: How many of the newest frames it sees, at least 2.
        **options: The fields of `FdtnOptions`, such as `velocity=True`.

    Raises:
        FdtnError: If the options contradict each other, the context or the frame's size.
    """

    def head(self, outputs: int) -> keras.layers.Layer:
        """Two dense layers, with `transform_units` between them."""
        return transform.dense_head(outputs, self.options.transform_units)


@serializable
class ConvFDTN(FDTN):
    """FDTN(Conv): the Transform Model is three location-dependent convolutions.

    Its arguments, results and errors are those of `DenseFDTN`.
    """

    def head(self, outputs: int) -> keras.layers.Layer:
        """Three location-dependent convolutions, and a dense layer that reads them out."""
        return transform.conv_head(outputs)
