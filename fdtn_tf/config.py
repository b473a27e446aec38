"""Every setting of a training run. Each field is also a flag of `fdtn train`.

Rows of the catalog replace some defaults for their data set or architecture.
"""

import dataclasses
import math
from collections.abc import Mapping
from numbers import Integral, Real
from pathlib import PurePath
from typing import Any, Self

from fdtn_tf.errors import check_name, mismatch
from fdtn_tf.seen import Seen

MAX_SIDE = 8192
MAX_STEPS = 1000
SMOOTH_HELP = "Give the frames with the least squared error, not the sharp ones."

# What a setting may be given as, by the type of its default.
_ACCEPTED: dict[type, Any] = {bool: Integral, int: Integral, float: Real, str: (str, PurePath)}


def setting(default: Any, text: str, **limits: Any) -> Any:
    """A field with help text and optional `choices`, `least` and `most`."""
    return dataclasses.field(default=default, metadata={"help": text, **limits})


@dataclasses.dataclass(frozen=True)
class Settings:
    """A group of fields that checks itself against the limits given to `setting`."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value, limits = getattr(self, field.name), field.metadata
            if not isinstance(value, _ACCEPTED[kind := type(field.default)]):
                raise mismatch(field.name, f"a value of type {kind.__name__}", repr(value))
            if "choices" in limits:
                check_name(field.name, value, limits["choices"])
            if "least" in limits:
                least, most = limits["least"], limits.get("most", math.inf)
                if not (least <= value <= most and math.isfinite(value)):
                    bounds = f"{least} to {most}" if "most" in limits else f"at least {least}"
                    raise mismatch(field.name, bounds, value)

    @classmethod
    def names(cls) -> list[str]:
        """The names of the fields, which are those of their flags."""
        return [field.name for field in dataclasses.fields(cls)]

    @classmethod
    def pick(cls, values: Mapping[str, Any]) -> Self:
        """Builds the group from those of `values` that belong to it."""
        return cls(**{name: values[name] for name in cls.names() if name in values})


@dataclasses.dataclass(frozen=True)
class DataConfig(Settings):
    """Which clips a run sees, and in what form."""

    dataset: str = setting("bouncing_ball", "Data set.")
    data_dir: str = setting(
        "", "The clips or arrays, the folder of mnist.npz, or textures for `scenes`."
    )
    validation_dir: str = setting("", "Validate on these, and train on the rest of data_dir.")
    context: int = setting(2, "Frames that the model sees.", least=2, most=MAX_STEPS)
    horizon: int = setting(8, "Frames predicted in training.", least=1, most=MAX_STEPS)
    batch_size: int = setting(64, "Clips per step.", least=1)
    height: int = setting(40, "Height of the training frames or crops.", least=1, most=MAX_SIDE)
    width: int = setting(40, "Width of the training frames or crops.", least=4, most=MAX_SIDE)
    channels: int = setting(1, "1 is grey and 3 colour. Of arrays: 1 at a time, or all.", least=1)
    short_side: int = setting(256, "Larger videos shrink to this short side.", least=16)
    reuse: int = setting(16, "Training clips cut from each decoded stretch of video.", least=1)
    scenes_share: float = setting(0.0, "Share of training clips from `scenes`.", least=0, most=1)
    stills_dir: str = setting("", "Folder of photographs as textures for scenes_share.")
    augment: bool = setting(True, "Vary footage in training: flips, reversal, brightness and more.")
    axes: str = setting("", "Axes of the arrays, such as THW or NTCHW; N counts sequences.")
    key: str = setting("", "The array to take from .npz files. Several, as in u,v, are channels.")
    value_range: str = setting(
        "", "LOW:HIGH of the arrays' values, or one per channel with commas. Default: measured."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        limits = self.value_limits
        pairs = zip(limits[::2], limits[1::2], strict=True)
        if not all(-math.inf < low < high < math.inf for low, high in pairs):
            raise mismatch("value_range", "finite values with LOW below HIGH", self.value_range)

    @property
    def value_limits(self) -> tuple[float, ...]:
        """`value_range` as numbers: the low and the high of each channel in turn."""
        pairs = [pair.split(":") for pair in self.value_range.split(",") if self.value_range]
        try:
            return tuple(float(limit) for low, high in pairs for limit in (low, high))
        except ValueError as error:
            expected = "LOW:HIGH, such as -15:40, with commas between channels"
            raise mismatch("value_range", expected, self.value_range) from error

    @property
    def frame_shape(self) -> tuple[int, int, int]:
        return self.height, self.width, self.channels

    @property
    def clip_length(self) -> int:
        """The frames of one training clip."""
        return self.context + self.horizon


@dataclasses.dataclass(frozen=True)
class LossConfig(Settings):
    """The terms of the loss, and their weights."""

    error: str = setting(
        "l2",
        "Error term. log_l2 weighs calm and fast clips alike, as a mean PSNR does. clip_l2"
        " does too, and pays less for betting on one of two likely frames.",
        choices=("l1", "l2", "log_l2", "clip_l2"),
    )
    step_decay: float = setting(1.0, "Weight of each step relative to the one before.", least=0)
    auxiliary_weight: float = setting(1.0, "Weight of the architecture's own loss.", least=0)
    ssim_weight: float = setting(0.0, "Weight of 1 - SSIM, which keeps texture.", least=0)
    sharp_weight: float = setting(1.0, "Weight of the error of fdtn_local's sharp frame.", least=0)
    adversarial_weight: float = setting(0.0, "Weight of a critic (alpha in EIC's Eq. 3).", least=0)
    tv_weight: float = setting(0.0, "Weight of total variation (beta in EIC's Eq. 3).", least=0)
    tv_target: str = setting("frame", "What total variation smooths.", choices=("frame", "flow"))
    eic_weight: float = setting(0.1, "Weight of the EIC loss (lambda); 0 is off.", least=0)


@dataclasses.dataclass(frozen=True)
class TrainingConfig(Settings):
    """How long and from where a run trains, and how often it validates."""

    train_steps: int = setting(3000, "Length of the run and of its cosine schedule.", least=1)
    learning_rate: float = setting(3e-3, "Peak learning rate.", least=0)
    optimizer: str = setting(
        "adam",
        "muon orthogonalises the steps of dense layers, and is AdamW for all other weights.",
        choices=("adam", "muon"),
    )
    seed: int = setting(0, "Seed of the weights and the data.", least=0, most=2**32 - 1)
    interpolator: str = setting("none", "For the EIC loss: default, none, a SavedModel or a run.")
    init_from: str = setting("", "Start from the weights of this preset or run folder.")
    validate_every: int = setting(250, "Steps between validations.", least=1)
    validation_batches: int = setting(8, "Batches per validation.", least=1)


@dataclasses.dataclass(frozen=True)
class StageOptions(Settings):
    """The FDTN paper's ablations, which every FDTN has."""

    transform_model: bool = setting(True, "Let the Transform Model change the motion.")
    refine_model: bool = setting(True, "Let the Refine Model mend the frame.")


@dataclasses.dataclass(frozen=True)
class LocalOptions(StageOptions):
    """The parts of `fdtn_local` that can be left out."""

    fine_motion: bool = setting(True, "Measure the motion on 256 pixels instead of 128.")
    camera_model: bool = setting(True, "Follow the camera's motion and its acceleration.")
    sharp_model: bool = setting(True, "Let the Refine Model learn the sharp frame and confidence.")


# Format 1 had none of those parts. Without them, a network has the weights that it had then.
FORMAT_1_LOCAL = {"fine_motion": False, "camera_model": False, "sharp_model": False}


@dataclasses.dataclass(frozen=True)
class FdtnOptions(StageOptions):
    """The variants of `fdtn_fc` and `fdtn_conv`."""

    transform_input: str = setting(
        "frame",
        "What the Transform Model sees: the frame predicted with unchanged motion, its change"
        " from the current frame, per-axis profiles or only their fronts (both need velocity), or"
        " R itself, to denoise it.",
        choices=("frame", "change", "profiles", "fronts", "phase"),
    )
    transform_units: int = setting(96, "Hidden units of a dense Transform Model.", least=1)
    velocity: bool = setting(False, "Reduce R to a velocity and shift by a clean phase ramp.")
    acceleration: bool = setting(False, "Extrapolate the difference of phase differences.")
    margin: int = setting(0, "Pixels by which the model learns to extend the frame.", least=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sees_profiles and not self.velocity:
            raise mismatch(
                f"transform_input={self.transform_input}", "velocity=true", "velocity=false"
            )
        if self.transform_input == "phase" and self.velocity:
            raise mismatch("transform_input=phase", "velocity=false", "velocity=true")

    @property
    def sees_profiles(self) -> bool:
        """Whether the Transform Model reads each axis by itself."""
        return self.transform_input in ("profiles", "fronts")


@dataclasses.dataclass(frozen=True)
class ObjectOptions(Settings):
    """The sizes of `fdtn_objects`."""

    objects: int = setting(2, "The most objects that a clip has.", least=1, most=8)
    # The same setting as that of the data: the Transform Model has outputs for each of its steps.
    horizon: int = setting(DataConfig.horizon, "Frames predicted in training.", least=1, most=32)
    track_units: int = setting(76, "Width of the Transform Model that reads tracks.", least=1)
    replayed_tracks: int = setting(1024, "Remembered tracks that each step learns from.", least=1)


@dataclasses.dataclass(frozen=True)
class BaselineOptions(Settings):
    """The variants of `conv_pgp` and `vln`."""

    saturate: bool = setting(
        False, "Flatten the output beyond black and white, which suits shapes on a black ground."
    )


@dataclasses.dataclass(frozen=True)
class ScaleOptions(Settings):
    """The size of a network whose published form is too large for a CPU."""

    width_scale: float = setting(0.125, "Channels relative to the published size.", least=0.01)
    stride: int = setting(2, "The network works at 1/stride of the size; 1 as published.", least=1)


@dataclasses.dataclass(frozen=True)
class DualMotionOptions(ScaleOptions):
    """The size of `dual_motion_gan`, and what it is told about motion."""

    motion_cues: bool = setting(
        True, "Give the GAN Lucas-Kanade motion. Without it, it learns motion from the frames."
    )


@dataclasses.dataclass(frozen=True)
class ExportConfig(Settings):
    """The flags of `fdtn export`."""

    format: str = setting("tflite", "Format.", choices=("saved_model", "tflite"))
    height: int = setting(
        0, "Fix the frame height, as apps need; 0 is any.", least=0, most=MAX_SIDE
    )
    width: int = setting(0, "Fix the frame width, as apps need; 0 is any.", least=0, most=MAX_SIDE)
    channels: int = setting(0, "Channels at a fixed size: 1, or 3 by default.", least=0, most=3)
    steps: int = setting(
        0, "Frames that serving_default returns; 0 is as in training.", least=0, most=MAX_STEPS
    )
    smooth: bool = setting(False, SMOOTH_HELP)
    target: str = setting("cpu", "Where a TFLite file is to run.", choices=("cpu", "gpu"))
    quantize: str = setting(
        "none", "How a TFLite file stores weights.", choices=("none", "float16", "int8")
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if bool(self.height) != bool(self.width):
            raise mismatch("height and width", "both or neither", f"{self.height}×{self.width}")
        if self.channels == 2:
            raise mismatch("channels", "1 or 3", self.channels)
        if self.format == "saved_model" and self.quantize != "none":
            raise mismatch("quantize", "format=tflite", "format=saved_model")
        if self.format == "saved_model" and self.target != "cpu":
            raise mismatch("target", "format=tflite", "format=saved_model, which runs on any")

    def frame_shape(self, trained: tuple[int, ...], any_size: bool) -> tuple[int, ...] | None:
        """The fixed `(H, W, C)` of the export, or None for any."""
        wanted = self.height, self.width, self.channels
        if any_size:
            if self.channels and not self.height:
                raise mismatch("channels", "a fixed --height and --width", "any size")
            return (self.height, self.width, self.channels or 3) if self.height else None
        if any(side not in (0, own) for side, own in zip(wanted, trained, strict=True)):
            received = tuple(side or own for side, own in zip(wanted, trained, strict=True))
            raise mismatch("This model has a fixed frame size", f"(H, W, C) = {trained}", received)
        return trained


@dataclasses.dataclass(frozen=True)
class EvaluationConfig(Settings):
    """The flags of `fdtn evaluate` beside those of the data."""

    split: str = setting(
        "",
        "train, validation, test or all. Default: the official test split if there is one, and"
        " else all that no model has seen.",
    )
    clips: int = setting(
        0, "Clips to score, spread over the sources; 0 is all, or 256 generated.", least=0
    )
    smooth: bool = setting(False, SMOOTH_HELP)
    seed: int = setting(0, "Seed of generated clips, and of crops.", least=0, most=2**32 - 1)


@dataclasses.dataclass(frozen=True)
class RunConfig:
    """All settings of one run, as its `config.json` stores them."""

    arch: str
    options: Settings
    data: DataConfig
    loss: LossConfig
    training: TrainingConfig
    seen: Seen = dataclasses.field(default_factory=Seen)  # Not a setting: training fills it in.

    @property
    def trained_on(self) -> str:
        """The data set, if it is read from the user's files. A preset's is not."""
        return self.data.dataset if self.data.data_dir else ""

    def flat(self) -> dict[str, Any]:
        """All settings by flag name."""
        values = {"arch": self.arch}
        for group in (self.options, self.data, self.loss, self.training):
            values |= dataclasses.asdict(group)
        return values

    def without_paths(self) -> Self:
        """The settings with each path cut to its last part, for files that leave this machine."""

        def shorten(group: Any, *names: str) -> Any:
            parts = {
                name: PurePath(getattr(group, name)).name or getattr(group, name) for name in names
            }
            return dataclasses.replace(group, **parts)

        data = shorten(self.data, "data_dir", "validation_dir", "stills_dir")
        training = shorten(self.training, "interpolator", "init_from")
        return dataclasses.replace(self, data=data, training=training)
