"""The protocol behind the README's figures."""

import numpy as np
import pytest

from benchmarks import looks, peers
from fdtn_tf.evaluation.methods import copy_last
from tests.helpers import pan, psnr, write_images


def test_each_step_is_scored_against_its_own_frame():
    brightening = np.uint8(pan(1, 32, 32) // 2 + 10 * np.arange(12)[:, None, None, None])
    scores = looks.score_clip({"copy": copy_last}, brightening, [1, 4], with_lpips=False)
    decibels, _, _, sharpness = scores[:, 0].T
    np.testing.assert_allclose(decibels, 20 * np.log10([255 / 10, 255 / 40]))
    np.testing.assert_allclose(sharpness, 1, atol=1e-5)


@pytest.mark.parametrize(("short_side", "height"), [(20, 20), (256, 40), (320, 320)])
def test_clips_are_enlarged_only_beyond_the_usual_size(tmp_path, short_side, height):
    write_images(tmp_path / "clip", pan(3, 40, 60))
    (clip,) = looks.read_clips(tmp_path, short_side, least_frames=3)
    assert clip.shape == (3, height, height * 3 // 2, 3)


def test_a_frame_between_is_scored_against_the_one_that_was_left_out():
    brightening = np.uint8(pan(1, 32, 32) // 2 + 10 * np.arange(6)[:, None, None, None])
    methods = {"earlier": peers.freeze, "exact": peers.blend}
    scores = looks.score_between(methods, brightening, with_lpips=False)[:, 0]
    np.testing.assert_allclose(scores, [20 * np.log10(255 / 10), 50])


@pytest.mark.parametrize("name", ["fdtn-tf", "DIS medium", "DIS ultrafast", "FFmpeg minterpolate"])
def test_each_method_that_follows_motion_fills_every_gap_better_than_a_blend(video, name):
    clip = pan(7, velocity=(2, -2))
    fill = ({"fdtn-tf": looks.fill_by(video)} | peers.fillers())[name]
    made = zip(fill(clip[::2]), peers.blend(clip[::2]), clip[1::2], strict=True)
    for frame, blend, truth in made:
        assert psnr(frame, truth) > psnr(blend, truth) + 3
