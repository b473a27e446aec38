"""What can be asked of a retiming. The fields are the flags of `fdtn retime`."""

import dataclasses
from collections.abc import Mapping
from fractions import Fraction

from fdtn_tf.errors import FdtnError, mismatch

PIPE = "-"
PIPE_FORMATS = "matroska", "nut", "mpegts", "flv", "webm"  # Those that need no seeking.
MOST_LEAD_MS = 500

_RATES = Fraction(1, 100), 1000  # The lowest and the highest.
_NTSC = {"23.976": 24, "23.98": 24, "29.97": 30, "59.94": 60, "119.88": 120}


@dataclasses.dataclass(frozen=True)
class Options:
    """See `docs/retime.md`."""

    fps: Fraction | None = None
    live: bool = False
    lead_ms: float = 0
    replace_repeats: bool = False
    input_format: str | None = None
    input_options: Mapping[str, str] = dataclasses.field(default_factory=dict)
    output_format: str | None = None
    encoder_options: Mapping[str, str] = dataclasses.field(default_factory=dict)
    overwrite: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.lead_ms <= MOST_LEAD_MS:
            raise mismatch("--lead_ms", f"0 to {MOST_LEAD_MS}", self.lead_ms)
        if self.lead_ms and not self.live:
            raise FdtnError("--lead_ms predicts ahead of a stream, and so needs --live.")


def parse_rate(text: str) -> Fraction:
    """Frames per second from `60`, `12.5` or `30000/1001`, for which `29.97` also stands."""
    expected = f"{float(_RATES[0])} to {_RATES[1]}, such as 60, 29.97 or 30000/1001"
    try:
        rate = Fraction(1000 * _NTSC[text], 1001) if text in _NTSC else Fraction(text)
    except (ValueError, ZeroDivisionError) as error:
        raise mismatch("--fps", expected, text) from error
    if not _RATES[0] <= rate <= _RATES[1]:
        raise mismatch("--fps", expected, text)
    return rate.limit_denominator(1001)
