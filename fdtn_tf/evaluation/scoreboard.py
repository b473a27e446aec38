"""Running scores of several methods, and the few clips that a report shows."""

import collections
import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from fdtn_tf.evaluation import metrics
from fdtn_tf.evaluation.methods import Method, ScoredModel
from fdtn_tf.runtime.scaling import Scale

_FIRST_CLIPS = 3
_WORST_CLIPS = 3  # Per model.

Key = tuple[str, str]  # Of a method: "models" or "baselines", and its name.


@dataclasses.dataclass(frozen=True)
class Case:
    """One scored clip, with frames `[T, H, W, C]`, kept for a report to show."""

    name: str
    source: str
    seen: np.ndarray
    truth: np.ndarray
    psnr: dict[str, float]  # Of each model, averaged over the steps.
    reference_psnr: float

    def gain(self, model: str) -> float:
        """Of `model` over the reference, in dB. It is negative where the model loses."""
        return self.psnr[model] - self.reference_psnr


class Scoreboard:
    """The scores of `models` and `baselines`. Its memory does not grow with the number of clips.

    Args:
        protocol: What is scored, as it is to stand in the summary.
        models: By name.
        baselines: By name. Gains are measured against the first, which is the `reference`.
        scale: For fields, which are scored in their own units, the range of the data.

    Attributes:
        first: The first clip of each of the first few sources.
        worst: For each model, the few clips on which it gains least, the worst first.
        losses: For each model, on how many clips it is worse than the reference.
        sources: For each, the mean PSNR of the reference and then of each model.
        left_out: Why a source, or a part of it, was not scored.
        notes: Sentences that a reader of the scores should see.
    """

    def __init__(
        self,
        protocol: Mapping[str, Any],
        models: Mapping[str, ScoredModel],
        baselines: Mapping[str, Method],
        scale: Scale | None = None,
    ) -> None:
        self.protocol, self.models, self.scale = dict(protocol), models, scale
        self.reference = next(iter(baselines))
        self.clips = 0
        self.first: list[Case] = []
        self.worst: dict[str, list[Case]] = {name: [] for name in models}
        self.losses = dict.fromkeys(models, 0)
        self.left_out: dict[str, str] = {}
        self.notes: list[str] = []
        self._methods = {("models", name): model.method for name, model in models.items()}
        self._methods |= {("baselines", name): method for name, method in baselines.items()}
        self._means: dict[Key, dict[str, _Mean]] = {
            key: collections.defaultdict(_Mean) for key in self._methods
        }
        self._video_errors: dict[Key, dict[str, _Mean]] = {
            key: collections.defaultdict(_Mean) for key in self._methods
        }
        self.sources: dict[str, _Mean] = collections.defaultdict(_Mean)

    def add(self, name: str, seen: np.ndarray, truth: np.ndarray, source: str = "") -> None:
        """Scores each method's frames from `seen` against `truth`, both `[T, H, W, C]`."""
        has_values = ~np.isnan(truth).all(axis=(1, 2))  # `[T, C]`
        is_scored = has_values.any(axis=1)
        psnr = {}
        for key, method in self._methods.items():
            scores = metrics.score(method(seen, len(truth)), truth, self.scale)
            for metric, values in scores.items():
                self._means[key][metric].add(values, has_values if values.ndim > 1 else is_scored)
            if source and not self.scale:
                self._video_errors[key][source].add(scores["mse"])
            psnr[key] = float(scores["psnr"][is_scored].mean())
        of_models = {model: psnr["models", model] for model in self.models}
        case = Case(name, source, seen, truth, of_models, psnr["baselines", self.reference])
        self.clips += 1
        if source:
            self.sources[source].add(np.array([case.reference_psnr, *of_models.values()]))
        if not source or all(source != other.source for other in self.first):
            self.first = [*self.first, case][:_FIRST_CLIPS]
        for model, cases in self.worst.items():
            self.losses[model] += case.gain(model) < 0
            cases[:] = sorted([*cases, case], key=lambda each: each.gain(model))[:_WORST_CLIPS]

    def summary(self) -> dict[str, Any]:
        """For each method and metric the mean over the clips per step, and under `mean` overall.

        A metric is left out if any clip was too small for it. A step whose frames are all missing
        has None. On footage, `video_psnr` has for each step the PSNR of each video's mean error,
        averaged over the videos.
        """
        result = {**self.protocol, "clips": self.clips, "models": {}, "baselines": {}}
        for (group, name), means in self._means.items():
            result[group][name] = self._scores(means)
            if videos := self._video_errors[group, name].values():
                decibels = [metrics.psnr(errors.value) for errors in videos]
                result[group][name]["video_psnr"] = np.mean(decibels, axis=0).tolist()
        reference = result["baselines"][self.reference]["mean"]["psnr"]
        for name, scores in result["models"].items():
            scores["gain_db"] = scores["mean"]["psnr"] - reference
            scores["clips_lost"] = self.losses[name]
        if self.scale:
            result["value_range"] = np.stack([self.scale.low, self.scale.high], axis=1).tolist()
        result["sources"] = {name: self._of_source(mean) for name, mean in self.sources.items()}
        return result | {"left_out": self.left_out, "notes": self.notes}

    def _scores(self, means: Mapping[str, "_Mean"]) -> dict[str, Any]:
        defined = {metric: mean for metric, mean in means.items() if mean.is_defined}
        steps = {metric: mean.value for metric, mean in defined.items()}
        overall = {metric: mean.overall for metric, mean in defined.items()}
        for values in (steps, overall) if self.scale else ():
            values["rmse"] = np.sqrt(values["mse"])
            if "channel_mse" in values:
                values["channel_rmse"] = np.sqrt(values.pop("channel_mse"))
        return _plain(steps) | {"mean": _plain(overall)}

    def _of_source(self, mean: "_Mean") -> dict[str, Any]:
        reference, *of_models = mean.value.tolist()
        gains = {name: psnr - reference for name, psnr in zip(self.models, of_models, strict=True)}
        return {"clips": int(mean.count[0]), f"{self.reference}_psnr": reference, "gain_db": gains}


class _Mean:
    """The running mean of arrays of one shape, entry by entry."""

    def __init__(self) -> None:
        self.total, self.count = np.zeros(1), np.zeros(1)

    def add(self, values: np.ndarray, counts: np.ndarray | bool = True) -> None:
        self.total = self.total + np.where(counts, values, 0)
        self.count = self.count + np.broadcast_to(counts, values.shape)

    @property
    def is_defined(self) -> bool:
        return math.isfinite(self.total.sum())

    @property
    def value(self) -> np.ndarray:
        return self.total / np.where(self.count, self.count, np.nan)

    @property
    def overall(self) -> np.ndarray:
        """The mean over the first axis too."""
        count = self.count.sum(axis=0)
        return self.total.sum(axis=0) / np.where(count, count, np.nan)


def _plain(arrays: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """Lists and numbers for JSON, which has no NaN."""
    return {
        name: np.where(np.isnan(values), np.array(None), values).tolist()
        for name, values in arrays.items()
    }
