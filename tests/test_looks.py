"""The sharp frame of the preset video, and the smooth one beside it."""

import itertools

import cv2
import numpy as np
import pytest
import tensorflow as tf

import fdtn_tf
from fdtn_tf import catalog
from fdtn_tf.data.batches import batch_maker
from fdtn_tf.media.frames import to_bytes
from fdtn_tf.models import LocalFDTN, storage
from fdtn_tf.runs import Run
from tests import steady_clips
from tests.helpers import ROOT, displacement, psnr, shifted, texture

FORMAT_1 = ROOT / "tests/stored/v1"


@pytest.fixture(scope="module")
def scenes():
    size = {"height": 128, "width": 192, "channels": 3, "horizon": 1, "batch_size": 16}
    return to_bytes(batch_maker(catalog.configure(dataset="scenes", **size).data, "test")(0))


def edges(frames):
    return np.abs(np.diff(np.float32(frames), axis=-2)).mean()


@pytest.mark.parametrize("source", ["video", FORMAT_1 / "video.tflite"], ids=["now", "format 1"])
def test_the_default_is_sharp_and_smooth_has_less_error(source, scenes):
    seen, truth = scenes[:, :-1], scenes[:, -1:]
    sharp, smooth = (fdtn_tf.load(source, smooth=look).predict(seen) for look in (None, True))
    assert 0.93 < edges(sharp) / edges(truth) < 1.07 and edges(smooth) < 0.97 * edges(sharp)
    assert psnr(smooth, truth) > psnr(sharp, truth) > psnr(seen[:, -1:], truth) + 2


def test_the_commands_take_smooth(tmp_path, fdtn, scenes, video):
    np.save(clip := tmp_path / "clip.npy", scenes[0, :-1])
    fdtn("predict", clip, f"--output={tmp_path}/next.npy", "--steps=1", "--smooth")
    expected = video.smoothed().predict(scenes[0, :-1])
    np.testing.assert_allclose(np.load(tmp_path / "next.npy"), np.int16(expected), atol=1)
    command = "evaluate", "--model=video", "--dataset=scenes", "--clips=8"
    sharp, smooth = (fdtn(*command, *flag)["models"]["video"] for flag in ([], ["--smooth"]))
    assert smooth["mean"]["mse"] < sharp["mean"]["mse"]


def test_a_self_contained_export_has_both_looks(web_model, video, scenes):
    seen = np.float32(scenes[0, :-1, :96, :128]) / 255
    expected = video.predict(seen), video.smoothed().predict(seen)
    for look, own, other in ((None, *expected), (True, *expected[::-1])):
        future = fdtn_tf.load(web_model, smooth=look).predict(seen)
        assert psnr(future, own) > psnr(future, other) + 10


@pytest.mark.parametrize("smooth", [None, True])
def test_a_scrolling_page_is_exact_and_known_to_be(smooth):
    clip, inner = steady_clips.pan(steady_clips.page(0), (-5, 0)), np.s_[16:-16, 16:-16]
    predictor = fdtn_tf.load("video", smooth=smooth)
    np.testing.assert_array_equal(predictor.predict(clip[:6])[0][inner], clip[6][inner])
    assert (predictor.motion(clip[:6])[inner] == (-5, 0)).all()
    assert predictor.confidence(clip[:6])[inner].min() > 0.99


def test_a_camera_that_speeds_up_smoothly_is_followed(video):
    image, places = texture(192, 256, 1), [3 * time + 0.4 * time**2 for time in range(7)]
    frames = np.stack([shifted(image, 0, place) for place in places])
    _, moved = displacement(frames[5], video.predict(frames[:6])[0])
    last, coming = np.diff(places)[-2:]
    assert abs(moved - coming) < 0.5 * (coming - last)


def test_a_long_gap_comes_to_rest_on_a_sharp_picture(video, scenes):
    stream = video.stream()
    for frame in scenes[1, :-1]:
        stream.push(frame)
    late, later = stream.predict(100), stream.predict(1000)
    assert psnr(late, later) > 40 and edges(later) > 0.8 * edges(scenes[1, -2])


def test_the_confidence_is_the_chance_of_being_right(video, scenes):
    seen, truth = scenes[:, :-1], scenes[:, -1]
    pairs = zip(video.predict(seen)[:, 0], truth, strict=True)
    greys = np.int16([[cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in pair] for pair in pairs])
    right, confidence = np.abs(greys[:, 0] - greys[:, 1]) <= 8, video.confidence(seen)
    assert confidence.shape == right.shape and 0 <= confidence.min() < confidence.max() <= 1
    for low, high in itertools.pairwise([0, 0.6, 0.9, 1]):
        chosen = (low < confidence) & (confidence <= high)
        assert right[chosen].mean() == pytest.approx(confidence[chosen].mean(), abs=0.12)

    stream = video.stream()
    for frame in seen[0]:
        stream.push(frame)
    np.testing.assert_array_equal(stream.confidence(), confidence[0])
    assert stream.confidence(4).mean() < confidence[0].mean()
    with pytest.raises(fdtn_tf.FdtnError, match="gives no confidence"):
        fdtn_tf.load("moving_mnist").confidence(np.zeros((2, 40, 40, 1)))


def test_a_run_of_format_1_grows_the_new_parts_with_neutral_weights(scenes):
    run, seen = Run(FORMAT_1 / "video"), tf.constant(np.float32(scenes[:1, :3, :64, :64]) / 255)
    old, grown = storage.restore(run), LocalFDTN(context=6, fine_motion=False, camera_model=False)
    storage.start_from(grown, run)
    assert grown.count_params() > old.count_params()
    before, after = old.rollout(seen, 2), grown.rollout(seen, 2)
    for name in ("frame", "flow"):
        np.testing.assert_allclose(after[name], before[name], atol=1e-6)
