"""Streams take timestamps, and frames as callers have them."""

import copy
import gc
import pickle
import tracemalloc
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

import fdtn_tf
from fdtn_tf import FdtnError
from tests.encoded import picture, planes
from tests.helpers import ROOT, displacement, pan, psnr, shifted, texture

IMAGE, VELOCITY = texture(160, 192), np.array([30, -75])  # Pixels per second.


def at(seconds):
    return np.uint8(np.rint(255 * shifted(IMAGE, *VELOCITY * seconds).clip(0, 1)))


def fed(predictor, frames, times=None):
    stream = predictor.stream()
    for frame, time in zip(frames, times or [None] * len(frames), strict=True):
        stream.push(frame, time=time)
    return stream


def test_even_timestamps_change_nothing(video):
    frames, times = pan(7), [1.7e9 + round(number / 30, 3) for number in range(8)]
    timed = fed(video, frames, times[:7]).predict(time=times[7])
    np.testing.assert_array_equal(timed, fed(video, frames).predict())


def test_a_gap_in_the_timestamps_is_the_same_as_lost_frames(video):
    frames = pan(9)
    timed = fed(video, frames[[0, 1, 2, 3, 4, 7]], [0, 0.04, 0.08, 0.12, 0.16, 0.28])
    told = fed(video, [*frames[:5], None, None, frames[7]])
    np.testing.assert_array_equal(timed.predict(), told.predict())
    for stream in timed, told:
        stream.push(None)
    np.testing.assert_array_equal(timed.predict(time=0.36), told.predict())


@pytest.mark.parametrize(
    "times",
    [[0, 0.03, 0.08, 0.11, 0.16, 0.18], [0, 0.08, 0.12, 0.16], [0, 0.02, 0.04, 0.06, 0.1, 0.14]],
    ids=["jitter", "the second frame is lost", "the rate halves"],
)
def test_uneven_times_give_the_true_velocity(video, times):
    stream = fed(video, list(map(at, times)), times)
    moved = displacement(at(times[-1]), stream.predict(time=times[-1] + 0.04))
    np.testing.assert_allclose(moved, 0.04 * VELOCITY, atol=0.4)


def test_a_duplicate_is_ignored_and_the_present_is_the_newest_frame(video):
    frames = pan(4)
    stream = fed(video, [*frames, frames[3]], [0, 1, 2, 3, 3])
    np.testing.assert_array_equal(stream.predict(time=4), fed(video, frames).predict())
    np.testing.assert_array_equal(stream.predict(time=3), frames[3])


def test_after_a_long_pause_nothing_moves_on(video):
    frames = pan(4)
    stream = fed(video, frames, [0, 0.04, 0.08, 3600])
    np.testing.assert_array_equal(stream.predict(), frames[3])


def test_a_model_for_whole_steps_takes_times_too():
    ball, frames = fdtn_tf.load("bouncing_ball"), pan(3, 40, 40, channels=1)
    timed = fed(ball, frames[..., 0], [0, 0.1, 0.2]).predict(time=0.4)
    np.testing.assert_array_equal(timed, fed(ball, frames).predict(2)[..., 0])


def test_a_stream_of_fields_takes_times_too(video):
    frames, timed, told = (
        100.0 * pan(6, channels=1)[..., 0],
        *(video.stream(field=True) for _ in "ab"),
    )
    for number in 0, 1, 2, 3, 3, 5:
        timed.push(frames[number], time=300 * number)
    for frame in *frames[:4], None, frames[5]:
        told.push(frame)
    np.testing.assert_array_equal(timed.predict(time=1800), told.predict())


def test_bad_times_are_refused_and_leave_the_stream_as_it_was(video):
    frames = pan(3)
    stream = fed(video, frames, [0, 1, 2])
    for call, cause in [
        (lambda: stream.push(frames[0], time=1.5), "2.0 s, that of the newest frame, or later"),
        (lambda: stream.push(frames[0], time=np.nan), "a number of seconds"),
        (lambda: stream.predict(time=1), "or later"),
        (lambda: stream.predict(1, time=3), "one of them"),
        (lambda: fed(video, frames).predict(time=3), r"push\(frame, time"),
    ]:
        with pytest.raises(FdtnError, match=cause):
            call()
    np.testing.assert_array_equal(stream.predict(), video.predict(frames)[0])


FORMATS = "yuv420p yuvj420p yuv422p10le yuva420p nv12 p010le yuyv422 gray gbrp bgr24 bgra argb"


@pytest.mark.parametrize("form", FORMATS.split())
def test_pyav_frames_come_back_in_their_format(video, form):
    *frames, truth = [picture(frame).reformat(format=form) for frame in pan(5, velocity=(2, -2))]
    for frame in frames:
        frame.color_trc, frame.time_base = 18, Fraction(1, 1000)
    result = fed(video, frames, [0, 0.04, 0.08, 0.12]).predict(time=0.16)
    assert (result.format.name, result.color_trc, result.pts) == (form, 18, 160)
    shown = [frame.to_ndarray(format="rgb24")[8:-8, 8:-8] for frame in (result, truth)]
    assert psnr(*shown) > 36


def test_a_still_yuv_frame_keeps_every_value_even_those_beyond_rgb(video):
    frame, rng = av.VideoFrame(63, 47, "yuv420p10le"), np.random.default_rng(0)
    for plane in planes(frame):
        plane[:] = rng.integers(1024, size=plane.shape)
    for plane, kept in zip(planes(frame), planes(fed(video, [frame] * 3).predict()), strict=True):
        np.testing.assert_array_equal(plane, kept)


def test_a_coloured_overlay_stays_in_place_in_every_plane(video):
    clip = pan(7, 256, 448, (0, 6))
    clip[:, 100:106, 100:300] = clip[:, 60:160, 200:206] = 255, 0, 0
    *frames, truth = map(picture, clip)
    red, expected = (planes(frame)[2] for frame in (fed(video, frames).predict(), truth))
    assert np.abs(red - np.int16(expected))[expected > 220].mean() < 3


def test_grey_needs_no_channel_axis_and_bgr_works_as_it_is(video):
    frames = pan(5, channels=1)
    np.testing.assert_array_equal(
        fed(video, frames[..., 0]).predict(), video.predict(frames)[0, ..., 0]
    )
    frames = pan(5)
    assert psnr(fed(video, frames[..., ::-1]).predict()[..., ::-1], video.predict(frames)[0]) > 40


def test_alpha_is_carried_along(video):
    frames = np.concatenate([pan(6), pan(6, channels=1, seed=1)], axis=3)
    result = fed(video, frames[:5]).predict()
    np.testing.assert_array_equal(result[..., :3], video.predict(frames[:5, ..., :3])[0])
    assert psnr(result[8:-8, 8:-8, 3], frames[5, 8:-8, 8:-8, 3]) > 38


def test_the_motion_carries_on_through_a_change_of_resolution(video):
    frames = pan(5, 192, 256, (2, -4))
    stream = fed(video, [cv2.resize(frame, (128, 96)) for frame in frames[:4]])
    stream.push(frames[4])
    np.testing.assert_allclose(displacement(frames[4], stream.predict()), (2, -4), atol=0.5)


@pytest.mark.parametrize("smooth", [False, True])
def test_a_predictor_can_be_pickled(smooth):
    predictor, frames = fdtn_tf.load(threads=1, smooth=smooth), pan(3)
    expected = predictor.predict(frames)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(predictor)).predict(frames), expected)


def test_a_saved_model_can_be_pickled_and_takes_pyav_frames():
    served, frames = fdtn_tf.load(ROOT / "tests/stored/v1/ball_served"), pan(2, 20, 20, channels=1)
    pushed = [av.VideoFrame.from_ndarray(frame[..., 0], "gray") for frame in frames]
    result = fed(pickle.loads(pickle.dumps(served)), pushed).predict().to_ndarray()
    np.testing.assert_array_equal(result, served.predict(frames)[0, ..., 0])


def test_memory_goes_with_the_predictor(video):
    frames = np.ones((2, 1000, 1504, 3), np.uint8)
    tracemalloc.start()
    fdtn_tf.load(threads=1).predict(frames)
    gc.collect()
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak > 20e6 and kept < 1e6


def test_a_copy_of_a_stream_stays_at_its_moment(video):
    frames, stream = [picture(frame) for frame in pan(8)], video.stream()
    for number, frame in enumerate(frames[:4]):
        stream.push(frame, time=number / 25)
    expected, earlier = stream.predict(time=0.2).to_ndarray(), copy.copy(stream)
    for number, frame in enumerate(frames[:3:-1], 4):
        stream.push(frame, time=number / 20)
    np.testing.assert_array_equal(earlier.predict(time=0.2).to_ndarray(), expected)
