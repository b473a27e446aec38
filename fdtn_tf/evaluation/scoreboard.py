"""Running scores of several methods, and the few clips that a report shows."""

import collections
import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from fdtn_tf.evaluation import metrics
from fdtn_tf.evaluation.methods import Method, ScoredModel

_KEPT = 3  # Of the first clips, and of the worst.


@dataclasses.dataclass(frozen=True)
class Case:
    """One scored clip, with frames `[T, H, W, C]`, kept for a report to show."""

    name: str
    seen: np.ndarray
    truth: np.ndarray
    psnr: dict[str, float]  # Of each model, averaged over the steps.

    @property
    def lowest_psnr(self) -> float:
        """Of the model that did worst on this clip, in dB."""
        return min(self.psnr.values())


class Scoreboard:
    """The scores of `models` and `baselines`. Its memory does not grow with the number of clips.

    Attributes:
        first: The first few clips.
        worst: The few clips with the lowest PSNR, the worst first.
    """

    def __init__(
        self,
        protocol: Mapping[str, Any],
        models: Mapping[str, ScoredModel],
        baselines: Mapping[str, Method],
    ) -> None:
        self.protocol, self.models = protocol, models
        self.clips = 0
        self.first: list[Case] = []
        self.worst: list[Case] = []
        self._methods = {("models", name): model.method for name, model in models.items()}
        self._methods |= {("baselines", name): method for name, method in baselines.items()}
        self._totals: dict = {key: collections.defaultdict(float) for key in self._methods}

    def add(self, name: str, seen: np.ndarray, truth: np.ndarray) -> None:
        """Scores each method's frames from `seen` against `truth`, both `[T, H, W, C]`."""
        scores = {
            key: metrics.score(method(seen, len(truth)), truth)
            for key, method in self._methods.items()
        }
        for key, row in scores.items():
            for metric, values in row.items():
                self._totals[key][metric] += values
        psnr = {model: float(scores["models", model]["psnr"].mean()) for model in self.models}
        case = Case(name, seen, truth, psnr)
        self.first = [*self.first, case][:_KEPT]
        self.worst = sorted([*self.worst, case], key=lambda each: each.lowest_psnr)[:_KEPT]
        self.clips += 1

    def summary(self) -> dict[str, Any]:
        """For each method and metric the mean over the clips per step, and under `mean` overall.

        A metric is left out if any clip was too small for it.
        """
        result = {**self.protocol, "clips": self.clips, "models": {}, "baselines": {}}
        for (group, name), totals in self._totals.items():
            steps = {metric: total / self.clips for metric, total in totals.items()}
            means = {k: float(v.mean()) for k, v in steps.items() if math.isfinite(v.mean())}
            result[group][name] = {k: steps[k].tolist() for k in means} | {"mean": means}
        return result
