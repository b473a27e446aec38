"""Refuses flags that would have no effect, so that none is ignored in silence.

A flag that is given the value that it would have anyway passes. So the settings in a run's
`config.json` can all be given again.
"""

from collections.abc import Mapping
from typing import Any

from fdtn_tf import catalog
from fdtn_tf.config import DataConfig, RunConfig
from fdtn_tf.errors import FdtnError


def check_data_flags(given: Mapping[str, Any]) -> None:
    """Refuses those of `given` that its data set does not read."""
    name = given.get("dataset", DataConfig.dataset)
    row = catalog.dataset(name)
    for flag in catalog.OPTIONAL_DATA_FLAGS:
        default = row.defaults.get(flag, getattr(DataConfig, flag))
        if flag not in row.reads and given.get(flag, default) != default:
            readers = [other for other, each in catalog.DATASETS.items() if flag in each.reads]
            which = f"--dataset={name}" + ("" if "dataset" in given else ", which is the default")
            raise FdtnError(
                f"--{flag} has no effect on {which}. Leave it out, or set --dataset to one of"
                f" {', '.join(readers)}."
            )


def check_training_flags(given: Mapping[str, Any], config: RunConfig) -> None:
    """Refuses those of `given` that the other settings of `config` switch off."""
    check_data_flags(given)
    data, loss, row = config.data, config.loss, catalog.architecture(config.arch)
    defaults = catalog.configure(dataset=data.dataset, arch=config.arch).flat()
    # For each flag: whether it is switched off, and by what.
    conditions = {
        "stills_dir": (not data.scenes_share, "without --scenes_share"),
        "scenes_share": (
            data.scenes_share and not round(data.scenes_share * data.batch_size),
            f"when it is less than one clip of a batch of {data.batch_size}",
        ),
        "eic_weight": (
            loss.eic_weight and config.training.interpolator == "none",
            "with --interpolator=none",
        ),
        "sharp_weight": (
            loss.sharp_weight and not config.flat().get("sharp_model"),
            "on a model that draws no sharp frame",
        ),
        "tv_target": (not loss.tv_weight, "without --tv_weight"),
        "auxiliary_weight": (
            loss.auxiliary_weight and not row.auxiliary,
            f"on {config.arch}, which has no loss of its own",
        ),
        "transform_units": (config.arch == "fdtn_conv", "on fdtn_conv, which has no dense layer"),
    }
    for flag, (is_off, reason) in conditions.items():
        if is_off and flag in given and given[flag] != defaults[flag]:
            raise FdtnError(f"--{flag} has no effect {reason}.")
    if row.own_loss_only and loss.auxiliary_weight:
        _check_no_pixel_terms(config)


def _check_no_pixel_terms(config: RunConfig) -> None:
    loss = config.loss
    terms = {
        "adversarial_weight": loss.adversarial_weight,
        "ssim_weight": loss.ssim_weight,
        "tv_weight": loss.tv_weight,
        "eic_weight": loss.eic_weight and config.training.interpolator != "none",
    }
    for flag, is_on in terms.items():
        if is_on:
            raise FdtnError(
                f"--{flag} has no effect on {config.arch}, which learns from its own loss alone."
            )
