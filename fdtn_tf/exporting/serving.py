"""The signatures that a server offers: whole clips in, predictions out."""

import tensorflow as tf

from fdtn_tf.exporting import exif
from fdtn_tf.exporting.loops import GraphLoops
from fdtn_tf.exporting.signatures import Shape, Signature, StepGraphs, trace
from fdtn_tf.interpolators.base import Interpolator
from fdtn_tf.layers.base import Tensors
from fdtn_tf.runtime import rollout
from fdtn_tf.runtime.signatures import WHOLE_CLIP

ENCODED = "predict_images"
_SWAP_BATCH_AND_TIME = 1, 0, 2, 3, 4
_SLACK = 1e-3  # By which rounding may take a value beyond [0, 1].


def predictor_signatures(steps: StepGraphs, shape: Shape, count: int) -> dict[str, Signature]:
    """For frames of `shape` `(H, W, C)` and `count` predictions. Every tensor is batch first."""

    def whole(inputs: Tensors) -> Tensors:
        prediction = _roll(steps, _checked(inputs["frames"]), count)
        return {"prediction": tf.ensure_shape(prediction, [None, count, *shape])}

    clips = trace(whole, frames=[None, None, *shape])

    def one_clip(images: tf.Tensor) -> tf.Tensor:
        def decode(file: tf.Tensor) -> tf.Tensor:
            stored = tf.io.decode_image(file, shape[2] or 3, tf.float32, expand_animations=False)
            return exif.upright(stored, file)

        frames = tf.map_fn(decode, images[-steps.network.context :], fn_output_signature=tf.float32)
        future = clips(frames=tf.ensure_shape(frames, [None, *shape])[None])["prediction"][0]
        return tf.io.encode_png(tf.cast(tf.round(255 * future), tf.uint8), compression=1)

    def encoded(inputs: Tensors) -> Tensors:
        # Clip by clip, because the clips of one request may differ in size.
        images = tf.map_fn(one_clip, inputs["images_bytes"])
        return {"prediction_bytes": tf.ensure_shape(images, [None, count])}

    if shape[2] not in (None, 1, 3):  # No image has such channels.
        return {WHOLE_CLIP: clips}
    return {WHOLE_CLIP: clips, ENCODED: trace(encoded, tf.string, images_bytes=[None, None])}


def interpolator_signatures(network: Interpolator) -> dict[str, Signature]:
    """`serving_default`, from `before` and `after` of any size to the `middle` frames."""

    def middle(inputs: Tensors) -> Tensors:
        return {"middle": network.interpolate(inputs["before"], inputs["after"])["frame"]}

    return {WHOLE_CLIP: trace(middle, before=[None] * 4, after=[None] * 4)}


def _checked(frames: tf.Tensor) -> tf.Tensor:
    shape, least, most = tf.shape(frames), tf.reduce_min(frames), tf.reduce_max(frames)
    rules = {
        "at least 2 frames": shape[1] >= 2,
        "values in [0, 1]": (least >= -_SLACK) & (most <= 1 + _SLACK),
    }
    if frames.shape[4] is None:  # A fixed number is checked by the signature itself.
        rules["1 or 3 channels last"] = tf.equal(shape[4], 1) | tf.equal(shape[4], 3)
    received = ["received shape", shape, "values from", least, "to", most]
    checks = [
        tf.debugging.Assert(holds, [f"Expected {rule};", *received], 5)
        for rule, holds in rules.items()
    ]
    with tf.control_dependencies(checks):
        return tf.identity(frames)


def _roll(steps: StepGraphs, frames: tf.Tensor, count: int) -> tf.Tensor:
    def start(frame: tf.Tensor) -> Tensors:
        return steps.run("start", {}, frame=frame)

    def observe(state: Tensors, frame: tf.Tensor) -> Tensors:
        return steps.run("observe", state, frame=frame)

    loops = GraphLoops()
    seen = tf.transpose(frames[:, -steps.network.context :], _SWAP_BATCH_AND_TIME)
    if steps.state_grows:
        state = rollout.take_in(start, observe, seen, loops)
    else:  # The graph then holds `observe` once, and a server is ready sooner.
        state = loops.fold(observe, start(seen[0]), seen[1:])
    advance, one_frame = steps.advancer(state), tf.ones([tf.shape(frames)[0], 1, 1, 1])
    future = loops.unfold(lambda now, _: advance(now, one_frame), state, count)
    return tf.transpose(future, _SWAP_BATCH_AND_TIME)
