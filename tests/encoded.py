"""Video files made with PyAV alone, so that a fault of the package cannot hide in both ends."""

import struct
from fractions import Fraction

import av
import numpy as np

LOSSLESS = {"crf": "0", "preset": "ultrafast"}


def picture(rgb, form="yuv420p", matrix="itu601"):
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")
    return frame.reformat(format=form, dst_colorspace=matrix, dst_color_range="MPEG")


def planes(frame):
    """The stored values of a planar frame."""
    kind = np.dtype(np.uint16 if frame.format.components[0].bits > 8 else np.uint8)
    return [
        np.frombuffer(plane, kind).reshape(plane.height, -1)[:, : plane.width]
        for plane in frame.planes
    ]


def encode(path, frames, rate=25, ticks=None, tick=None, codec="libx264", options=LOSSLESS, **tags):
    """RGB arrays or PyAV frames, at `ticks` of `tick` seconds. `tags` go to the encoder."""
    frames = [each if isinstance(each, av.VideoFrame) else picture(each) for each in frames]
    tick = tick or 1 / Fraction(rate)
    with av.open(str(path), "w") as file:
        form = {"width": frames[0].width, "height": frames[0].height, "time_base": tick}
        stream = file.add_stream(codec, rate, options, pix_fmt=frames[0].format.name, **form)
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)
        for number, frame in zip(ticks or range(len(frames)), frames, strict=True):
            frame.pts, frame.time_base, frame.duration = number, tick, round(1 / (rate * tick))
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def decode(path):
    with av.open(str(path)) as file:
        return list(file.decode(video=0))


def set_display_matrix(path, a, b, c, d):
    """Makes an MP4 file show the stored point (x, y) at (a x + c y, b x + d y)."""
    data = bytearray(path.read_bytes())
    matrix = a << 16, b << 16, 0, c << 16, d << 16, 0, 0, 0, 1 << 30
    struct.pack_into(">9i", data, data.index(b"tkhd") + 44, *matrix)
    path.write_bytes(data)
    return path
