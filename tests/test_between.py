"""Frames between two others."""

import itertools

import cv2
import numpy as np
import pytest

import fdtn_tf
from fdtn_tf import FdtnError, presets
from fdtn_tf.drawing.between import marks
from fdtn_tf.drawing.opencv import ArrayCanvas
from fdtn_tf.models import storage
from fdtn_tf.runs import Run
from tests.encoded import picture
from tests.helpers import ROOT, displacement, pan, psnr, shifted, texture


@pytest.mark.parametrize("size", [(120, 160), (360, 640)])
@pytest.mark.parametrize("at", [0.1, 0.5, 0.75])
def test_any_time_is_right_to_a_tenth_of_a_pixel_and_sharp(video, size, at):
    image, motion = texture(*size), np.array([3.4, -7.0])
    between = video.interpolate(image, shifted(image, *motion).clip(0, 1), at)
    np.testing.assert_allclose(displacement(image, between), at * motion, atol=0.1)
    assert psnr(between[8:-8, 8:-8], shifted(image, *at * motion)[8:-8, 8:-8]) > 42


def test_what_enters_or_leaves_comes_from_the_frame_that_has_it(video):
    scene = pan(1, 128, 200)[0]
    before, truth, after = (scene[:, left : left + 160] for left in (0, 6, 12))
    between = video.interpolate(before, after)
    for edge in np.s_[:, :5], np.s_[:, -5:]:
        assert psnr(between[edge], truth[edge]) > 30


def test_an_object_and_its_background_each_keep_their_motion(video):
    frames, patch = pan(3, 192, 256, (0, 2)), pan(1, 64, 64, seed=5)[0]
    for time, frame in enumerate(frames):
        frame[60 + 3 * time : 124 + 3 * time, 100 - 3 * time : 164 - 3 * time] = patch
    between = video.interpolate(frames[0], frames[2])
    for inner in np.s_[75:115, 109:149], np.s_[:40, 10:-10]:
        assert psnr(between[inner], frames[1][inner]) > 38


@pytest.mark.parametrize("at", [0.25, 0.5])
def test_a_small_fast_object_shows_once_and_in_its_place(video, at):
    def scene(time):
        frame = pan(1, 192, 256)[0] // 4
        return cv2.circle(frame, (100 + round(28 * time), 96), 9, (250, 240, 90), cv2.FILLED)

    between = video.interpolate(scene(0), scene(1), at)
    is_ball, truly = (frame[..., 0] > 110 for frame in (between, scene(at)))
    assert (is_ball & truly).sum() / (is_ball | truly).sum() > 0.75


def test_the_shipped_file_is_its_weights(video):
    before, _, after = np.float32(pan(3, 150, 200, (1, 4))) / 255
    expected = storage.restore(Run(presets.BETWEEN))(np.stack([before, after])[None])[0, 0]
    np.testing.assert_allclose(video.interpolate(before, after), expected, atol=0.01)


def test_still_text_over_a_pan_stays_and_leaves_no_ghost(video):
    frames, mask = pan(3, 256, 448, (0, 5)), np.zeros((256, 448), np.uint8)
    cv2.putText(mask, "LIVE 12:34", (30, 220), cv2.FONT_HERSHEY_SIMPLEX, 1, 255, 2)
    frames[:, mask > 128] = 255
    between = video.interpolate(frames[0], frames[2])
    assert np.mean(255 - between[mask > 128]) < 5
    assert psnr(between[190:230, 20:220], frames[1, 190:230, 20:220]) > 23


def test_an_object_that_the_camera_follows_is_no_still_mark():
    frames, thing = pan(2, 256, 448, (0, 12), 1)[..., 0] // 4, texture(24, 24)[..., :1]
    background_flow = np.tile(np.float32([0, 12]), (64, 112, 1))

    def marks_after(drift):
        for frame, shift in zip(frames, (0, drift), strict=True):
            frame[100:124, 200:224] = 130 + 125 * shifted(thing, 0, shift)[..., 0].clip(0, 1)
        return marks.find(ArrayCanvas(), *frames, background_flow)

    assert marks_after(0) is not None and marks_after(3) is None


def test_the_ends_a_still_and_a_cut_are_real_frames(video):
    before, after = pan(2)
    other = pan(1, seed=7)[0]
    cases = (after, 0, before), (after, 1, after), (before, 0.3, before)
    for second, at, expected in *cases, (other, 0.5, before), (other, 0.6, other):
        np.testing.assert_array_equal(video.interpolate(before, second, at), expected)


@pytest.mark.parametrize("size", [(48, 64), (64, 96), (256, 448)])
def test_no_cut_is_missed_at_any_size(video, size):
    scenes = [pan(1, *size, seed=seed)[0] for seed in range(12)]
    assert not any(video.between(*pair).is_related for pair in itertools.pairwise(scenes))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float16, np.float64])
@pytest.mark.parametrize("channels", [np.s_[..., 0], np.s_[..., :1], np.s_[..., :3], np.s_[...]])
def test_any_form_comes_back_as_it_went_in(video, dtype, channels):
    clip, white = pan(3, 50, 70, (0, 1), 4)[channels], 1
    if np.dtype(dtype).kind == "u":
        white = np.iinfo(dtype).max
    before, _, after = (clip * (white / 255)).astype(dtype)
    between = video.interpolate(before, after)
    assert between.dtype == dtype and between.shape == before.shape
    assert psnr(np.float64(between[:, 2:-2]) / white, clip[1, :, 2:-2] / 255) > 38


@pytest.mark.parametrize("size", [(1, 1), (1, 40), (3, 2), (300, 9)])
def test_tiny_frames(video, size):
    before, after = pan(2, 300, 40, (0, 1))[:, : size[0], : size[1]]
    assert psnr(video.interpolate(before, after), before) > 20


def test_pyav_frames(video):
    before, truth, after = map(picture, pan(3, velocity=(2, 2)))
    between = video.interpolate(before, after)
    assert between.format.name == "yuv420p"
    assert psnr(*(frame.to_ndarray(format="rgb24")[4:-4, 4:-4] for frame in (between, truth))) > 38


@pytest.mark.parametrize("model", ["bouncing_ball", ROOT / "tests/stored/v1/video.tflite"])
def test_every_predictor_interpolates(model):
    before, truth, after = pan(3)
    between = fdtn_tf.load(model).interpolate(before, after)
    assert psnr(between[4:-4, 4:-4], truth[4:-4, 4:-4]) > 40


def test_bad_input_is_refused(video):
    before, after = pan(2)
    for at in (-0.1, 1.5, np.nan, "0.5"):
        with pytest.raises(FdtnError, match="at: expected a number from 0 to 1"):
            video.interpolate(before, after, at)
    with pytest.raises(FdtnError, match=r"of 96×128, received uint8 with 3 channels of 95×128"):
        video.interpolate(before, after[1:])


def test_the_next_pair_is_the_same_with_the_work_of_the_last_as_without(video):
    first, second, third = pan(5)[::2]
    pair = video.between(first, second)
    middle = pair.at(0.5)
    np.testing.assert_array_equal(pair.onward(third).at(0.3), video.interpolate(second, third, 0.3))
    np.testing.assert_array_equal(pair.at(0.5), middle)
    with pytest.raises(FdtnError, match="Frames to interpolate"):
        pair.onward(third[:50])
