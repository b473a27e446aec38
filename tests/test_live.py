"""What live use needs of the preset video."""

import concurrent.futures
import gc
import tracemalloc

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fdtn_tf import FdtnError
from tests.helpers import displacement, pan, psnr


def fed(video, frames):
    stream = video.stream()
    for frame in frames:
        stream.push(frame)
    return stream


def test_a_stream_agrees_with_predict_and_keeps_its_state(video):
    frames = np.concatenate([pan(5), pan(9, velocity=(2, 1))[::-1]])
    stream = fed(video, frames[:1])
    np.testing.assert_array_equal(stream.predict(), frames[0])
    for now in range(2, len(frames)):
        stream.push(frames[now - 1])
        for ahead, expected in enumerate(video.predict(frames[:now], 2), 1):
            np.testing.assert_array_equal(stream.predict(ahead), expected)


@pytest.mark.parametrize("size", [(120, 160), (256, 448), (720, 1280)])
@pytest.mark.parametrize("velocity", [(0.3, -0.6), (-1.7, 3.2), (0, 6)])
def test_any_look_ahead_is_right_to_a_quarter_pixel(video, size, velocity):
    frames = pan(6, *size, velocity, channels=1)
    stream = fed(video, frames)
    for ahead in (0.5, 1, 2.4):
        moved = displacement(frames[-1], stream.predict(ahead))
        np.testing.assert_allclose(moved, np.multiply(velocity, ahead), atol=0.25)


def test_lost_frames_get_stand_ins_and_leave_the_velocity_right(video):
    frames = pan(9, 160, 192, (1, -3))
    stream = fed(video, [*frames[:5], None, None])
    np.testing.assert_allclose(displacement(frames[4], stream.predict()), (3, -9), atol=0.3)
    stream.push(frames[7])
    np.testing.assert_allclose(displacement(frames[7], stream.predict()), (1, -3), atol=0.25)


def test_a_frame_lost_right_after_the_first_one(video):
    frames = pan(3, 160, 192, (1, -2))
    stream = fed(video, [None, frames[0], None])
    np.testing.assert_array_equal(stream.predict(), frames[0])
    stream.push(frames[2])
    np.testing.assert_allclose(displacement(frames[2], stream.predict()), (1, -2), atol=0.25)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("event", ["cut", "cut to a still", "flash", "after a flash"])
def test_a_cut_or_a_flash_is_no_worse_than_copying(video, event, seed):
    frames = pan(7, 144, 192, (1, 3), seed=seed)
    if event.startswith("cut"):
        frames[5:] = pan(2, 144, 192, (0, -2 * (event == "cut")), seed=9 + seed)
    else:
        at = 5 if event == "flash" else 4
        frames[at] = cv2.add(frames[at], (90, 90, 90))
    assert psnr(video.predict(frames[:6])[0], frames[6]) >= psnr(frames[5], frames[6]) - 0.01


def test_still_text_over_a_pan_stays_still(video):
    frames, mask = pan(7, 256, 448, (0, 3)), np.zeros((256, 448), np.uint8)
    cv2.putText(mask, "LIVE 12:34", (30, 220), cv2.FONT_HERSHEY_SIMPLEX, 1, 255, 2)
    frames[:, mask > 128] = 255
    prediction = video.predict(frames[:6])[0]
    assert np.mean(255 - prediction[mask > 128]) < 12
    assert psnr(prediction[:150], frames[6, :150]) > psnr(frames[5, :150], frames[6, :150]) + 6


@pytest.mark.parametrize("size", [(90, 120), (300, 400)])
def test_a_still_scene_stays_the_same(video, size):
    frames = pan(6, *size, velocity=(0, 0))
    assert (video.predict(frames, 100) == frames[0]).all()


@given(
    st.integers(16, 300),
    st.integers(16, 300),
    st.sampled_from([1, 3]),
    st.sampled_from([np.uint8, np.uint16, np.float16, np.float32, np.float64]),
)
def test_any_size_and_type_comes_back_as_it_went_in(video, height, width, channels, dtype):
    clip = pan(4, height, width, (0, 1), channels)
    white = np.iinfo(dtype).max if np.dtype(dtype).kind == "u" else 1
    future = video.predict((clip[:3] * (white / 255)).astype(dtype))
    assert future.shape == clip[3:].shape and future.dtype == dtype
    assert psnr(np.float64(future) / white, clip[3:] / 255) > 25


def test_4k(video):
    small = pan(4, 270, 480, (0, 1), channels=1)
    frames = np.stack([cv2.resize(frame, (3840, 2160)) for frame in small])[..., None]
    assert psnr(video.predict(frames[:3]), frames[3:]) > psnr(frames[2], frames[3]) + 6


def test_memory_is_flat_over_a_long_stream(video):
    frames, sizes = pan(32, 32, 32), []
    stream = video.stream()
    tracemalloc.start()
    for _ in range(12):
        for frame in frames:
            stream.push(frame)
            stream.predict()
        gc.collect()  # It empties Python's lists of spare tuples, which fill up slowly.
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] - sizes[5] < 50_000


def test_streams_run_in_separate_threads(video):
    def run(seed):
        stream = video.stream()
        return [stream.push(frame) or stream.predict() for frame in pan(12, seed=seed)]

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(run, range(4))), list(map(run, range(4))))


def test_a_caller_may_reuse_its_buffer(video):
    frames, stream = pan(3), video.stream()
    buffer = np.empty_like(frames[0])
    for buffer[:] in frames:
        stream.push(buffer)
    buffer[:] = 0
    np.testing.assert_array_equal(stream.predict(), video.predict(frames)[0])


@pytest.mark.parametrize(
    ("frames", "steps", "cause"),
    [
        (np.zeros((1, 16, 16, 3), np.uint8), 1, "at least 2.*received 1"),
        (np.zeros((2, 3, 16, 16), np.uint8), 1, r"channels last, received shape \(2, 3, 16, 16\)"),
        (np.full((2, 16, 16, 1), np.nan), 1, "received NaN"),
        (np.full((2, 16, 16, 3), 255.0), 1, r"\[0, 1\], received 8-bit colours"),
        (np.zeros((2, 16, 16, 1), complex), 1, "received complex"),
        (np.zeros((2, 1, 8193, 1), np.uint8), 1, "8192"),
        ([np.zeros((16, 16, 1)), np.zeros((16, 17, 1))], 1, "mixed sizes"),
        (np.zeros((2, 16, 16, 1)), 1001, "1 to 1000, received 1001"),
        (np.zeros((2, 16, 16, 1)), 1.5, "whole number"),
    ],
)
def test_bad_frames_are_refused_with_the_cause(video, frames, steps, cause):
    with pytest.raises(FdtnError, match=cause):
        video.predict(frames, steps)


def test_a_stream_refuses_bad_input_and_carries_on(video):
    frames = pan(3)
    with pytest.raises(FdtnError, match="at least 1"):
        video.stream().predict()
    stream = fed(video, frames)
    for ahead in (0, -1, np.nan, 1001):
        with pytest.raises(FdtnError, match="ahead"):
            stream.predict(ahead)
    with pytest.raises(FdtnError, match="one stream"):
        stream.push(frames[0, ..., :1])
    np.testing.assert_array_equal(stream.predict(), video.predict(frames)[0])
