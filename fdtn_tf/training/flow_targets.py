"""Optical flow from OpenCV's DIS, as the target of models that generate flow."""

import cv2
import numpy as np
import tensorflow as tf

from fdtn_tf.data.segments import with_channels
from fdtn_tf.media.frames import to_bytes

_SMALLEST = 32  # DIS needs room for its pyramid.


def future_flows(clips: tf.Tensor, steps: int) -> tf.Tensor:
    """`[B, steps, H, W, 2]`: the flows by which `warp` makes each of the last frames."""
    flows = tf.numpy_function(_flows, [clips[:, -steps - 1 :]], tf.float32, stateful=False)
    return tf.stop_gradient(tf.ensure_shape(flows, [clips.shape[0], steps, *clips.shape[2:4], 2]))


def _flows(clips: np.ndarray) -> np.ndarray:
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    count, length, height, width, _ = clips.shape
    lacking = [(0, max(0, _SMALLEST - side)) for side in (height, width)]
    flows = np.empty((count, length - 1, height, width, 2), np.float32)
    for at, clip in enumerate(to_bytes(clips)):
        greys = [np.pad(with_channels(frame, 1)[..., 0], lacking, "edge") for frame in clip]
        for time in range(length - 1):
            back = dis.calc(greys[time + 1], greys[time], None)  # type: ignore[call-overload]
            # DIS gives (dx, dy) from each later pixel to its origin; `warp` takes the way from it.
            flows[at, time] = -back[:height, :width, ::-1]
    return flows
