"""What an export says about itself, so that the runtime needs nothing else."""

import dataclasses
import json
from pathlib import Path
from typing import Self

from fdtn_tf.errors import FdtnError, check_version
from fdtn_tf.runtime import format1
from fdtn_tf.seen import Seen

FORMAT_VERSION = 2
TFLITE_METADATA = "fdtn.json"
SAVED_MODEL_ASSET = Path("assets.extra", "fdtn.json")


@dataclasses.dataclass(frozen=True)
class Description:
    """The signatures `start`, `observe` and `advance` follow `FramePredictor`'s methods."""

    arch: str
    context: int  # Frames that the model uses; two are enough.
    frame_shape: tuple[int, ...] | None  # (H, W, C), or None for any.
    renderer: str = "direct"  # "warp" takes grey frames and gives maps to draw from.
    fine: bool = False  # See `drawing.view.network_input`.
    network_size: tuple[int, int] | None = None  # The `size` there, if it is fixed.
    any_time: bool = False  # See `FramePredictor.any_time`.
    measures_motion: bool = False  # Whether there is a signature `motion`.
    has_confidence: bool = False  # Whether `advance` gives one.
    sharp: bool = False  # Whether `advance` draws sharply, and there is an `advance_smooth`.
    batches: bool = True  # Whether the signatures take more than one clip.
    steps: int = 0  # Frames that `serving_default` returns; 0 if there is no such signature.
    target: str = "cpu"
    interpolates: bool = False  # An interpolator has only `serving_default`.
    trained_on: str = ""  # The data set, if it was read from the user's files.
    seen: Seen = dataclasses.field(default_factory=Seen, repr=False)  # Which of those files.
    takes_fields: bool = False  # Whether it was trained on arrays, in units of their own.
    # The values that the signatures take as 0 and 1: one pair, or one for each channel in turn.
    value_range: tuple[float, ...] = (0.0, 1.0)
    format_version: int = FORMAT_VERSION

    def to_json(self) -> str:
        """The text that an export stores."""
        return json.dumps(vars(self) | {"seen": self.seen.to_stored()}, indent=2)

    @classmethod
    def from_json(cls, text: bytes, origin: object) -> Self:
        """Reads the text of any format version. `origin` names the export in messages."""
        try:
            stored = json.loads(text)
            check_version(origin, stored["format_version"], FORMAT_VERSION)
            if stored["format_version"] == 1:
                stored = format1.upgrade_description(stored)
            stored |= {key: tuple(value) for key, value in stored.items() if type(value) is list}
            return cls(**stored | {"seen": Seen.from_stored(stored.get("seen", {}))})
        except (json.JSONDecodeError, KeyError, TypeError, AttributeError) as error:
            raise FdtnError(f"The description in {origin} is damaged: {error}") from error

    @classmethod
    def of_saved_model(cls, folder: Path) -> Self:
        """The description in one version folder of a SavedModel."""
        if not (asset := folder / SAVED_MODEL_ASSET).is_file():
            reason = f"it has no {SAVED_MODEL_ASSET}"
            raise FdtnError(f"{folder} was not written by `fdtn export`: {reason}.")
        return cls.from_json(asset.read_bytes(), asset)
