"""What people predict and interpolate frames with today."""

import contextlib
import itertools
from collections.abc import Callable
from fractions import Fraction

import av
import cv2
import numpy as np

from fdtn_tf.evaluation.methods import Method

# From uint8 RGB frames `[T, H, W, 3]` to the frame in the middle of each two.
Fill = Callable[[np.ndarray], list[np.ndarray]]
_DIS_PRESETS = {  # The setting that looks best in real time, and the fastest.
    "DIS medium": cv2.DISOPTICAL_FLOW_PRESET_MEDIUM,
    "DIS ultrafast": cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST,
}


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

    def fill(self, frames: np.ndarray) -> list[np.ndarray]:
        """Each middle frame is the mean of its two neighbours, moved half way along the flow."""
        greys, made = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames], []
        for (before, first), (after, second) in itertools.pairwise(zip(frames, greys, strict=True)):
            forward = self.estimator.calc(first, second, None)
            half = (forward - self.estimator.calc(second, first, None)) / 4
            early = _fetch(before, -half, cv2.INTER_CUBIC)
            made.append(cv2.addWeighted(early, 0.5, _fetch(after, half, cv2.INTER_CUBIC), 0.5, 0))
        return made


def optical_flow() -> dict[str, Method]:
    """The peers of prediction."""
    return {name: Dis(preset) for name, preset in _DIS_PRESETS.items()}


def fillers() -> dict[str, Fill]:
    """The peers of interpolation."""
    flows = {name: Dis(preset).fill for name, preset in _DIS_PRESETS.items()}
    return flows | {"FFmpeg minterpolate": minterpolate, "Blending": blend, "Freezing": freeze}


def minterpolate(frames: np.ndarray) -> list[np.ndarray]:
    """FFmpeg's motion-compensated filter, with colour at full resolution.

    Its search for cuts is off, since that takes the first pair of a fast clip for one.
    """
    graph, second = av.filter.Graph(), Fraction(1)
    height, width = frames.shape[1:3]
    source = graph.add_buffer(width=width, height=height, format="yuv444p", time_base=second / 2)
    graph.link_nodes(source, graph.add("minterpolate", "fps=2:scd=none"), graph.add("buffersink"))
    graph.configure()
    doubled = []
    # It looks ahead, and gives the last frames only once more have come.
    for number, array in enumerate(itertools.chain(frames, itertools.repeat(frames[-1]))):
        frame = av.VideoFrame.from_ndarray(array, "rgb24").reformat(format="yuv444p")
        frame.pts, frame.time_base = 2 * number, second / 2
        graph.vpush(frame)
        with contextlib.suppress(BlockingIOError):
            while True:
                doubled.append(graph.vpull())
        if len(made := doubled[1::2]) >= len(frames) - 1:
            break
    return [frame.to_ndarray(format="rgb24") for frame in made[: len(frames) - 1]]


def blend(frames: np.ndarray) -> list[np.ndarray]:
    """The mean of each two frames, as FFmpeg's filter `framerate` gives it."""
    return [cv2.addWeighted(a, 0.5, b, 0.5, 0) for a, b in itertools.pairwise(frames)]


def freeze(frames: np.ndarray) -> list[np.ndarray]:
    """The earlier frame again, which is what a player shows for a lost one."""
    return list(frames[:-1])


def _fetch(image: np.ndarray, offset: np.ndarray, sampling: int = cv2.INTER_LINEAR) -> np.ndarray:
    mode = sampling | cv2.WARP_RELATIVE_MAP
    return cv2.remap(image, offset, None, mode, borderMode=cv2.BORDER_REPLICATE)
