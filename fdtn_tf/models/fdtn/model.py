"""Frequency Domain Transformer Networks (Farazi and Behnke, 2019): one motion per frame."""

import keras
import tensorflow as tf

from fdtn_tf.config import FdtnOptions
from fdtn_tf.errors import mismatch
from fdtn_tf.layers.base import serializable
from fdtn_tf.models.base import FramePredictor, Tensors, Time
from fdtn_tf.models.fdtn import transform
from fdtn_tf.models.fdtn.motion import PhaseMotion, VelocityMotion, pack, unpack
from fdtn_tf.models.fdtn.refine import MarginModel, RefineModel
from fdtn_tf.ops import fourier
from fdtn_tf.ops.images import zeros_like


class FDTN(FramePredictor[FdtnOptions]):
    """Phase difference, Transform Model, phase addition, Refine Model.

    With more than two frames of context, R is filtered over all of their pairs. The state holds
    the `canvas` (the newest frame with its margin), the `spectrum`, the cross-power of each pair
    as `pairs`, and the motion.
    """

    options_type = FdtnOptions

    def head(self, outputs: int) -> keras.layers.Layer:
        """A network of the Transform Model, from `[B, H, W, C]` to `[B, outputs]`."""
        raise NotImplementedError

    def create_layers(self) -> None:
        options = self.options
        if options.acceleration and self.context < 3:
            raise mismatch("acceleration", "a context of at least 3 frames", self.context)
        if 5 * options.margin > min(self.frame_shape[:2]):
            raise mismatch("margin", "at most a fifth of the shorter side", options.margin)
        height, width = (side + 2 * options.margin for side in self.frame_shape[:2])
        self.size = height, width
        self.motion = (VelocityMotion if options.velocity else PhaseMotion)(self.size)
        self.extend = MarginModel(options.margin) if options.margin else None
        self.refine = RefineModel(self.frame_shape) if options.refine_model else None
        self.denoise = self.steer = None
        if options.transform_model:
            if options.transform_input == "phase":
                self.denoise = transform.PhaseDenoiser(self.head, self.size)
            elif options.transform_input == "profiles":
                self.steer = transform.ProfileTransform(self.head)
            else:
                self.steer = self.head(len(transform.MIRROR_SIGNS))

    def start(self, frame: tf.Tensor) -> Tensors:
        state = self._take(frame)
        pairs = {f"pair{age}": zeros_like(state["spectrum"]) for age in range(self.context - 2)}
        return state | pairs

    def observe(self, state: Tensors, frame: tf.Tensor) -> Tensors:
        new = self._take(frame)
        gain = 64 / (self.size[0] * self.size[1])  # Keeps the products within float16.
        newest = fourier.cross_power(*(unpack(gain * each["spectrum"]) for each in (state, new)))
        pairs = [pack(newest), *(state[f"pair{age}"] for age in range(self.context - 2))]
        new |= {f"pair{age}": pair for age, pair in enumerate(pairs[:-1])}
        if self.options.acceleration:
            # Summed over time, the differences of differences are filtered too.
            earlier, later = unpack(sum(pairs[1:])), unpack(sum(pairs[:-1]))
            new |= self.motion.measure_acceleration(earlier, later)
        else:
            newest = unpack(sum(pairs))
        if self.denoise:
            newest = self.denoise(newest)
        return new | self.motion.measure(newest, unpack(new["spectrum"]), bool(self.denoise))

    def advance(self, state: Tensors, time: Time) -> tuple[Tensors, Tensors]:
        outputs = {}
        if self.options.acceleration:
            state = self.motion.accelerate(state)
        if self.steer:
            outputs["mirror_logits"] = self._mirror_logits(state)
            state = self.motion.mirror(state, outputs["mirror_logits"])
        state = self.motion.move(state, time)
        canvas = fourier.inverse(unpack(state["spectrum"]), self.size)
        margin, (height, width, _) = self.options.margin, self.frame_shape
        frame = canvas[:, margin : margin + height, margin : margin + width]
        outputs["frame"] = self.refine(frame) if self.refine else frame
        return state | {"canvas": canvas}, outputs

    def _take(self, frame: tf.Tensor) -> Tensors:
        # The margin learns from a loss of its own: mistimed mirrors would only disturb it.
        canvas = tf.stop_gradient(self.extend(frame)) if self.extend else frame
        return {"canvas": canvas, "spectrum": pack(fourier.forward(canvas))}

    def _mirror_logits(self, state: Tensors) -> tf.Tensor:
        assert self.steer
        if self.options.transform_input == "profiles":
            return self.steer(state["canvas"], state["velocity"])
        seen = fourier.inverse(unpack(self.motion.move(state, 1.0)["spectrum"]), self.size)
        if self.options.transform_input == "change":
            seen -= state["canvas"]
        return self.steer(tf.stop_gradient(seen))


@serializable
class DenseFDTN(FDTN):
    """FDTN(FC): the Transform Model is two fully connected layers."""

    def head(self, outputs: int) -> keras.layers.Layer:
        return transform.dense_head(outputs, self.options.transform_units)


@serializable
class ConvFDTN(FDTN):
    """FDTN(Conv): the Transform Model is three location-dependent convolutions."""

    def head(self, outputs: int) -> keras.layers.Layer:
        return transform.conv_head(outputs)
