"""What a run takes from its data: the settings that follow from it, and the record of its use."""

import contextlib
import dataclasses
from collections.abc import Collection

from fdtn_tf import catalog
from fdtn_tf.config import DataConfig, RunConfig
from fdtn_tf.data.batches import open_sampler
from fdtn_tf.data.stored import StoredSampler
from fdtn_tf.errors import FdtnError
from fdtn_tf.seen import Seen


class Splits:
    """What a run with the settings `data` trains and validates on."""

    def __init__(self, data: DataConfig) -> None:
        self.data = data
        self.train, self.validation = open_sampler(data, "train"), open_sampler(data, "validation")

    def seen(self) -> Seen:
        """The record of both."""
        return Seen(self.train.used(), self.validation.used())

    def describe(self) -> dict[str, str]:
        """What each split holds, in a few words."""
        splits = {"train": self.train.describe(), "validation": self.validation.describe()}
        if isinstance(self.validation, StoredSampler):
            splits["test"] = "none"
            with contextlib.suppress(FdtnError):
                test = open_sampler(self.data, "test")
                assert isinstance(test, StoredSampler)
                if (test.sources, test.part) != (self.validation.sources, self.validation.part):
                    splits["test"] = test.describe()
        return splits

    def trained_in_validation(self, trained: Seen) -> list[str]:
        """The sources of validation whose frames are also among the `trained`."""
        validation, leaked = self.validation, []
        if not isinstance(validation, StoredSampler):
            return []
        for name in validation.sources:
            with contextlib.suppress(FdtnError, OSError):
                first = 0 if validation.part == "all" else validation.span(name)[0]
                if trained.use(validation.recorded(name)).frames > first:
                    leaked.append(name)
        return leaked


def with_measured_settings(
    config: RunConfig, given: Collection[str], resumed: RunConfig | None
) -> RunConfig:
    """`config` with the settings that its data set measures, except for those that are `given`.

    A run that is `resumed` keeps what it measured when it began.
    """
    row = catalog.dataset(config.data.dataset)
    if row.measure is None:
        return config
    if resumed and resumed.data.dataset == config.data.dataset:
        values = {name: resumed.flat()[name] for name in row.measured}
    else:
        values = catalog.resolve(row.measure)(config, given)
    open_values = {name: value for name, value in values.items() if name not in given}
    return dataclasses.replace(config, data=dataclasses.replace(config.data, **open_values))


def seen_by(config: RunConfig) -> Seen:
    """The record of a run. For one from before there were records, what its folders hold now."""
    if config.trained_on and not config.seen:
        with contextlib.suppress(FdtnError, OSError):
            return Splits(config.data).seen()
    return config.seen
