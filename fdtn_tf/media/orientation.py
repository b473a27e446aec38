"""The eight ways in which a picture can be stored turned or mirrored."""

import struct
from typing import NamedTuple, Self

import av
import numpy as np

from fdtn_tf.media.filters import Filter

EXIF_TAG = 0x0112
EXIF_ENTRY_BYTES = 12
EXIF_STEPS = {  # The steps of each value of that tag.
    2: (False, False, True),
    3: (False, True, True),
    4: (False, True, False),
    5: (True, False, False),
    6: (True, False, True),
    7: (True, True, True),
    8: (True, True, False),
}


class Orientation(NamedTuple):
    """The steps, in this order, that make a stored picture the one that is shown."""

    transposes: bool = False
    reverses_rows: bool = False
    reverses_columns: bool = False

    @classmethod
    def of_frame(cls, frame: av.VideoFrame) -> Self:
        """From the display matrix, which shows (x, y) at (a x + c y, b x + d y)."""
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
        return cls(True, b < 0, c < 0) if abs(b) > abs(a) else cls(False, d < 0, a < 0)

    @classmethod
    def of_exif(cls, exif: bytes) -> Self:
        """From an image's EXIF data. Damaged data is ignored, as viewers do."""
        exif = exif.removeprefix(b"Exif\0\0")
        order = "<" if exif.startswith(b"II") else ">"
        try:
            (table,) = struct.unpack_from(f"{order}I", exif, 4)
            (count,) = struct.unpack_from(f"{order}H", exif, table)
            for entry in range(count):
                at = table + 2 + EXIF_ENTRY_BYTES * entry
                tag, _, _, value = struct.unpack_from(f"{order}HHIH", exif, at)
                if tag == EXIF_TAG:
                    return cls(*EXIF_STEPS.get(value, ()))
        except struct.error:
            pass
        return cls()

    def upright(self, image: np.ndarray) -> np.ndarray:
        """The stored `image` `[H, W, C]` as it is shown."""
        if self.transposes:
            image = image.swapaxes(0, 1)
        if self.reverses_rows:
            image = image[::-1]
        if self.reverses_columns:
            image = image[:, ::-1]
        return np.ascontiguousarray(image)

    def filters(self) -> list[Filter]:
        """`upright` for FFmpeg's frames."""
        steps = ("transpose", "cclock_flip"), ("vflip", ""), ("hflip", "")
        return [step for step, is_needed in zip(steps, self, strict=True) if is_needed]
