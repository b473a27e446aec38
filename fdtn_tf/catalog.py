"""Every architecture and data set by name. Their code is imported on demand."""

import dataclasses
import os
import pkgutil
from collections.abc import Callable, Mapping
from typing import Any

from fdtn_tf import config, nvidia
from fdtn_tf.errors import FdtnError, check_name, mismatch

Reference = str | Callable[..., Any]  # `module:name`, or what a user has registered.
# The fields of `DataConfig` that only some data sets read.
OPTIONAL_DATA_FLAGS = (
    *("data_dir", "validation_dir", "short_side", "reuse", "scenes_share", "stills_dir"),
    *("augment", "axes", "key", "value_range"),
)


@dataclasses.dataclass(frozen=True)
class Architecture:
    """A kind of network, and how it trains. Its `defaults` replace those of the data set."""

    factory: Reference  # A `Network` class.
    options: type[config.Settings]
    # A loss of its own: (network, outputs, clips) -> scalar. One that keeps a state is a class,
    # and its instances are Keras layers made from the network, which checkpoints then hold.
    auxiliary: Reference | None = None
    adversary: str = "fdtn_tf.training.adversarial:FrameAdversary"  # For `adversarial_weight`.
    interpolates: bool = False
    own_loss_only: bool = False  # Whether `auxiliary` is its whole loss.
    defaults: Mapping[str, Any] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(frozen=True)
class Dataset:
    """A row of `DATASETS`. Its defaults replace those of the settings with the same names."""

    factory: Reference  # (DataConfig, split) -> a `Sampler`.
    stand_in: str | None = None  # A like factory that needs no files, to check exports with.
    defaults: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    fixed_test: bool = True  # Whether its test split is the same for everyone.
    evaluation_defaults: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    reads: tuple[str, ...] = ()  # Those of `OPTIONAL_DATA_FLAGS` that have an effect on it.
    measure: str | None = None  # (RunConfig, the given flags) -> defaults that suit the files.
    measured: tuple[str, ...] = ()  # The names of those defaults.
    has_fields: bool = False  # Whether its values have units of their own, and can be missing.
    any_channels: bool = False  # Whether frames can be other than grey or RGB.

    def check(self, data: config.DataConfig) -> None:
        """Refuses a number of channels that the data set cannot have."""
        if data.channels not in (1, 3) and not self.any_channels:
            raise mismatch("channels", "1 or 3", data.channels)


TRIPLETS = {  # The defaults of every interpolator.
    "context": 2,
    "horizon": 1,
    "train_steps": 6000,
    "learning_rate": 1e-3,
}


def _fdtn(name: str) -> Architecture:
    auxiliary = "fdtn_tf.models.fdtn.losses:fdtn_loss"
    return Architecture(f"fdtn_tf.models.fdtn:{name}", config.FdtnOptions, auxiliary)


def _interpolator(factory: str, **defaults: Any) -> Architecture:
    return Architecture(
        f"fdtn_tf.interpolators.{factory}",
        config.ScaleOptions,
        interpolates=True,
        defaults=TRIPLETS | defaults,
    )


ARCHITECTURES = {
    "fdtn_fc": _fdtn("DenseFDTN"),
    "fdtn_conv": _fdtn("ConvFDTN"),
    "fdtn_local": Architecture(
        "fdtn_tf.models.local_fdtn:LocalFDTN",
        config.LocalOptions,
        "fdtn_tf.models.local_fdtn.losses:local_loss",
    ),
    "fdtn_objects": Architecture(
        "fdtn_tf.models.object_fdtn:ObjectFDTN",
        config.ObjectOptions,
        "fdtn_tf.models.object_fdtn.losses:TrackLoss",
        own_loss_only=True,
        defaults={"batch_size": 16, "optimizer": "muon", "learning_rate": 0.01},
    ),
    "conv_pgp": Architecture(
        "fdtn_tf.models.conv_pgp:ConvPGP", config.BaselineOptions, defaults={"batch_size": 8}
    ),
    "vln": Architecture(
        "fdtn_tf.models.vln:VideoLadderNetwork",
        config.BaselineOptions,
        defaults={"batch_size": 4, "learning_rate": 1.5e-3},
    ),
    "dual_motion_gan": Architecture(
        "fdtn_tf.models.dual_motion_gan:DualMotionGAN",
        config.DualMotionOptions,
        "fdtn_tf.training.dual_motion:dual_motion_loss",
        "fdtn_tf.training.adversarial:DualAdversary",
        defaults={"error": "l1", "adversarial_weight": 1e-3, "width_scale": 0.03, "stride": 4},
    ),
    "fdtn_between": Architecture(
        "fdtn_tf.interpolators.fdtn_between:BetweenFDTN",
        config.Settings,
        "fdtn_tf.interpolators.fdtn_between:alignment_loss",
        interpolates=True,
        defaults=TRIPLETS,
    ),
    "dvf": _interpolator("dvf:DeepVoxelFlow"),
    "super_slomo": _interpolator("super_slomo:SuperSloMo"),
    "sepconv": _interpolator("sepconv:SepConv"),
}

_FOOTAGE = {
    "arch": "fdtn_local",
    "context": 6,
    "horizon": 4,
    "batch_size": 8,
    "height": 128,
    "width": 128,
    "reuse": 48,
    "error": "log_l2",
    "step_decay": 0.5,
    "learning_rate": 2e-3,
    "validate_every": 500,
    "validation_batches": 24,
}


_VARIED = "data_dir", "augment", "scenes_share", "stills_dir"  # The flags of all footage.
_PATTERNS = "fdtn_tf.data.patterns:sampler"


def _footage(factory: str, fixed_test: bool = True, **defaults: Any) -> Dataset:
    return Dataset(
        f"fdtn_tf.data.{factory}",
        stand_in="fdtn_tf.data.scenes:sampler",
        defaults=_FOOTAGE | defaults,
        fixed_test=fixed_test,
        evaluation_defaults={"channels": 3},  # Trained on grey, and scored in colour.
        reads=_VARIED,
    )


def _in_files(row: Dataset, *more_flags: str) -> Dataset:
    """`row` for footage that is decoded from files."""
    return dataclasses.replace(
        row,
        reads=(*row.reads, "short_side", "reuse", *more_flags),
        measure="fdtn_tf.data.library:covering_reuse",
        measured=("reuse",),
    )


DATASETS = {
    "morse": Dataset(
        "fdtn_tf.data.morse:sampler",
        defaults={"height": 1, "width": 308, "horizon": 18, "transform_input": "phase"}
        | {"arch": "fdtn_fc"},
    ),
    "moving_mnist": Dataset(
        "fdtn_tf.data.moving_mnist:sampler",
        stand_in="fdtn_tf.data.moving_mnist:printed_digits",
        defaults={"arch": "fdtn_conv"},
        reads=("data_dir",),
    ),
    "moving_mnist_64": Dataset(
        "fdtn_tf.data.moving_mnist_64:sampler",
        stand_in="fdtn_tf.data.moving_mnist_64:printed_digits",
        defaults={"arch": "fdtn_local", "height": 64, "width": 64, "context": 10, "horizon": 10}
        | {"batch_size": 8},
        reads=("data_dir",),
    ),
    "bouncing_ball": Dataset(
        "fdtn_tf.data.bouncing_ball:sampler",
        defaults={"arch": "fdtn_conv", "transform_input": "change"},
    ),
    "scenes": _footage("scenes:sampler"),
    "videos": _in_files(_footage("videos:sampler", fixed_test=False), "validation_dir"),
    "vimeo90k": _in_files(_footage("layouts:vimeo90k", horizon=1, reuse=8)),
    "ucf101": _in_files(_footage("layouts:ucf101")),
    "kitti": _in_files(_footage("layouts:kitti", fixed_test=False, reuse=128)),
    "arrays": Dataset(
        "fdtn_tf.data.arrays:sampler",
        stand_in=_PATTERNS,
        defaults=_FOOTAGE | {"error": "l2", "step_decay": 1.0, "sharp_weight": 0.0},
        fixed_test=False,
        reads=("data_dir", "validation_dir", "axes", "key", "value_range"),
        measure="fdtn_tf.data.arrays:measure",
        measured=("height", "width", "channels", "value_range"),
        has_fields=True,
        any_channels=True,
    ),
}

# The row of a data set that a user registers, but for its factory and its own defaults. It also
# serves a run whose data set is not registered, since prediction and export need no data.
OWN_DATASET = Dataset(
    _PATTERNS,
    stand_in=_PATTERNS,
    defaults={"arch": "fdtn_local", "batch_size": 8},
    any_channels=True,
)

# How `load` opens the sources that need TensorFlow.
SAVED_MODEL_OPENER = "fdtn_tf.exporting.graphs:open_saved_model"
RUN_CONVERTER = "fdtn_tf.exporting.tflite:convert_run"


def resolve(reference: Reference) -> Any:
    """Imports `module:name`. Everything that needs TensorFlow is first reached through here.

    A reference always comes from code, and never from a file that a user opens.
    """
    if not isinstance(reference, str):
        return reference
    if "TF_CPP_MIN_LOG_LEVEL" not in os.environ:
        # At 2 TensorFlow logs its errors. Without a GPU, the first is always that CUDA failed.
        os.environ["TF_CPP_MIN_LOG_LEVEL"] = "2" if nvidia.expects_cuda() else "3"
    try:
        return pkgutil.resolve_name(reference)
    except ModuleNotFoundError as error:
        raise FdtnError(
            f"This needs {error.name}, which is not installed. Install fdtn-tf with its `train`"
            ' extra: pip install ".[train]" in the checkout.'
        ) from error


def dataset(name: str) -> Dataset:
    """The row of a data set. An unknown name raises an `FdtnError` that lists the known ones."""
    _check_registered("dataset", name, DATASETS)
    return DATASETS[name]


def architecture(name: str) -> Architecture:
    """The row of an architecture. An unknown name raises an `FdtnError` that lists the known."""
    _check_registered("arch", name, ARCHITECTURES)
    return ARCHITECTURES[name]


def _check_registered(subject: str, name: str, rows: Mapping[str, object]) -> None:
    try:
        check_name(subject, name, rows)
    except FdtnError as error:
        hint = "If it is your own, import the module that registers it, or pass that as --plugin."
        raise FdtnError(f"{error} {hint}") from None


def configure(**given: Any) -> config.RunConfig:
    """A run's settings: `given`, else the architecture's defaults, else the data set's.

    Args:
        **given: Settings by the names of their flags.

    Raises:
        FdtnError: For a value out of range, or an option that the architecture does not have.
    """
    data_row = DATASETS.get(given.get("dataset", config.DataConfig.dataset), OWN_DATASET)
    name = given.get("arch", data_row.defaults["arch"])
    row = architecture(name)
    values = {**data_row.defaults, **row.defaults, **given}
    run = config.RunConfig(
        name,
        row.options.pick(values),
        config.DataConfig.pick(values),
        config.LossConfig.pick(values),
        config.TrainingConfig.pick(values),
    )
    data_row.check(run.data)
    if foreign := sorted(given.keys() - run.flat().keys()):
        own = " or ".join(row.options.names()) or "none"
        raise mismatch(f"Options of {name}", own, ", ".join(foreign))
    if row.interpolates and (run.data.context, run.data.horizon) != (2, 1):
        received = f"{run.data.context} and {run.data.horizon}"
        raise mismatch("An interpolator's context and horizon", "2 and 1", received)
    return run
