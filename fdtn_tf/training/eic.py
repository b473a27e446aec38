"""The Extrapolative-Interpolative Cycle loss (Lee, Lee, Kim and Lee, 2020)."""

import tensorflow as tf

from fdtn_tf.interpolators.frozen import Interpolate


def eic_loss(interpolate: Interpolate, frames: tf.Tensor, predictions: tf.Tensor) -> tf.Tensor:
    """Eq. 4 and 5, averaged over the steps: the L1 error of re-interpolating frame t - 1.

    The prediction of frame t and the true frame t - 2 are interpolated, and the result is
    compared with the true frame t - 1. Gradients pass through the interpolator to `predictions`.

    Args:
        interpolate: Maps `before, after` `[N, H, W, C]` to the frame between them.
        frames: The true frames `[B, T, H, W, C]` that end just before the last predicted one:
            the context for one step, and `clip[:, :-1]` in general.
        predictions: `[B, steps, H, W, C]`, with `steps < T`.
    """
    steps = predictions.shape[1]

    def flat(clips: tf.Tensor) -> tf.Tensor:
        return tf.concat(tf.unstack(clips, steps, axis=1), axis=0)

    middle = interpolate(flat(frames[:, -steps - 1 : -1]), flat(predictions))
    return tf.reduce_mean(tf.abs(middle - flat(frames[:, -steps:])))
