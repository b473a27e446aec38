"""The FDTN for several rigid objects: separate them, predict each one's place, and draw them."""

import functools

import numpy as np
import tensorflow as tf

from fdtn_tf.config import ObjectOptions
from fdtn_tf.errors import FdtnError
from fdtn_tf.layers.base import Tensors, serializable
from fdtn_tf.models.base import FramePredictor, Time
from fdtn_tf.models.fdtn.state import pack, unpack
from fdtn_tf.models.object_fdtn.features import UNKNOWN
from fdtn_tf.models.object_fdtn.matching import FAINT, Matcher, brightness
from fdtn_tf.models.object_fdtn.separation import separate
from fdtn_tf.models.object_fdtn.transform import Forecast, TrackTransform
from fdtn_tf.models.object_fdtn.twins import untangled
from fdtn_tf.ops import images, kernels
from fdtn_tf.ops.fourier import Spectrum
from fdtn_tf.ops.kernels.reference import Kernels
from fdtn_tf.ops.shapes import shape_of
from fdtn_tf.runtime.rollout import PYTHON, take_in

_MOTION_REACH = 5  # Pixels. The window over which an object lends the ground its motion.


@serializable
class ObjectFDTN(FramePredictor[ObjectOptions]):
    """Predicts rigid bright objects on a dark ground, each with a motion of its own.

        frames -> PhaseCorrelation -> each object's image and track
        track -> Transform Model -> the chance of each place -> PhaseAddition -> frame

    Called on frames `[B, T, H, W, C]` in [0, 1] and with `steps`, it gives the frames that follow,
    `[B, steps, H, W, C]`. Only the Transform Model has weights.

    `observe` only keeps the frame, and the first `advance` after it separates the objects. With K
    objects and a context of T, the state holds:

    - `frames` `[B, T, H, W, C]`: the newest ones. The first stands in for those before it.
    - `distinct` `[B, 1]`: how many of them are not such stand-ins.
    - `is_separated` `[B, 1]`: 1 if the following entries are up to date, and else 0.
    - `objects` `[B, K, 2 C, H, W // 2 + 1]`: the spectrum of each, with its centre at (0, 0).
    - `tracks` `[B, K, 2, T]`: what the Transform Model reads.
    - `elapsed` `[B, 1]`: the time since the end of those tracks.
    - `recent` `[B, K, 2, T]`: the tracks, continued with the likeliest places. They take over when
      `elapsed` would pass the horizon.

    Args:
        frame_shape: `(H, W, C)`, which is fixed.
        context: How many of the newest frames it sees, at least 2.
        **options: The fields of `ObjectOptions`, such as `objects=3`.
    """

    options_type = ObjectOptions

    def create_layers(self) -> None:
        """Creates the Transform Model, and the layers of the stages that have no weights."""
        self.size = self.frame_shape[0], self.frame_shape[1]
        self.matcher = Matcher(self.size)
        self.steer = TrackTransform(self.size, self.options.horizon, self.options.track_units)

    def start(self, frame: tf.Tensor) -> Tensors:
        """A window filled with the first frame."""
        frames = tf.tile(frame[:, None], [1, self.context, 1, 1, 1])
        return {"frames": frames, "distinct": _zeros(frame, 1) + 1}

    def observe(self, state: Tensors, frame: tf.Tensor) -> Tensors:
        """The window with `frame` as its newest, and blanks for what separation will find."""
        count, (height, width, channels) = self.options.objects, self.frame_shape
        return self._pushed(state, frame) | {
            "is_separated": _zeros(frame, 1),
            "objects": _zeros(frame, count, 2 * channels, height, width // 2 + 1),
            "tracks": _zeros(frame, count, 2, self.context),
            "recent": _zeros(frame, count, 2, self.context),
            "elapsed": _zeros(frame, 1),
        }

    def advance(self, state: Tensors, time: Time) -> tuple[Tensors, Tensors]:
        """Predicts `frame`. A fraction of a step moves the objects by whole pixels."""
        return self._step(self._up_to_date(state), time)

    def roll(
        self, seen: list[tf.Tensor], steps: int, seed: tf.Tensor | None = None, smooth: bool = False
    ) -> list[Tensors]:
        """What `advance` gives step by step, in a graph that holds the separation only once."""
        state = self.separated(seen)
        return list(PYTHON.unfold(lambda state, _: self._step(state, 1.0), state, steps))

    def separated(self, seen: list[tf.Tensor]) -> Tensors:
        """The state after the frames `seen`, each `[B, H, W, C]`, with its objects separated."""
        return self._separated(take_in(self.start, self.observe, seen))

    def measured_motion(self, state: Tensors) -> tf.Tensor:
        """Each object's last step, on and close around it, and 0 elsewhere: `[B, H, W, 2]`."""
        state = self._up_to_date(state)
        places = tf.reshape(state["recent"], [-1, 2, self.context])
        drawn = brightness(self.matcher.draw(self.spectra(state), places[:, :, -1]))
        weights = images.pool(tf.nn.relu(drawn - FAINT), _MOTION_REACH)
        weights = tf.reshape(weights, [-1, self.options.objects, *self.size, 1])
        steps = (places[:, :, -1] - places[:, :, -2]) / np.array(self.size, np.float32)
        steps = tf.reshape(steps, [-1, self.options.objects, 1, 1, 2])
        return tf.reduce_sum(weights * steps, 1) / tf.maximum(tf.reduce_sum(weights, 1), FAINT)

    def spectra(self, state: Tensors) -> Spectrum:
        """The spectra of the entry `objects`, with the K objects of each clip as batch rows."""
        return unpack(tf.reshape(state["objects"], [-1, *state["objects"].shape[2:]]))

    def _pushed(self, state: Tensors, frame: tf.Tensor) -> Tensors:
        return {
            "frames": tf.concat([state["frames"][:, 1:], frame[:, None]], axis=1),
            "distinct": tf.minimum(state["distinct"] + 1, self.context),
        }

    def _up_to_date(self, state: Tensors) -> Tensors:
        """`state` with its objects separated, which is work only after a new frame."""
        names = "is_separated", "objects", "tracks", "recent"

        def renewed() -> Tensors:  # A server may batch the states of several streams.
            new = self._separated(state)
            return {name: _either(state["is_separated"], state[name], new[name]) for name in names}

        kept = {name: state[name] for name in names}
        chosen = tf.cond(tf.reduce_min(state["is_separated"]) > 0, lambda: kept, renewed)
        return state | {name: tf.ensure_shape(chosen[name], kept[name].shape) for name in names}

    def _separated(self, state: Tensors) -> Tensors:
        if not kernels.current().has_control_flow:
            raise FdtnError(
                "fdtn_objects searches for objects in a loop, which LiteRT's GPU backend cannot"
                " run. Use it on the CPU."
            )
        # Clip by clip, since most need only the first of the search's starts.
        results = tuple(tf.TensorSpec(state[name].shape[1:]) for name in ("objects", "tracks"))
        objects, tracks = tf.map_fn(
            lambda arguments: self._separate_clip(*arguments, kernels.current()),
            (state["frames"], state["distinct"][:, 0]),
            fn_output_signature=results,
        )
        tracks = untangled(tracks, objects)
        found = {"objects": objects, "tracks": tracks, "recent": tracks}
        return state | found | {"is_separated": tf.ones_like(state["is_separated"])}

    @tf.function(autograph=False)
    def _separate_clip(
        self, clip: tf.Tensor, distinct: tf.Tensor, _: Kernels
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """One row of `objects` and of `tracks`. It is traced only once for each set of kernels."""
        pictures, tracks = separate(self.matcher, clip, distinct, self.options.objects)
        is_stand_in = np.arange(self.context, 0, -1, dtype=np.float32) > distinct
        return pack(self.matcher.transform(pictures)), tf.where(is_stand_in, UNKNOWN, tracks)

    def _step(self, state: Tensors, time: Time) -> tuple[Tensors, Tensors]:
        """`advance` for a state whose objects are separated."""
        time = tf.reshape(time, [-1, 1])
        is_spent = tf.cast(state["elapsed"] + time > self.options.horizon, tf.float32)
        tracks = _either(is_spent, state["recent"], state["tracks"])
        elapsed = (1 - is_spent) * state["elapsed"] + time

        forecast = self._forecast(tracks, elapsed)
        rows, columns = (forecast.of_axis(axis, side) for axis, side in enumerate(self.size))
        frame = self._joined(self.matcher.draw_expected(self.spectra(state), rows, columns))

        # In case a real frame follows, the window gets one in which the objects are still rigid.
        likeliest = [tf.argmax(each, axis=1, output_type=tf.int32) for each in (rows, columns)]
        places = tf.cast(tf.stack(likeliest, axis=1), tf.float32)
        rigid = self._joined(self.matcher.draw(self.spectra(state), places))
        places = tf.reshape(places, [-1, self.options.objects, 2, 1])
        recent = tf.concat([state["recent"][..., 1:], places], axis=3)
        changes = {"tracks": tracks, "elapsed": elapsed, "recent": recent}
        return state | changes | self._pushed(state, rigid), {"frame": frame}

    def _forecast(self, tracks: tf.Tensor, elapsed: tf.Tensor) -> Forecast:
        """For the time `elapsed`, linear between whole steps: fields `[B K, 2, 1, guesses]`."""
        tracks = tf.reshape(tracks, [-1, 2, self.context])
        whole_steps = self.steer(tracks)
        times = tf.reshape(tf.tile(elapsed, [1, self.options.objects]), [-1, 1, 1, 1])
        steps = np.arange(1, self.options.horizon + 1, dtype=np.float32)[:, None]
        weights = tf.nn.relu(1 - tf.abs(tf.maximum(times, 1) - steps))
        blend = functools.partial(tf.reduce_sum, axis=2, keepdims=True)
        shares, centres, widths = (blend(weights * field) for field in whole_steps)
        # Before the first step, the guesses are on their way from the newest place.
        newest, way = tracks[:, :, -1:, None], tf.minimum(times, 1)
        return Forecast(shares, newest + way * (centres - newest), widths)

    def _joined(self, drawn: tf.Tensor) -> tf.Tensor:
        """The frames `[B, H, W, C]` that the images `[B K, H, W, C]` of the objects make."""
        flat = tf.reshape(drawn, [-1, self.options.objects, int(np.prod(self.frame_shape))])
        return tf.reshape(tf.reduce_max(flat, axis=1), [-1, *self.frame_shape])


def _zeros(frame: tf.Tensor, *shape: int) -> tf.Tensor:
    """Zeros `[B, *shape]` for the batch of `frame`."""
    return tf.zeros([shape_of(frame)[0], *shape])


def _either(flag: tf.Tensor, yes: tf.Tensor, no: tf.Tensor) -> tf.Tensor:
    """For each clip, `yes` where its `flag` `[B, 1]` is 1, and `no` where it is 0."""
    flag = tf.reshape(flag, [-1] + [1] * (yes.shape.rank - 1))
    return flag * yes + (1 - flag) * no
