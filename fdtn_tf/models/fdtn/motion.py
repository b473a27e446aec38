"""Two ways for the global FDTN to hold a frame's motion in its state."""

import abc

import tensorflow as tf

from fdtn_tf import layers
from fdtn_tf.layers.base import Tensors
from fdtn_tf.models.base import Time
from fdtn_tf.models.fdtn.state import pack, unpack
from fdtn_tf.models.fdtn.transform import MIRROR_SIGNS
from fdtn_tf.ops import fourier, shifts
from fdtn_tf.ops.fourier import Size, Spectrum
from fdtn_tf.ops.images import zeros_like

# Added to the real part of an empty frequency, it makes a rotation by nothing. It is about the
# least that float16 holds.
_NO_TURN = 1e-4


class Motion(abc.ABC):
    """What the model does with its motion, on a canvas of `size` `(H, W)`."""

    def __init__(self, size: Size) -> None:
        self.size = size

    @abc.abstractmethod
    def measure(self, r: Spectrum, spectrum: tf.Tensor) -> Tensors:
        """The entries of the state for a measured R, and the newest frame's `spectrum` entry."""

    @abc.abstractmethod
    def measure_acceleration(self, earlier: Spectrum, later: Spectrum) -> Tensors:
        """The entries for the change between two cross-power spectra; none if `earlier` is 0."""

    @abc.abstractmethod
    def velocity(self, state: Tensors) -> tf.Tensor:
        """`[B, 2]`: `(dy, dx)` in pixels per frame."""

    @abc.abstractmethod
    def accelerate(self, state: Tensors) -> Tensors:
        """The state with one frame's acceleration added to its motion."""

    @abc.abstractmethod
    def mirror(self, state: Tensors, weights: tf.Tensor) -> Tensors:
        """The state with its motion mirrored by the Transform Model's softmax `[B, 4]`."""

    @abc.abstractmethod
    def step(self, state: Tensors, time: Time) -> tuple[Tensors, Spectrum, Spectrum]:
        """The motion's state `time` frames later, and the H and R of Eq. 2 that give that frame."""


class PhaseMotion(Motion):
    """As published: a rotation per frequency, `r`, which is mixed with its mirror images."""

    def __init__(self, size: Size) -> None:
        super().__init__(size)
        self.mirror_transformations = layers.MirrorTransformations()

    def measure(self, r: Spectrum, spectrum: tf.Tensor) -> Tensors:
        """Keeps R as it is."""
        return {"r": pack(r)}

    def measure_acceleration(self, earlier: Spectrum, later: Spectrum) -> Tensors:
        """The paper's difference of differences: Eq. 1 between two R."""
        real, imag = fourier.phase_difference(fourier.unit(earlier), fourier.unit(later))
        return {"r_change": pack(fourier.unit((real + _NO_TURN, imag)))}

    def velocity(self, state: Tensors) -> tf.Tensor:
        """From R's lowest frequencies. The others, at length 1 too, may be noise alone."""
        return shifts.coarse_shift(unpack(state["r"]), self.size)

    def accelerate(self, state: Tensors) -> Tensors:
        """Eq. 2, applied to R itself."""
        r = fourier.phase_addition(unpack(state["r"]), unpack(state["r_change"]))
        return state | {"r": pack(r)}

    def mirror(self, state: Tensors, weights: tf.Tensor) -> Tensors:
        """The weighted sum of R's four mirror images."""
        r = self.mirror_transformations(unpack(state["r"]), weights)
        return state | {"r": pack(r)}

    def step(self, state: Tensors, time: Time) -> tuple[Tensors, Spectrum, Spectrum]:
        """A fraction of a step fades between two frames, since R's phases have wrapped."""
        real, imag = unpack(state["r"])
        if tf.is_tensor(time) or time != 1:
            real, imag = time * real + (1 - time), time * imag
        return state, unpack(state["spectrum"]), (real, imag)


class VelocityMotion(Motion):
    """R reduced to a `velocity`, so that errors do not compound from frame to frame.

    Each prediction is the `observed` spectrum under a clean phase ramp, for the `offset` in pixels
    that the steps since then add up to.
    """

    def measure(self, r: Spectrum, spectrum: tf.Tensor) -> Tensors:
        """Fits a phase ramp to an R that is weighted by each frequency's power."""
        velocity = shifts.fit_shift(r, self.size)
        return {"velocity": velocity, "offset": zeros_like(velocity), "observed": spectrum}

    def measure_acceleration(self, earlier: Spectrum, later: Spectrum) -> Tensors:
        """The difference of two velocities."""
        change = shifts.fit_shift(later, self.size) - shifts.fit_shift(earlier, self.size)
        has_earlier = tf.sign(tf.reduce_max(tf.abs(earlier[0]), axis=[1, 2, 3]))[:, None]
        return {"acceleration": has_earlier * change}

    def velocity(self, state: Tensors) -> tf.Tensor:
        """The state's own entry."""
        return state["velocity"]

    def accelerate(self, state: Tensors) -> Tensors:
        """Adds the acceleration to the velocity."""
        return state | {"velocity": state["velocity"] + state["acceleration"]}

    def mirror(self, state: Tensors, weights: tf.Tensor) -> Tensors:
        """Takes the likelier sign per axis: a mix of mirrors would slow the object for good.

        This choice has no gradient, so only `fdtn_loss` trains the Transform Model.
        """
        reverses = tf.cast(weights @ MIRROR_SIGNS < 0, tf.float32)
        return state | {"velocity": state["velocity"] * (1 - 2 * reverses)}

    def step(self, state: Tensors, time: Time) -> tuple[Tensors, Spectrum, Spectrum]:
        """A fraction of a step moves by that fraction of the velocity."""
        offset = state["offset"] + tf.reshape(time, [-1, 1]) * state["velocity"]
        ramp = shifts.phase_ramp(offset, self.size)
        return state | {"offset": offset}, unpack(state["observed"]), ramp
