"""The stage that draws steady motion, overlays and bars exactly."""

import cv2
import numpy as np
import pytest
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter

from fdtn_tf.drawing import steady
from fdtn_tf.drawing.canvas import CELL
from fdtn_tf.drawing.opencv import ArrayCanvas
from fdtn_tf.ops import kernels
from fdtn_tf.ops.canvas import TensorCanvas
from tests import steady_clips as clips
from tests.steady_clips import SIZE, page, pan, texture, with_ball, with_logo, with_part

ARRAYS, TENSORS = ArrayCanvas(), TensorCanvas()
INNER = np.s_[16:-16, 20:-20]  # Leaves out what had not been seen before.
SEEN = (0, 1, 2, 3, 4, 5)


def flow_of(dy, dx):
    return np.tile(np.float32([dy, dx]), (SIZE[0] // CELL, SIZE[1] // CELL, 1))


WRONG = flow_of(1.3, -0.7)  # Stands in for a network that has misjudged the motion.


def run(canvas, frames, times, motion, ahead):
    history = steady.begin(canvas, frames[0])
    for frame, gap in zip(frames[1:], np.diff(times).tolist(), strict=True):
        history = steady.remember(canvas, history, frame, gap)
    findings = steady.study(canvas, history, motion)
    image = canvas.warp(frames[-1], ahead * motion)
    return steady.draw(canvas, history, findings, image, ahead * motion, ahead), findings


def predict(clip, seen=SEEN, ahead=1.0, motion=WRONG):
    frames = [cv2.cvtColor(clip[time], cv2.COLOR_RGB2RGBA) for time in seen]
    image, findings = run(ARRAYS, frames, seen, motion, ahead)
    return image[..., :3], findings


def psnr(a, b):
    return -10 * np.log10(np.mean((a / 255 - b / 255) ** 2) + 1e-10)


def is_left_to_the_network(clip, seen=SEEN, motion=WRONG):
    image, _ = predict(clip, seen, motion=motion)
    return np.array_equal(image, ARRAYS.warp(clip[seen[-1]], motion))


STILL = pan(texture(1), (0, 0))
CASES = {
    "pan": pan(texture(0), (2, -3)),
    "scrolling": pan(page(0), (-5, 0)),
    "checkerboard": pan(clips.checkerboard(7), (2, 3)),
    "side column": with_part(pan(page(0), (4, 0)), STILL, columns=slice(50)),
    "header": with_part(pan(page(0), (-4, 0)), 0 * STILL + 90, rows=slice(40)),
    "split screen": with_part(pan(texture(0), (3, 0)), pan(texture(1), (-2, 0)), columns=slice(83)),
    "ticker": with_part(STILL, pan(page(0), (0, -4)), rows=slice(78, 92)),
    "logo": with_logo(pan(texture(0), (5, -6)))[0],
    "ball": with_ball(STILL, (30, 15), (5, 14)),
    "two balls": with_ball(with_ball(STILL, (20, 15), (2, 14)), (100, 150), (-3, -11)),
    "ball over a pan": with_ball(pan(texture(0), (1, 3)), (30, 150), (6, -13)),
}


@pytest.mark.parametrize("ahead", [1, 3])
@pytest.mark.parametrize("case", CASES)
def test_steady_motion_is_drawn_exactly(case, ahead):
    clip = CASES[case]
    assert psnr(predict(clip, ahead=ahead)[0][INNER], clip[5 + ahead][INNER]) > (
        50 if ahead == 1 else 45
    )


@pytest.mark.parametrize("seen", [(4, 5), (3, 4, 5), (0, 1, 3, 5), (0, 1, 4, 5), (1, 2, 5)])
@pytest.mark.parametrize("case", ["pan", "scrolling", "side column"])
def test_short_histories_and_lost_frames(case, seen):
    assert psnr(predict(CASES[case], seen)[0][INNER], CASES[case][6][INNER]) > 50


def test_a_pan_faster_than_the_correlation_reaches():
    clip = pan(texture(0), (0, 70), (64, 230))[2:]
    image, _ = predict(clip, (0, 1, 2))
    np.testing.assert_array_equal(image[:, 70:], clip[3, :, 70:])


def test_fractions_of_a_pixel_and_of_a_frame():
    clip = pan(texture(0), (0.65, -1.2))
    image, findings = predict(clip, (0, 2, 4, 6), ahead=1)
    assert psnr(image[INNER], clip[7][INNER]) > 45
    velocity, _ = steady.known_motion(ARRAYS, findings)
    np.testing.assert_allclose(velocity[60, 80], (0.65, -1.2), atol=0.02)
    half = pan(texture(0), (1, -1.5))[7]
    assert psnr(predict(CASES["pan"], ahead=0.5)[0][INNER], half[INNER]) > 45


def test_known_motion_is_that_of_each_part():
    clip = with_part(clips.zoom(texture(0)), pan(page(0), (0, -4)), rows=slice(78, 120))
    velocity, known = steady.known_motion(ARRAYS, predict(clip)[1])
    ink = np.zeros(SIZE, bool)
    ink[80:, 8:-8] = clip[5, 80:, 8:-8, 0] == 0
    assert (velocity[ink] == (0, -4)).all() and known[ink].all()
    assert known[:70].mean() < 0.03


def test_a_logo_over_other_motion_stays_and_leaves_no_ghost():
    clip, logo = with_logo(clips.zoom(texture(0)))
    image, _ = predict(clip, motion=flow_of(10, 12))
    np.testing.assert_array_equal(image[logo], clip[6][logo])
    ghost = np.roll(logo, (10, 12), (0, 1)) & ~logo
    assert image[ghost].max(axis=1).min() > 0 and image[ghost].min(axis=1).max() < 255


def test_a_still_pattern_stays_when_the_network_sees_it_move():
    clip = pan(clips.checkerboard(7), (0, 0))
    np.testing.assert_array_equal(predict(clip)[0], clip[6])


def test_bars_stay_and_do_not_leak_into_the_picture():
    clip = clips.zoom(texture(0))
    clip[:, :15] = clip[:, :, -21:] = 0
    image, _ = predict(clip, motion=flow_of(4, 5))
    assert not image[:15].any() and not image[:, -21:].any()
    assert image[15:, :-21].max(axis=2).min() > 0


def test_a_bright_thing_on_black_makes_no_bars():
    clip = np.zeros_like(STILL)
    for time, frame in enumerate(clip):
        frame[20 + 2 * time : 60 + 2 * time, 30:130] = 200
    assert predict(clip, motion=flow_of(2, 0))[0][71, 80, 0] == 200


def test_other_motion_cuts_and_repeats_are_left_to_the_network():
    assert is_left_to_the_network(clips.zoom(texture(0)))
    assert is_left_to_the_network(np.concatenate([CASES["pan"][:5], STILL]))
    assert is_left_to_the_network(CASES["pan"][[0, 1, 2, 3, 4, 4]])
    assert is_left_to_the_network(CASES["pan"][[0, 1, 2, 3, 4, 6]])
    assert is_left_to_the_network(CASES["pan"], seen=(5,))


@pytest.mark.parametrize(("dtype", "white"), [(np.uint8, 255), (np.uint16, 65535), (np.float32, 1)])
def test_grey_frames_of_each_type(dtype, white):
    clip = (CASES["ball"][..., 1] * (white / 255)).astype(dtype)
    image, _ = run(ARRAYS, clip[:6], SEEN, WRONG, 1.0)
    assert image.dtype == dtype
    np.testing.assert_array_equal(image[INNER], clip[6][INNER])


@pytest.mark.parametrize("size", [(1, 1), (1, 40), (4, 1), (3, 4), (17, 33)])
def test_tiny_frames(size):
    clip = pan(texture(0), (0, 2), size)
    image, findings = predict(clip)
    assert image.shape == clip[0].shape
    assert steady.known_motion(ARRAYS, findings)[0].shape == (*size, 2)


def in_graph(frames, motion):
    """`frames` is a list of batches."""
    return run(TENSORS, frames, SEEN, motion, 1.0)[0]


def assert_like_opencv(images, batch):
    for image, clip in zip(images, batch, strict=True):
        assert psnr(255 * np.asarray(image).clip(0, 1), predict(clip)[0]) > 50


def bars_and_logo():
    clip, _ = with_logo(clips.zoom(texture(0)))
    clip[:, :15] = 0
    return clip


def test_a_graph_for_any_shape_agrees_with_opencv():
    batch = np.stack([*CASES.values(), pan(texture(0), (0.6, -1.3)), bars_and_logo(), STILL])
    specs = [[tf.TensorSpec([None] * 4)] * 6, tf.TensorSpec([None, None, None, 2])]
    graph = tf.function(in_graph, specs, autograph=False)
    frames = list(np.float32(batch[:, :6].swapaxes(0, 1) / 255))
    assert_like_opencv(graph(frames, np.stack([WRONG] * len(batch))), batch)
    tiny = graph([frame[:1, :3, :5, :1] for frame in frames], WRONG[None])
    assert tiny.shape == (1, 3, 5, 1) and np.isfinite(tiny).all()


def test_the_gpu_form_keeps_overlays_and_has_no_control_flow():
    def whole(frames, motion):
        return in_graph([frames[at : at + 1] for at in SEEN], motion)

    specs = tf.TensorSpec([6, *SIZE, 3]), tf.TensorSpec([1, *WRONG.shape])
    with kernels.use("gpu"):
        graph = tf.function(whole, autograph=False).get_concrete_function(*specs)
    assert not any("If" in op.type or "While" in op.type for op in graph.graph.get_operations())
    model = tf.lite.TFLiteConverter.from_concrete_functions([graph], tf.Module()).convert()
    clip = bars_and_logo()
    outputs = Interpreter(model_content=model).get_signature_runner()(
        frames=np.float32(clip[:6] / 255), motion=WRONG[None]
    )
    assert_like_opencv(*outputs.values(), [clip])
