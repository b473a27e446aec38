"""A file is read as a player shows it, and what is written looks like the input."""

import io
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image, ImageOps, ImageSequence

from fdtn_tf import FdtnError
from fdtn_tf.media.images import in_order, read_image
from fdtn_tf.media.read import open_footage
from tests.encoded import decode, encode, picture, planes, set_display_matrix
from tests.helpers import pan, psnr

COLOURS = np.uint8([[191, 0, 0], [0, 191, 0], [0, 191, 191], [224, 172, 140]])
NOISE = np.random.default_rng(0).integers(256, size=(40, 48, 64, 3), dtype=np.uint8)


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def whole(path):
    return np.stack(list(open_footage(path).frames()))


def bars(height, width):
    return COLOURS[None].repeat(height, 0).repeat(width // 4, 1)


def bar_colours(frame):
    return np.int16(frame[0, frame.shape[1] // 8 :: frame.shape[1] // 4])


@pytest.mark.parametrize("lengths", [(90, 30), (30, 90)])
def test_joined_recordings_are_read_to_the_end_of_the_last(tmp_path, lengths):
    options = {"crf": "10", "g": "12"}
    clips = [pan(length, 32, 48, seed=length) for length in lengths]
    parts = [encode(tmp_path / "a.ts", clip, options=options).read_bytes() for clip in clips]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    footage, frames = open_footage(tmp_path / "joined.ts"), whole(tmp_path / "joined.ts")
    assert footage.length == 120 and psnr(frames, np.concatenate(clips)) > 30
    np.testing.assert_array_equal(footage.tail(6), frames[-6:])
    np.testing.assert_array_equal(list(footage.frames(85, 95)), frames[85:95])


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirror", [1, -1])
def test_all_eight_orientations(tmp_path, turns, mirror):
    file = encode(tmp_path / "a.mp4", pan(2, 32, 48))
    stored = whole(file)
    # A point (x, y) is mirrored left to right, and then turned anticlockwise.
    matrix = np.diag([mirror, 1]) @ np.linalg.matrix_power([[0, -1], [1, 0]], turns)
    shown = whole(set_display_matrix(file, *matrix.ravel().tolist()))
    np.testing.assert_array_equal(shown, np.rot90(stored[:, :, ::mirror], turns, axes=(1, 2)))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["a.png", "a.webp", "a.tiff", "a.jpg"])
def test_all_eight_orientations_of_images(tmp_path, name, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(pan(1, 16, 24)[0]).save(tmp_path / name, exif=exif, lossless=True)
    with Image.open(io.BytesIO((tmp_path / name).read_bytes())) as image:
        expected = np.asarray(ImageOps.exif_transpose(image))
    assert psnr(read_image(tmp_path / name), expected) > 40


@pytest.mark.parametrize(("size", "matrix"), [((16, 1280), "itu709"), ((576, 720), "itu601")])
def test_untagged_video_has_the_matrix_of_its_size(fdtn, tmp_path, size, matrix):
    frames = [picture(bars(*size), matrix=matrix) for _ in range(2)]
    for frame in frames:
        frame.colorspace = 2
    assert np.abs(bar_colours(whole(encode(tmp_path / "a.mp4", frames))[0]) - COLOURS).max() <= 2
    fdtn("predict", "a.mp4", "--output=b.mp4", "--steps=1")
    shown = decode("b.mp4")[0].to_ndarray(format="rgb24", src_colorspace=matrix)
    assert np.abs(bar_colours(shown) - COLOURS).max() <= 4


def test_a_still_video_keeps_its_brightness(fdtn, tmp_path):
    encode(tmp_path / "a.mp4", pan(2, velocity=(0, 0)))
    fdtn("predict", "a.mp4", "--output=b.mp4", "--steps=1")
    before, after = (planes(decode(name)[0])[0].mean() for name in ("a.mp4", "b.mp4"))
    assert after == pytest.approx(before, abs=0.1)


def test_hdr_keeps_its_bits_and_tags(fdtn, refusal, tmp_path):
    frame = av.VideoFrame(64, 48, "yuv420p10le")
    for plane, value in zip(planes(frame), (501, 470, 550), strict=True):
        plane[:] = value
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": 16, "color_range": 1}
    encode(tmp_path / "a.mp4", [frame, frame], options={"qp": "0"}, **tags)
    fdtn("predict", "a.mp4", "--output=b.mp4", "--steps=1")
    (result,) = decode("b.mp4")
    assert {name: getattr(result, name) for name in tags} == tags
    assert [np.median(plane) for plane in planes(result)] == pytest.approx([501, 470, 550], abs=1)
    for output in ("b.gif", "b.webm"):
        assert "HDR video needs 10 bits" in refusal("predict", "a.mp4", f"--output={output}")


def test_ycgco(fdtn, tmp_path):
    frame, (red, green, blue) = av.VideoFrame(64, 16, "yuv444p"), np.float32(bars(16, 64)).T
    luma, cg, co = (red + 2 * green + blue) / 4, (2 * green - red - blue) / 4, (red - blue) / 2
    for plane, values in zip(planes(frame), (luma, cg + 128, co + 128), strict=True):
        plane[:] = np.rint(values.T)
    encode(tmp_path / "a.mkv", [frame, frame], colorspace=8, color_range=2)
    fdtn("predict", "a.mkv", "--output=b.mkv")
    for name in ("a.mkv", "b.mkv"):
        assert np.abs(bar_colours(whole(tmp_path / name)[0]) - COLOURS).max() <= 3
    with pytest.raises(FdtnError, match="stored as ICtCp"):
        whole(encode(tmp_path / "c.mkv", [frame], colorspace=14))


@pytest.mark.parametrize("name", ["a.png", "a.tiff", "a.webp", "a.mov", "a.webm"])
def test_what_is_transparent_is_shown_on_black(tmp_path, name):
    alpha = np.uint8([0, 128, 255, 255])[None, :, None].repeat(16, 0).repeat(16, 1)
    rgba, file = np.dstack([bars(16, 64), alpha]), tmp_path / name
    frame = av.VideoFrame.from_ndarray(rgba, "rgba")
    if name == "a.mov":
        shown = whole(encode(file, [frame], codec="png", options={}))[0]
    elif name == "a.webm":
        frames = [frame.reformat(format="yuva420p")]
        shown = whole(encode(file, frames, codec="libvpx-vp9", options={"lossless": "1"}))[0]
    else:
        Image.fromarray(rgba).save(file, lossless=True, exact=True)
        shown = read_image(file)
    expected = COLOURS * np.array([[0], [0.5], [1], [1]])
    assert np.abs(bar_colours(shown) - expected).max() <= 3


@pytest.mark.parametrize(
    "names",
    [
        ["0.65", "0.7", "0.85", "0.9", "1", "1.05", "10.0"],
        ["t_-1.5", "t_-0.25", "t_0.0", "t_5e-05", "t_0.1"],
        ["take1.8", "take1.9", "take1.10", "take2.1"],
        ["frame.5", "frame.15", "frame.125"],
        ["clip-1", "Clip-2", "clip-10"],
        ["1700000000000000009", "1700000000000000010", "01700000000000000011"],
    ],
)
def test_frames_are_ordered_by_their_numbers(names):
    names = [f"{name}.png" for name in names]
    assert in_order(names[::-1]) == names


@pytest.mark.parametrize(
    ("intervals", "rate"),
    [([20, 20, 25, 20, 20] * 6, 30), ([5] * 130 + [20] * 20, 30), ([20, 40, 20, 60] * 6, 30)],
    ids=["uneven", "slower at the end", "lost frames"],
)
def test_the_output_of_a_variable_rate_has_that_of_the_last_frames(fdtn, tmp_path, intervals, rate):
    ticks = np.cumsum(intervals).tolist()
    frames = np.resize(NOISE[:, :16, :16], (len(ticks), 16, 16, 3))
    encode(tmp_path / "a.mov", frames, 120, ticks, Fraction(1, 600))
    fdtn("predict", "a.mov", "--output=b.mp4")
    assert 1 / decode("b.mp4")[1].time == pytest.approx(rate, rel=0.06)


@pytest.mark.parametrize("name", ["a.webp", "a.tiff", "a.png"])
def test_animations_and_stacks_have_all_their_frames(tmp_path, name):
    first, *rest = map(Image.fromarray, frames := pan(10, 16, 24))
    first.save(tmp_path / name, save_all=True, append_images=rest, lossless=True, duration=50)
    footage = open_footage(tmp_path / name)
    assert footage.length == 10 and footage.playback.rate == (25 if name == "a.tiff" else 20)
    np.testing.assert_array_equal(footage.tail(3), frames[-3:])


@pytest.mark.parametrize("rate", [60, 120])
def test_a_gif_of_fast_footage_has_every_frame_at_a_rate_that_browsers_play(fdtn, tmp_path, rate):
    fdtn("predict", encode(tmp_path / "a.mp4", pan(3), rate), "--output=b.gif", "--steps=6")
    with Image.open("b.gif") as gif:
        assert [frame.info["duration"] for frame in ImageSequence.Iterator(gif)] == [20] * 6


@pytest.mark.parametrize("name", ["a.ts", "a.flv"])
@pytest.mark.parametrize("unit", [1, 188])
def test_a_cut_off_stream_is_refused(tmp_path, name, unit):
    data = encode(tmp_path / name, NOISE, options={"crf": "10"}).read_bytes()
    assert len(open_footage(tmp_path / name).tail(6)) == 6
    (tmp_path / name).write_bytes(data[: int(0.61 * len(data)) // unit * unit])
    with pytest.raises(FdtnError, match="cut off"):
        open_footage(tmp_path / name).tail(6)
