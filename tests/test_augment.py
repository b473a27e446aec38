"""The augmentations by their values, and the timing of the clips that they give."""

import numpy as np
import pytest

from fdtn_tf import catalog
from fdtn_tf.config import DataConfig
from fdtn_tf.data import augment
from fdtn_tf.data.batches import batch_maker, open_sampler

SIZE = DataConfig(height=16, width=16, context=6, horizon=4)


def rngs(count):
    return np.random.default_rng(0).spawn(count)


def numbered(length, height=16, width=16, step=1, first=0):
    """Flat frames whose level tells their time."""
    levels = first + step * np.arange(length)
    return np.tile(np.uint8(levels)[:, None, None, None], (1, height, width, 1))


@pytest.fixture
def only(monkeypatch):
    """Makes the named variations certain, and switches the others off."""

    def choose(*names):
        for constant in (name for name in vars(augment) if name.endswith("_CHANCE")):
            monkeypatch.setattr(augment, constant, 0.0)
        for name in names:
            monkeypatch.setattr(augment, f"_{name}_CHANCE", 1.0)

    return choose


def test_a_crop_is_one_window_for_all_frames_and_reaches_every_place():
    clip = np.random.default_rng(0).integers(256, size=(3, 18, 17, 3), dtype=np.uint8)
    windows = {clip[:, y : y + 16, x : x + 16].tobytes() for y, x in np.ndindex(3, 2)}
    assert {augment.crop(rng, clip, SIZE).tobytes() for rng in rngs(60)} == windows


def test_a_small_clip_is_mirrored_at_its_edges():
    clip = np.uint8([1, 2, 3]).reshape(1, 1, 3, 1)
    window = augment.crop(rngs(1)[0], clip, DataConfig(height=2, width=5))
    np.testing.assert_array_equal(window[0, ..., 0], [[1, 2, 3, 3, 2]] * 2)


def test_crops_favour_what_moves(only):
    only()
    clip = np.zeros((2, 16, 200, 1), np.uint8)
    clip[1, :, 100:] = 255
    # A blind crop finds the change in 54% of the cases, and the best of 1 to 4 in 80%.
    assert 0.7 < np.mean([augment.vary(rng, clip, SIZE).any() for rng in rngs(300)]) < 0.9


def test_regrading_is_one_gamma_and_gain_for_the_whole_clip(only):
    only()
    levels = np.array([64, 128, 192])
    clip, gammas = numbered(3, step=64, first=64), []
    for rng in rngs(50):
        varied = augment.vary(rng, clip, SIZE)
        assert not np.ptp(varied, axis=(1, 2, 3)).any()
        gamma, log_gain = np.polyfit(np.log(levels / 255), np.log(varied[:, 0, 0, 0] / 255), 1)
        expected = 255 * np.exp(log_gain) * (levels / 255) ** gamma
        np.testing.assert_allclose(varied[:, 0, 0, 0], expected, atol=1)
        gammas.append(gamma)
    assert 0.65 < min(gammas) < 0.8 and 1.25 < max(gammas) < 1.45
    np.testing.assert_array_equal(clip, numbered(3, step=64, first=64))


def test_flips_give_all_eight_turns_of_a_square_forwards_and_backwards():
    clip = np.zeros((2, 16, 16, 1), np.uint8)
    clip[0, 1, 2] = 255
    found = {tuple(np.argwhere(augment.vary(rng, clip, SIZE))[0, :3]) for rng in rngs(600)}
    places = [(y, x) for y in (1, 14) for x in (2, 13)]
    assert found == {(t, *place[::order]) for t in (0, 1) for place in places for order in (1, -1)}


def camera_steps(context):
    """How far a spot of a still scene moves from frame to frame, `[clips, 2, (dy, dx)]`."""
    y, x = np.indices((96, 96)) - 48
    spot = np.uint8(200 * np.exp(-(y**2 + x**2) / 18))
    clip = np.tile(spot[..., None], (3, 1, 1, 1))
    config = DataConfig(height=64, width=64, context=context)
    clips = np.float64([augment.vary(rng, clip, config)[..., 0] for rng in rngs(40)])
    profiles = np.stack([clips.sum(axis=3), clips.sum(axis=2)], axis=2)
    return np.diff(profiles @ np.arange(64) / profiles.sum(axis=3), axis=1)


def test_the_camera_moves_and_shakes_only_for_a_model_that_can_see_a_shake(only):
    only("CAMERA")
    steady, shaken = camera_steps(context=2), camera_steps(context=6)
    assert np.abs(steady).mean() > 0.3
    assert np.median(np.abs(np.diff(steady, axis=1))) < 0.03
    assert np.abs(np.diff(shaken, axis=1)).mean() > 0.1


def edited_times(count=40):
    clips = [augment.edit(rng, numbered(20, first=1), context=6) for rng in rngs(count)]
    return np.array(clips, int)[:, :, 0, 0, 0] - 1


def test_repeats_come_at_a_fixed_period_and_skip_nothing(only):
    only("REPEAT")
    periods = set()
    for steps in np.diff(edited_times()):
        assert set(steps) == {0, 1}
        (period,) = set(np.diff(np.flatnonzero(steps == 0)))
        periods.add(period)
    assert periods == {2, 3, 4, 5, 6}


def test_a_missed_frame_holds_the_last_and_the_next_is_on_time(only):
    only("MISS")
    times = edited_times()
    on_time = times[:, 1:] == np.arange(1, 20)
    assert (on_time | (np.diff(times) == 0)).all() and 0.55 < on_time.mean() < 0.8


@pytest.mark.parametrize(("first", "blank"), [(1, 255), (200, 0)])
def test_a_late_start_contrasts_with_the_clip_and_leaves_two_frames_to_see(only, first, blank):
    only("LATE_START")
    clip, counts = numbered(10, first=first), set()
    for rng in rngs(40):
        edited = augment.edit(rng, clip.copy(), context=6)
        counts.add(count := int((edited == blank).all(axis=(1, 2, 3)).sum()))
        np.testing.assert_array_equal(edited[count:], clip[count:])
    assert counts == {1, 2, 3, 4}


def test_an_overlay_stands_still_and_bars_lie_on_every_edge(only):
    only("OVERLAY")
    clip, edges, texts = numbered(3, 48, 64, step=10, first=100), set(), 0
    for rng in rngs(100):
        edited = augment.edit(rng, clip.copy(), context=6)[..., 0]
        covered = edited[0] != 100
        opaque = np.isin(edited[0], [0, 255])
        assert np.ptp(edited[:, opaque], axis=0).max(initial=0) <= 1
        assert np.abs(edited[2, ~covered] - 120.0).max() <= 1
        lines = covered[0], covered[-1], covered[:, 0], covered[:, -1]
        bars = {edge for edge, line in enumerate(lines) if line.all()}
        assert not bars or (covered.mean() < 0.25 and not edited[:, covered].any())
        edges |= bars
        texts += covered.any() and not bars
    assert edges == {0, 1, 2, 3} and texts > 50


def footage_config(folder, **given):
    np.save(folder / "clock.npy", numbered(40, step=5, first=10))
    np.save(folder / "held_out.npy", numbered(40, step=5, first=10))
    paths = {"data_dir": str(folder), "validation_dir": str(folder / "held_out.npy")}
    return catalog.configure(dataset="videos", height=16, width=16, **paths, **given).data


def test_an_interpolator_gets_its_target_midway_between_two_other_frames(tmp_path, monkeypatch):
    monkeypatch.setattr(augment, "_regrade", lambda rng, clip: clip.copy())
    monkeypatch.setattr(augment, "_OVERLAY_CHANCE", 0.0)
    clips = batch_maker(footage_config(tmp_path, arch="dvf", batch_size=500), "train")(0)
    steps = np.diff(np.rint(clips[:, :, 0, 0, 0] * 255)) / 5
    np.testing.assert_array_equal(steps[:, 0], steps[:, 1])
    assert set(steps.flat) == {-3, -2, -1, 1, 2, 3}


def test_a_predictor_with_more_context_also_gets_uneven_rates(tmp_path):
    sampler = open_sampler(footage_config(tmp_path), "train")
    clips = np.array([sampler.clip(rng, 0) for rng in rngs(300)], int)
    steps = np.diff(clips[:, :, 0, 0, 0]) // 5
    assert set(steps.flat) == {0, 1, 2, 3}
    assert 0.03 < np.mean(np.ptp(steps, axis=1) > 0) < 0.15
