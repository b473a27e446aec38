"""`motion` and `confidence`, on predictors and streams."""

import numpy as np
import pytest

import fdtn_tf
from tests.helpers import ROOT, pan

BLOB = np.zeros((40, 40, 1), np.float32)
BLOB[15:22, 18:22] = 1
LINE = np.float32(np.abs(np.arange(308) - 150) < 16)[None, :, None]


@pytest.mark.parametrize(
    "source", ["video", ROOT / "tests/stored/v1/video.tflite"], ids=["now", "v1"]
)
def test_the_motion_of_a_pan_is_in_pixels_of_the_frame(source):
    predictor, frames = fdtn_tf.load(source), pan(3, 300, 400, (2, -3))
    field = predictor.motion(frames)
    assert field.shape == (300, 400, 2) and field.dtype == np.float32
    np.testing.assert_allclose(np.median(field, axis=(0, 1)), (2, -3), atol=0.2)
    np.testing.assert_array_equal(predictor.motion(np.stack([frames[::-1], frames]))[1], field)

    stream = predictor.stream()
    stream.push(frames[0])
    assert stream.motion().shape == field.shape and not stream.motion().any()
    stream.push(None)
    stream.push(frames[2])
    np.testing.assert_allclose(np.median(stream.motion(), axis=(0, 1)), (2, -3), atol=0.2)


@pytest.mark.parametrize(
    ("name", "frame", "shift", "error"),
    [("moving_mnist", BLOB, (1, -2), 1e-3), ("morse", LINE, (0, 2), 0.5)],
)
def test_a_global_fdtn_has_one_motion_for_all_pixels(name, frame, shift, error):
    field = fdtn_tf.load(name).motion(np.stack([frame, np.roll(frame, shift, (0, 1))]))
    np.testing.assert_allclose(field, np.broadcast_to(shift, (*frame.shape[:2], 2)), atol=error)
