"""Files as people have them."""

import collections
import itertools
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from fdtn_tf import FdtnError
from fdtn_tf.media.footage import Playback
from fdtn_tf.media.images import read_image
from fdtn_tf.media.read import open_footage
from fdtn_tf.media.video import Video
from fdtn_tf.media.write import write_frames
from tests.helpers import pan, psnr, write_images, write_video

COLOURS = np.uint8([[200, 30, 40], [20, 180, 60], [30, 60, 220], [0, 0, 0], [255, 255, 255]])
FORMS = {
    "apple-prores-422-proxy.mov": (240, 320),
    "av1_video.mkv": (360, 640),
    "cursed-vfr.mp4": (1386, 3026),
    "decord_video_90.mov": (568, 320),
    "newtonscradle.gif": (150, 200),
    "rotate-buck-bunny.mp4": (1920, 1080),
    "sar_2x1.mp4": (360, 640),
    "test_non_zero_start.mp4": (112, 200),
    "testsrc2_odd_height_and_width_vp9.mp4": (241, 321),
    "transparent.webm": (200, 200),
    "xdcam-hd-1080i60.mov": (1080, 1440),
}


def whole(path):
    return np.stack(list(open_footage(path).frames()))


@pytest.mark.parametrize(
    "name", ["a.mp4", "a.MOV", "a.mkv", "a.avi", "a.webm", "a.gif", "a.npy", "a"]
)
@pytest.mark.parametrize("size", [(32, 48), (33, 47)])
def test_colours_and_order_survive_the_round_trip(tmp_path, name, size):
    frames = np.broadcast_to(COLOURS[:, None, None], (5, *size, 3))
    back = whole(write_video(tmp_path / name, frames))
    assert back.shape == frames.shape and np.abs(back - np.int16(frames)).max() <= 3


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".avi", ".webm"])
def test_frame_rate_and_pixel_aspect_carry_over(tmp_path, fdtn, suffix):
    playback = Playback(Fraction(30000, 1001), Fraction(4, 3))
    write_frames(tmp_path / "in.mp4", pan(8, 32, 48), 8, playback)
    fdtn("predict", tmp_path / "in.mp4", f"--output={tmp_path}/out{suffix}")
    result = open_footage(tmp_path / f"out{suffix}")
    assert result.playback.rate == playback.rate
    assert (
        result.tail(1).shape[2]
        == (64 if suffix == ".webm" else 48)
        == 64 / result.playback.pixel_aspect
    )


@pytest.mark.parametrize("name", FORMS)
def test_less_common_forms_are_predicted_upright(data, tmp_path, fdtn, name):
    source = open_footage(data / "forms" / name)
    fdtn("predict", source.path, f"--output={tmp_path}/out.mp4", "--steps=1")
    result = open_footage(tmp_path / "out.mp4")
    assert result.tail(1).shape == (1, *FORMS[name], 3)
    assert psnr(result.tail(1), source.tail(1)) > 15
    assert float(result.playback.pixel_aspect) == pytest.approx(source.playback.pixel_aspect)


def test_phone_rotation_turns_the_way_that_opencv_does(data):
    file = data / "forms/decord_video_90.mov"
    _, expected = cv2.VideoCapture(str(file)).read()
    assert psnr(whole(file)[0], expected[..., ::-1]) > 30


def test_the_tail_of_every_small_real_video_is_its_last_frames(data):
    files = [file for file in (data / "video/train").glob("*/*") if file.is_file()]
    chosen = {file.suffix: file for file in sorted(files, key=lambda file: -file.stat().st_size)}
    for file in [*chosen.values(), *data.glob("video/train/other/hmdb51_hmdb51_Turnk*")]:
        last = collections.deque(open_footage(file).frames(), maxlen=3)
        tail = open_footage(file).tail(3)
        np.testing.assert_array_equal(tail, list(last), file.name)


def test_a_long_video_is_not_decoded_whole(tmp_path, monkeypatch):
    frames = np.tile(pan(16, 16, 16), (250, 1, 1, 1))
    footage, decode, seen = (
        open_footage(write_video(tmp_path / "a.mp4", frames)),
        Video._decode,
        [],
    )
    monkeypatch.setattr(Video, "_decode", lambda *a: (seen.append(x) or x for x in decode(*a)))
    assert psnr(footage.tail(6), frames[-6:]) > 25 and 6 <= len(seen) < 600


def test_a_folder_is_read_in_natural_order_without_its_litter(tmp_path):
    frames, folder = pan(12, 8, 8), tmp_path / "mes vidéos: été"
    write_images(folder, frames[:9], "frame{}.png", 1)
    write_images(folder, frames[9:], "Frame{}.PNG", 10)
    for litter in (".DS_Store", "._frame1.png", "Thumbs.db"):
        (folder / litter).write_bytes(b"litter")
    np.testing.assert_array_equal(whole(folder), frames)


def test_images_keep_their_meaning(tmp_path):
    rgb = COLOURS[None].repeat(2, axis=0)
    exif = Image.Exif()
    exif[0x0112] = 6  # To be turned clockwise.
    deep = np.uint16([[0, 300, 65535]])
    cases = [
        (Image.fromarray(rgb).quantize(5), {}, rgb),
        (Image.fromarray(rgb).convert("RGBA"), {}, rgb),
        (Image.fromarray(rgb), {"exif": exif}, np.rot90(rgb, -1)),
        (Image.fromarray(rgb[..., 0]), {}, rgb[..., :1]),
        (Image.fromarray(deep), {}, deep[..., None]),
    ]
    for image, options, expected in cases:
        image.save(tmp_path / "a.png", **options)
        np.testing.assert_array_equal(read_image(tmp_path / "a.png"), expected, strict=True)


def test_a_folder_may_mix_grey_colour_and_deep_images(tmp_path, fdtn):
    grey = np.full((1, 16, 16, 1), 51, np.uint8)
    for number, frames in enumerate([grey, grey.repeat(3, axis=3), np.uint16(grey) * 257]):
        write_images(tmp_path / "in", frames, first=number)
    fdtn("predict", tmp_path / "in", f"--output={tmp_path}/out.npy", "--steps=1")
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), np.full((1, 16, 16, 3), 51 * 257))


def cut_off(path, share):
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    return path


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.webm", "a.avi", "a.npy"])
@pytest.mark.parametrize("share", [0, 0.6])
def test_an_empty_or_cut_off_file_is_refused(tmp_path, name, share):
    frames = np.random.default_rng(0).integers(256, size=(40, 32, 32, 3), dtype=np.uint8)
    with pytest.raises(FdtnError, match="cut off"):
        open_footage(cut_off(write_video(tmp_path / name, frames), share)).tail(6)


@pytest.mark.parametrize("name", ["{}.png", "{}.jpg"])
def test_a_cut_off_image_is_refused(tmp_path, name):
    cut_off(write_images(tmp_path, pan(3), name) / name.format(2), 0.6)
    with pytest.raises(FdtnError, match=r"2\.\w+ is empty, cut off"):
        open_footage(tmp_path).tail(3)


def test_mixed_sizes_and_sound_alone_are_refused(tmp_path):
    write_images(write_images(tmp_path, pan(1, 8, 8)), pan(1, 8, 9), first=1)
    with pytest.raises(FdtnError, match=r"8×8, received 8×9"):
        open_footage(tmp_path).tail(2)
    with av.open(str(tmp_path / "sound.mkv"), "w") as container:
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 800), np.int16), "s16", "mono")
        sound.rate = 8000
        container.mux(container.add_stream("pcm_s16le", 8000).encode(sound))
    with pytest.raises(FdtnError, match="no video stream"):
        open_footage(tmp_path / "sound.mkv")


@pytest.mark.parametrize("name", ["a.mp4", "a.npy", "a"])
def test_a_failed_write_leaves_the_old_output(tmp_path, name):
    def failing():
        yield from pan(2, 16, 16, seed=1)
        raise KeyboardInterrupt

    before = whole(write_video(tmp_path / name, pan(3, 16, 16)))
    with pytest.raises(KeyboardInterrupt):
        write_frames(tmp_path / name, failing(), 3)
    np.testing.assert_array_equal(whole(tmp_path / name), before)
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_a_seek_in_full_colour_video_of_an_old_x264_gives_the_same_frames(data):
    video = open_footage(data / "video/train/open/imageio_cockatoo.mp4")
    (in_order,) = itertools.islice(video.frames(), 80, 81)
    np.testing.assert_array_equal(next(video.frames(80)), in_order)
