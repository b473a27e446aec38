"""The names by which exports and the runtime talk to each other."""

from collections.abc import Callable

import numpy as np

WHOLE_CLIP = "serving_default"
STEP = "step"  # All that an app needs. The runtime itself does not call it.
SMOOTH_ADVANCE = "advance_smooth"
NEXT = "next_"  # Keeps the state that a signature gives apart from the state that it takes.

Arrays = dict[str, np.ndarray]
Runner = Callable[[str, Arrays], Arrays]  # Runs a signature by name, on the inputs that it needs.
Backend = Callable[[tuple[int, ...]], Runner]  # Gives the runner for a shape of network input.
