"""Fades the detail of a predicted field as fast as the field itself renews that detail.

In footage things keep their shape, and a network that learned from it expects as much. Showers and
eddies grow and die, the small ones soonest. So each size of detail is compared between the input
frames, along the measured motion, and a prediction keeps no more of it than can still be there.
The idea is that of S-PROG (Seed, 2003). A field that only moves keeps its detail.
"""

import dataclasses
import math
from typing import Self

import cv2
import numpy as np

from fdtn_tf.drawing import pool

_LAG = 3  # Frames between the two whose likeness, beside that of neighbours, shows the decay.
_LEVELS = 6  # Sizes of detail, each twice the one before.
_SMALLEST_SIDE = 4  # Pixels of the coarsest level.
_FEWEST_VALUES = 32  # With fewer to compare, a level is left as it is.
_LEAST_CORRELATION = 0.01  # Keeps a logarithm finite.
_TINY = 1e-12


@dataclasses.dataclass(frozen=True)
class Fading:
    """What one channel of a clip shows about each size of detail, the finest first."""

    _known: list[np.ndarray]  # Per level: where the last frame has values.
    _amplitude: np.ndarray  # In the last frame.
    _near: np.ndarray  # The logarithm of the correlation between the last two frames.
    _far: np.ndarray  # The same between frames that are `_LAG` apart.

    @classmethod
    def measure(cls, planes: np.ndarray, known: np.ndarray, motion: np.ndarray) -> Self | None:
        """None if the clip is too short to tell.

        Args:
            planes: float32 `[T, H, W]` with no gaps.
            known: `[T, H, W]`, False where a gap was filled.
            motion: `[H, W, 2]`: `(dy, dx)` per frame at the last frame.
        """
        if len(planes) <= _LAG:
            return None
        last = _details(planes[-1])[:-1]
        forward = np.dstack([motion[..., 1], motion[..., 0]])  # OpenCV takes x first.

        def log_correlations(lag: int) -> np.ndarray:
            origins = cv2.scaleAdd(forward, -lag, pool.places(*planes.shape[1:]))
            earlier = _read(planes[-1 - lag], origins, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
            was_known = known[-1 - lag].astype(np.uint8)
            shared = _read(was_known, origins, cv2.INTER_NEAREST, cv2.BORDER_CONSTANT) & known[-1]
            return np.log(list(map(_correlation, _details(earlier), last, _masks(shared, last))))

        masks = _masks(known[-1], last)
        return cls(masks, _amplitudes(last, masks), log_correlations(1), log_correlations(_LAG))

    def applied(self, plane: np.ndarray, ahead: float) -> np.ndarray:
        """The prediction `plane` `[H, W]` in [0, 1] for `ahead` frames after the last, faded."""
        # Noise lowers both correlations alike, so only their difference is carried forward.
        decay = np.minimum(self._far - self._near, 0) / (_LAG - 1)
        lasting = np.exp(self._near * min(ahead, 1) + decay * max(ahead - 1, 0))
        *details, result = _details(plane)
        present = _amplitudes(details, self._known)
        gains = np.minimum(1, (lasting * self._amplitude + _TINY) / (present + _TINY))
        for detail, gain in reversed(list(zip(details, gains.tolist(), strict=True))):
            result = cv2.pyrUp(result, dstsize=detail.shape[::-1]) + gain * detail
        return result.clip(0, 1)


def _details(plane: np.ndarray) -> list[np.ndarray]:
    """A Laplacian pyramid: the details of each size, and last what is coarser than all."""
    levels = []
    for _ in range(min(_LEVELS, int(math.log2(max(1, min(plane.shape) / _SMALLEST_SIDE))))):
        coarser = cv2.pyrDown(plane)
        levels.append(plane - cv2.pyrUp(coarser, dstsize=plane.shape[::-1]))
        plane = coarser
    return [*levels, plane]


def _masks(known: np.ndarray, levels: list[np.ndarray]) -> list[np.ndarray]:
    """`known`, which is 1 or 0, as uint8 in the size of each of `levels`."""
    masks = []
    share: np.ndarray = known.astype(np.float32)
    for level in levels:
        share = cv2.resize(share, level.shape[::-1], interpolation=cv2.INTER_AREA)
        masks.append((share > 0.5).view(np.uint8))
    return masks


def _amplitudes(levels: list[np.ndarray], masks: list[np.ndarray]) -> np.ndarray:
    return np.array(list(map(_norm, levels, masks)))


def _norm(level: np.ndarray, mask: np.ndarray) -> float:
    return cv2.norm(level, cv2.NORM_L2, mask)


def _correlation(a: np.ndarray, b: np.ndarray, mask: np.ndarray) -> float:
    count, norms = cv2.countNonZero(mask), _norm(a, mask) * _norm(b, mask)
    if count < _FEWEST_VALUES or norms < _TINY:
        return 1.0
    return float(np.clip(count * cv2.mean(a * b, mask)[0] / norms, _LEAST_CORRELATION, 1))


def _read(plane: np.ndarray, places: np.ndarray, interpolation: int, border: int) -> np.ndarray:
    return cv2.remap(plane, places, None, interpolation, borderMode=border)  # type: ignore[call-overload]
