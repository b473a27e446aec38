"""The central EIC comparison: pairs of GANs that share a seed, with and without the loss."""

import itertools
import statistics
from collections.abc import Iterator, Sequence

from reproduce.plan import STUDY_INPUTS, STUDY_SEEDS, study_name
from reproduce.results import Results

_TESTS = "ucf101", "kitti"
_STEPS = 1, 4  # The paper's claims are about the next frame, and about the last that it predicts.


def comparison(results: Results) -> Iterator[Sequence[object]]:
    """A header, and a row per kind of input, test set and step, over the seeds that have a pair.

    The two runs of a pair start from the same weights and see the same batches. So the spread of
    their differences, and not that of the scores, says whether a gain is more than chance.
    """
    yield "Input", "Test set", "Step", "Copying", "Without EIC", "With EIC", "Gain", "Gain by seed"
    for inputs, test, step in itertools.product(STUDY_INPUTS, _TESTS, _STEPS):
        if pairs := list(_pairs(results, inputs, test, step)):
            plain, with_eic = zip(*pairs, strict=True)
            gains = [after - before for before, after in pairs]
            copying = results.baselines[test]["copy"]["video_psnr"][step - 1]
            scores = f"{copying:.2f}", _spread(plain), _spread(with_eic), _spread(gains, "+.2f")
            yield inputs, test, step, *scores, ", ".join(f"{gain:+.2f}" for gain in gains)


def _pairs(results: Results, inputs: str, test: str, step: int) -> Iterator[list[float]]:
    """The PSNR without and with EIC, for each seed of which both runs have been scored."""
    for seed in STUDY_SEEDS:
        runs = [results.runs.get(study_name(inputs, seed, eic), {}) for eic in (False, True)]
        if all(test in run.get("scores", {}) for run in runs):
            yield [run["scores"][test]["video_psnr"][step - 1] for run in runs]


def _spread(values: Sequence[float], form: str = ".2f") -> str:
    """The mean, and of several values the sample's standard deviation."""
    deviation = f" ± {statistics.stdev(values):.2f}" if len(values) > 1 else ""
    return format(statistics.mean(values), form) + deviation
