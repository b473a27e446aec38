"""The Transform Model of `fdtn_objects`: from an object's track to where it will be."""

from typing import NamedTuple

import keras
import numpy as np
import tensorflow as tf

from fdtn_tf.layers.base import Block, silu
from fdtn_tf.models.object_fdtn.features import describe
from fdtn_tf.ops.fourier import Size
from fdtn_tf.ops.images import pieces

_SCENARIOS = 2  # Per axis, so that the time of a change can depend on the paths around it.
_BLOCKS_BEFORE, _BLOCKS_AFTER = 1, 3  # Residual blocks around the exchange between the axes.
_MESSAGE = 16  # Numbers that an axis tells the other. With few, it cannot memorise whole tracks.
_FIRST_LOG_WIDTH = 1.0  # Untrained, a guess is a few pixels wide, so that gradients reach it.
_LOG_WIDTHS = -4.0, 3.0  # From far less than a pixel to a large part of a frame.
_UNITS_PER_SIDE = 8  # A second path starts from the middle, in units of a side over this.
_EPSILON = 1e-6


class Forecast(NamedTuple):
    """Each place as a mixture of logistic distributions. All fields are `[..., steps, guesses]`."""

    shares: tf.Tensor  # They sum to 1 over the guesses.
    centres: tf.Tensor  # In pixels.
    widths: tf.Tensor  # In pixels.

    def chance(self, places: tf.Tensor) -> tf.Tensor:
        """How likely the object is to be at the pixels `places` `[..., steps]`."""
        distance = tf.abs(places[..., None] - self.centres)
        near_edge, far_edge = (0.5 - distance) / self.widths, (-0.5 - distance) / self.widths
        return tf.reduce_sum(self.shares * (tf.sigmoid(near_edge) - tf.sigmoid(far_edge)), axis=-1)

    def of_axis(self, axis: int, side: int) -> tf.Tensor:
        """For fields `[N, 2, 1, guesses]`, the chance `[N, side]` of each place along one axis."""
        along = Forecast(*(field[:, axis] for field in self))
        return along.chance(np.arange(side, dtype=np.float32))


class TrackTransform(Block):
    """A `Forecast` `[N, 2, steps, guesses]` from tracks `[N, 2, T]` in frames of `size` `(H, W)`.

    One residual network of `units` serves both axes, which exchange a short message on the way. For
    each it gives a few scenarios. In a scenario the object follows a first path, from its newest
    place on, and may at any step change to a second path, which can begin anywhere. The network
    gives both paths, and the chance that the change comes at each step or never.
    """

    def __init__(self, size: Size, steps: int, units: int) -> None:
        super().__init__()
        self.size, self.steps = size, steps
        self.read = _dense(units)
        self.before = [_Residual(units) for _ in range(_BLOCKS_BEFORE)]
        self.tell, self.hear = _dense(_MESSAGE), _dense(units, gain=0.5)
        self.after = [_Residual(units) for _ in range(_BLOCKS_AFTER)]
        # Of a scenario: two paths, their widths, and the logits of the change.
        self.sizes = [2 * steps, 2 * steps, steps + 1]
        self.write = _dense(_SCENARIOS * sum(self.sizes), gain=0.05)

    def call(self, tracks: tf.Tensor) -> Forecast:
        """The newest place of each track must be known."""
        features, heading = describe(tracks, self.size)
        hidden = self.read(tf.reshape(features, [-1, features.shape[2]]))
        for block in self.before:
            hidden = block(hidden)
        down, across = pieces(tf.reshape(self.tell(hidden), [-1, 2 * _MESSAGE]), 2, axis=1)
        hidden += self.hear(tf.reshape(tf.concat([across, down], axis=1), [-1, _MESSAGE]))
        for block in self.after:
            hidden = block(hidden)
        scenarios = tf.reshape(self.write(hidden), [-1, 2, _SCENARIOS, sum(self.sizes)])
        moves, log_widths, logits = tf.split(scenarios, self.sizes, axis=3)

        logits = tf.reshape(logits, [-1, 2, _SCENARIOS * (self.steps + 1)])
        changes = tf.reshape(tf.nn.softmax(logits), [-1, 2, _SCENARIOS, self.steps + 1])
        paths = self._paths(moves, tracks[:, :, -1:, None], heading[..., None])
        widths = tf.exp(tf.clip_by_value(log_widths + _FIRST_LOG_WIDTH, *_LOG_WIDTHS))
        to_shares, to_places = _guess_tables(self.steps)
        return Forecast(
            self._guesses(changes, to_shares),
            self._guesses(paths, to_places),
            self._guesses(widths, to_places),
        )

    def _paths(self, moves: tf.Tensor, newest: tf.Tensor, heading: tf.Tensor) -> tf.Tensor:
        """The places on the first path and then on the second, each the sum of its `moves`."""
        sums = np.kron(np.eye(2), np.triu(np.ones((self.steps, self.steps)))).astype(np.float32)
        sums[self.steps] *= max(self.size) / _UNITS_PER_SIDE
        is_second = np.float32(np.arange(2 * self.steps) >= self.steps)
        middle = (np.array(self.size, np.float32)[:, None, None] - 1) / 2
        return (1 - is_second) * newest + is_second * middle + heading * (moves @ sums)

    def _guesses(self, values: tf.Tensor, table: np.ndarray) -> tf.Tensor:
        """`values` `[N, 2, scenarios, V]` by a `table` `[V, steps, G]`, with all guesses last."""
        table = np.einsum("vtg,ab->avtbg", table, np.eye(_SCENARIOS, dtype=np.float32))
        inputs, guesses = _SCENARIOS * values.shape[3], _SCENARIOS * table.shape[4]
        product = tf.reshape(values, [-1, inputs]) @ table.reshape(inputs, -1)
        return tf.reshape(product, [-1, 2, self.steps, guesses])


class _Residual(Block):
    """Adds a gated dense layer to its input `[N, units]`."""

    def __init__(self, units: int) -> None:
        super().__init__()
        self.widen, self.narrow = _dense(2 * units), _dense(units, gain=0.3)

    def call(self, hidden: tf.Tensor) -> tf.Tensor:
        scale = tf.math.rsqrt(tf.reduce_mean(tf.square(hidden), axis=1, keepdims=True) + _EPSILON)
        gate, values = pieces(self.widen(scale * hidden), 2, axis=1)
        return hidden + self.narrow(silu(gate) * values)


def _guess_tables(steps: int) -> tuple[np.ndarray, np.ndarray]:
    """How a scenario makes each step's guesses: one per time of the change, and one for "not yet".

    Returns:
        Zeros and ones, from the chances of a change to the guesses' shares, `[steps + 1, steps,
        steps + 1]`, and from the two paths to their places, `[2 steps, steps, steps + 1]`.
    """
    to_shares = np.zeros((steps + 1, steps, steps + 1), np.float32)
    to_places = np.zeros((2 * steps, steps, steps + 1), np.float32)
    not_yet = steps
    for step in range(steps):
        to_shares[step + 1 :, step, not_yet] = to_places[step, step, not_yet] = 1
        for change in range(steps):
            to_shares[change, step, change] = change <= step
            to_places[steps + max(step - change, 0), step, change] = 1
    return to_shares, to_places


def _dense(units: int, gain: float = 1.0) -> keras.layers.Dense:
    """A linear layer whose outputs start at `gain` times the size of its inputs."""
    return keras.layers.Dense(units, kernel_initializer=keras.initializers.VarianceScaling(gain**2))
