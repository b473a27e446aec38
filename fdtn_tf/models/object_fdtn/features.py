"""What the Transform Model of `fdtn_objects` is shown of a track.

Tracks are `[N, 2, T]`: each object's row and then its column in T frames, in whole pixels.
"""

import numpy as np
import tensorflow as tf

from fdtn_tf.ops.fourier import Size

UNKNOWN = -1.0  # The place in a frame from before the clip began.

# Networks are slow to learn sharp functions of a number, so places and speeds also come as codes.
_FASTEST_CODED = 5  # Pixels per frame. Faster motion is known as a number only.
_CODES_PER_SPEED = 6  # Per pixel per frame. Finer codes gained nothing.
_LONGEST_STRETCH = 16  # Steps. The stretches of a track grow with the square of its length.
# These bring the inputs to a size of about 1.
_UNITS_PER_SIDE = 8
_TYPICAL_SPEED = 2.0
_CODE_GAIN = 2.0


def describe(tracks: tf.Tensor, size: Size) -> tuple[tf.Tensor, tf.Tensor]:
    """The inputs `[N, 2, F]` for each axis, and the heading `[N, 2, 1]` of its last move: 1 or -1.

    Read in that direction, both ways along an axis look alike, which halves what there is to learn.
    The heading is an input too, so nothing requires them to be alike.
    """
    sides, longest = np.array(size, np.float32)[:, None], max(size)
    is_known = tf.cast(tracks > UNKNOWN, tf.float32)
    has_step = is_known[:, :, :-1]
    steps = has_step * (tracks[:, :, 1:] - tracks[:, :, :-1])
    heading = _heading(steps)
    from_middle = is_known * heading * (tracks - (sides - 1) / 2)
    step_codes = has_step[..., None] * _code(tf.abs(steps)[..., None], _FASTEST_CODED + 1)
    least, most, most_if_steady = _speed_limits(steps, has_step)
    limits = tf.concat([least, most, most_if_steady], axis=2)
    features = [
        from_middle * (_UNITS_PER_SIDE / longest),
        _code(from_middle[:, :, -1:] + (longest - 1) / 2, longest),
        heading * steps / _TYPICAL_SPEED,
        heading * tf.sign(steps),
        tf.abs(steps) - _TYPICAL_SPEED,
        tf.reshape(step_codes, [-1, 2, steps.shape[2] * (_FASTEST_CODED + 1)]),
        limits - _TYPICAL_SPEED,
        _code(_CODES_PER_SPEED * least, _CODES_PER_SPEED * _FASTEST_CODED),
        _code(_CODES_PER_SPEED * most, _CODES_PER_SPEED * _FASTEST_CODED),
        heading,
        tf.zeros_like(heading) + np.float32(sides < longest),  # Tells unequal axes apart.
    ]
    return tf.concat(features, axis=2), heading


def _heading(steps: tf.Tensor) -> tf.Tensor:
    """-1 if the last of `steps` that is not 0 goes backward, and else 1."""
    numbered = tf.sign(steps) * np.arange(1, steps.shape[2] + 1, dtype=np.float32)
    last_forward = tf.reduce_max(numbered, axis=2, keepdims=True)
    last_backward = tf.reduce_max(-numbered, axis=2, keepdims=True)
    return 1 - 2 * tf.cast(last_backward > last_forward, tf.float32)


def _speed_limits(steps: tf.Tensor, has_step: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """What whole pixels tell of the speed along an axis, each `[N, 2, 1]` in pixels per frame.

    A stretch of n steps that covers d pixels has a mean speed between (d - 1) / n and (d + 1) / n.

    Returns:
        The highest lower limit. The lowest upper limit of the stretches that hold one direction up
        to the step after them. And the same, were the coming step to hold it too.
    """
    steps, has_step = steps[:, :, -_LONGEST_STRETCH:], has_step[:, :, -_LONGEST_STRETCH:]
    count = steps.shape[2]
    first, end = np.triu_indices(count + 1, 1)
    lengths, number = np.float32(end - first), np.arange(count)[:, None]
    within = np.float32((first <= number) & (number < end))
    with_next = np.float32((first <= number) & (number <= end))

    distances = tf.abs(steps @ within)
    turns = tf.abs(steps) @ with_next - tf.abs(steps @ with_next)
    is_unfit = tf.minimum(turns + (1 - has_step) @ within, 1.0)

    def lowest_limit(is_left_out: tf.Tensor) -> tf.Tensor:
        limits = (distances + 1) / lengths + _FASTEST_CODED * is_left_out
        return tf.minimum(tf.reduce_min(limits, axis=2, keepdims=True), _FASTEST_CODED)

    return (
        tf.reduce_max((distances - 1) / lengths, axis=2, keepdims=True),
        lowest_limit(tf.maximum(is_unfit, np.float32(end == count))),
        lowest_limit(is_unfit),
    )


def _code(values: tf.Tensor, count: int) -> tf.Tensor:
    """`values` `[..., 1]` as one-hot codes `[..., count]`. A fraction is split between two."""
    return _CODE_GAIN * tf.nn.relu(1 - tf.abs(values - np.arange(count, dtype=np.float32)))
