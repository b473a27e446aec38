"""What a data set provides: `sampler(config, split)` returns a `Sampler`."""

from collections.abc import Callable, Sequence

import numpy as np

SPLITS = ("train", "validation", "test", "all")

# (random numbers, count, length, the batch's index) -> `count` clips [length, H, W, C].
# Clips of natural footage are uint8 of any size. All others are one float32 array in the
# configured size.
Sampler = Callable[[np.random.Generator, int, int, int], Sequence[np.ndarray] | np.ndarray]
