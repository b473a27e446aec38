"""Two ways for the global FDTN to hold a frame's motion in its state."""

import dataclasses

import tensorflow as tf

from fdtn_tf.layers.base import Tensors
from fdtn_tf.models.base import Time
from fdtn_tf.models.fdtn.transform import MIRROR_SIGNS
from fdtn_tf.ops import fourier
from fdtn_tf.ops.fourier import Size, Spectrum
from fdtn_tf.ops.images import pieces, zeros_like


def pack(spectrum: Spectrum) -> tf.Tensor:
    """A spectrum as one entry of the state."""
    return tf.concat(spectrum, axis=1)


def unpack(packed: tf.Tensor) -> Spectrum:
    real, imag = pieces(packed, 2, axis=1)
    return real, imag


@dataclasses.dataclass(frozen=True)
class PhaseMotion:
    """As published: a rotation R per frequency, which a softmax mixes with its mirror images."""

    size: Size

    def measure(self, cross: Spectrum, spectrum: Spectrum, denoised: bool) -> Tensors:
        return {"r": pack(cross if denoised else fourier.unit(cross))}

    def measure_acceleration(self, earlier: Spectrum, later: Spectrum) -> Tensors:
        # The tiny constant keeps R as it is until a second pair has been seen.
        real, imag = fourier.cross_power(fourier.unit(earlier), fourier.unit(later))
        return {"r_change": pack(fourier.unit((real + 1e-4, imag)))}

    def accelerate(self, state: Tensors) -> Tensors:
        r = fourier.phase_addition(unpack(state["r"]), unpack(state["r_change"]))
        return state | {"r": pack(r)}

    def mirror(self, state: Tensors, logits: tf.Tensor) -> Tensors:
        return state | {"r": pack(fourier.mirror(unpack(state["r"]), tf.nn.softmax(logits)))}

    def move(self, state: Tensors, time: Time) -> Tensors:
        """A fraction of a step fades between two frames, since R's phases have wrapped."""
        real, imag = unpack(state["r"])
        r = time * real + (1 - time), time * imag
        return state | {"spectrum": pack(fourier.phase_addition(unpack(state["spectrum"]), r))}


@dataclasses.dataclass(frozen=True)
class VelocityMotion:
    """R reduced to a velocity. Each frame is the observed one under a clean phase ramp."""

    size: Size

    def measure(self, cross: Spectrum, spectrum: Spectrum, denoised: bool) -> Tensors:
        velocity = fourier.fit_shift(cross, self.size)
        return {"velocity": velocity, "offset": zeros_like(velocity), "observed": pack(spectrum)}

    def measure_acceleration(self, earlier: Spectrum, later: Spectrum) -> Tensors:
        change = fourier.fit_shift(later, self.size) - fourier.fit_shift(earlier, self.size)
        measured = tf.sign(tf.reduce_max(tf.abs(earlier[0]), axis=[1, 2, 3]))[:, None]
        return {"acceleration": measured * change}

    def accelerate(self, state: Tensors) -> Tensors:
        return state | {"velocity": state["velocity"] + state["acceleration"]}

    def mirror(self, state: Tensors, logits: tf.Tensor) -> Tensors:
        """Takes the likelier sign per axis: a mix of mirrors would slow the object for good."""
        reverses = tf.cast(tf.nn.softmax(logits) @ MIRROR_SIGNS < 0, tf.float32)
        return state | {"velocity": state["velocity"] * (1 - 2 * reverses)}

    def move(self, state: Tensors, time: Time) -> Tensors:
        offset = state["offset"] + tf.reshape(time, [-1, 1]) * state["velocity"]
        ramp = fourier.phase_ramp(offset, self.size)
        spectrum = fourier.phase_addition(unpack(state["observed"]), ramp)
        return state | {"offset": offset, "spectrum": pack(spectrum)}
