"""What people predict frames with today."""

import cv2
import numpy as np

from fdtn_tf.evaluation.methods import Method


class Dis:
    """OpenCV's DIS optical flow: each pixel keeps the motion that it had between the last frames.

    The frame is drawn with a cubic warp, as someone who cares for looks would.
    """

    def __init__(self, preset: int) -> None:
        self.estimator = cv2.DISOpticalFlow.create(preset)

    def __call__(self, frames: np.ndarray, steps: int) -> np.ndarray:
        earlier, newest = (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames[-2:])
        back = self.estimator.calc(newest, earlier, None)
        offset, future = None, []
        for _ in range(steps):
            # The motion that counts is that of the place a pixel comes from, so look twice.
            guess = back if offset is None else offset + _fetch(back, offset)
            step = _fetch(back, guess)
            offset = step if offset is None else offset + step
            future.append(_fetch(frames[-1], offset, cv2.INTER_CUBIC))
        return np.stack(future)


def optical_flow() -> dict[str, Method]:
    """DIS at the setting that looks best in real time, and at its fastest."""
    return {
        "DIS medium": Dis(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM),
        "DIS ultrafast": Dis(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST),
    }


def dis_between(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The mean of both RGB frames, each moved half way by OpenCV's DIS flow."""
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    first, second = (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in (before, after))
    half = (dis.calc(first, second, None) - dis.calc(second, first, None)) / 4
    early, late = _fetch(before, -half, cv2.INTER_CUBIC), _fetch(after, half, cv2.INTER_CUBIC)
    return cv2.addWeighted(early, 0.5, late, 0.5, 0)


def _fetch(image: np.ndarray, offset: np.ndarray, sampling: int = cv2.INTER_LINEAR) -> np.ndarray:
    mode = sampling | cv2.WARP_RELATIVE_MAP
    return cv2.remap(image, offset, None, mode, borderMode=cv2.BORDER_REPLICATE)
