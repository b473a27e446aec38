"""`fdtn_objects`: its separation, what it learns from frames alone, and its preset."""

import numpy as np
import pytest
import tensorflow as tf

import fdtn_tf
from fdtn_tf import catalog
from fdtn_tf.data.batches import batch_maker
from fdtn_tf.models import ObjectFDTN
from fdtn_tf.models.object_fdtn.features import UNKNOWN
from fdtn_tf.models.object_fdtn.losses import whole_tracks
from fdtn_tf.models.object_fdtn.matching import Matcher
from fdtn_tf.models.object_fdtn.memory import TrackMemory
from fdtn_tf.models.object_fdtn.separation import separate
from fdtn_tf.training.fit import create_trainer

SIZE = 24, 28
_Y, _X = np.abs(np.indices((7, 7)) - 3)
# A ring, a cross and a diamond, each with its centre of mass in the middle.
SPRITES = np.float32([np.maximum(_Y, _X) == 3, 0.8 * (_Y * _X == 0), 0.6 * (_Y + _X <= 3)])


def drawn(tracks, colours=((1,),) * 3):
    """The frames `[T, H, W, C]` with the middle of each sprite on its track `[2, T]`."""
    frames = np.zeros((np.shape(tracks)[2], *SIZE, len(colours[0])), np.float32)
    for sprite, colour, track in zip(SPRITES, colours, tracks, strict=False):
        for frame, (y, x) in zip(frames, np.transpose(track), strict=True):
            patch = frame[y - 3 : y + 4, x - 3 : x + 4]
            np.maximum(patch, sprite[..., None] * colour, out=patch)
    return frames


def straight(starts, velocities, length):
    return np.array(starts)[..., None] + np.array(velocities)[..., None] * np.arange(length)


def check_separation(tracks, colours):
    clip = tf.constant(drawn(tracks, colours))
    images, found = separate(Matcher(SIZE), clip, tf.constant(float(len(clip))), len(tracks))
    for sprite, colour, track in zip(SPRITES, colours, tracks, strict=False):
        (index,) = np.flatnonzero((found.numpy() == track).all(axis=(1, 2)))
        wanted = np.pad(sprite[..., None] * colour, [(0, SIZE[0] - 7), (0, SIZE[1] - 7), (0, 0)])
        np.testing.assert_allclose(np.roll(images[index], (3, 3), (0, 1)), wanted, atol=1e-3)


def test_three_coloured_sprites_that_cross_are_separated_exactly():
    tracks = straight([(4, 3), (19, 24), (18, 5)], [(2, 3), (-2, -2), (-1, 2)], 8)
    check_separation(tracks, [(1, 0.2, 0), (0, 1, 0.5), (0.3, 0.3, 1)])


def test_objects_that_move_almost_alike_leave_no_ghosts_in_each_other():
    tracks = straight([(4, 3), (14, 11)], [(1, 2), (1, 2)], 6)
    tracks[1, 1, 3:] += 2  # The cross slips along its own bar, which the ring could also carry.
    check_separation(tracks, [(1,)] * 3)


def stopping_sprites(rng, count):
    """Clips of 4 + 3 frames, in which three sprites fly straight and stick to the walls."""
    least, most = 3, np.array(SIZE)[:, None] - 4
    starts = rng.integers(least, most[:, 0] + 1, (count, 3, 2))
    tracks = straight(starts, rng.integers(-2, 3, (count, 3, 2)), 7).clip(least, most)
    return np.stack([drawn(each) for each in tracks]), tracks


@pytest.fixture(scope="module")
def trained():
    sizes = {"height": SIZE[0], "width": SIZE[1], "context": 4, "horizon": 3, "objects": 3}
    schedule = {"train_steps": 150, "track_units": 32, "replayed_tracks": 128}
    config = catalog.configure(arch="fdtn_objects", **sizes, **schedule)
    trainer, rng = create_trainer(config), np.random.default_rng(0)
    step = tf.function(trainer.train_step, autograph=False)
    for _ in range(config.training.train_steps):
        step(tf.constant(stopping_sprites(rng, 4)[0]))
    return trainer


def test_it_learns_from_frames_that_three_sprites_stick_to_walls(trained):
    clips, _ = stopping_sprites(np.random.default_rng(1), 32)
    future = trained.network(clips[:, :4], steps=3)
    error, of_copying = (np.mean((each - clips[:, 4:]) ** 2) for each in (future, clips[:, 3:4]))
    assert error < 0.15 * of_copying


def test_tracks_continue_through_the_targets_and_a_missing_object_has_none(trained):
    wanted = straight([(4, 3), (19, 24)], [(2, 3), (-2, -2)], 7)
    tracks, is_real = whole_tracks(trained.network, tf.constant(drawn(wanted)[None]))
    assert sorted(tracks[is_real > 0].numpy().tolist()) == wanted.tolist()


def test_objects_that_look_the_same_keep_their_own_tracks(trained):
    wanted = straight([(4, 3), (19, 24)], [(0, 3), (-1, -2)], 7)
    rings = np.maximum(drawn(wanted[:1]), drawn(wanted[1:]))
    tracks, is_real = whole_tracks(trained.network, tf.constant(rings[None]))
    assert sorted(tracks[is_real > 0].numpy().tolist()) == wanted.tolist()


def test_two_frames_give_two_places_and_only_advance_separates(trained):
    network = trained.network
    frames = tf.constant(drawn(straight([(10, 10)], [(1, -2)], 2))[:, None])
    state = network.observe(network.start(frames[0]), frames[1])
    assert not np.any(state["objects"])
    state, _ = network.advance(state, 1.0)
    wanted = [[UNKNOWN, UNKNOWN, 10, 11], [UNKNOWN, UNKNOWN, 10, 8]]
    np.testing.assert_array_equal(state["tracks"][0, 0], wanted)
    # A second step does not look at the frames again.
    blind = state | {"frames": 0 * state["frames"]}
    np.testing.assert_array_equal(*(network.advance(s, 1.0)[1]["frame"] for s in (state, blind)))


def test_the_chances_of_all_places_sum_to_one(trained):
    forecast = trained.network.steer(np.float32(straight([(10, 12)], [(1, -1)], 4)))
    total = sum(forecast.chance(tf.fill([1, 2, 3], float(place))) for place in range(-60, 90))
    np.testing.assert_allclose(total, 1, atol=1e-3)


def test_a_checkpoint_holds_the_remembered_tracks_and_the_weights_do_not(trained, tmp_path):
    memory = trained.auxiliary.memory
    sample = memory.sample(50)
    trained.save_weights(file := tmp_path / "checkpoint.weights.h5")
    memory.add(tf.ones((5000, 2, 7)), tf.ones(5000))
    trained.load_weights(file)
    np.testing.assert_array_equal(memory.sample(50), sample)
    assert all(weight.trainable for weight in trained.network.weights)


def test_a_full_memory_forgets_its_oldest_tracks(monkeypatch):
    monkeypatch.setattr("fdtn_tf.models.object_fdtn.memory._CAPACITY_BYTES", 3 * 2 * 4 * 2)
    memory = TrackMemory(length=4)
    for first in (1, 4):
        tracks = np.broadcast_to(np.float32(range(first, first + 3))[:, None, None], (3, 2, 4))
        memory.add(tf.constant(tracks), tf.constant([1.0, 0.0, 1.0]))
    assert set(np.unique(memory.sample(100))) == {3, 4, 6}


def test_what_it_cannot_do_is_refused(refusal, tmp_path):
    train = "train", "--arch=fdtn_objects", f"--run_dir={tmp_path}/run"
    assert "own loss alone" in refusal(*train, "--eic_weight=0.1")
    assert "horizon" in refusal(*train, "--horizon=33")
    export = "export", "--model=moving_mnist_64", f"--output={tmp_path}/a.tflite"
    assert "GPU backend cannot" in refusal(*export, "--target=gpu")
    with pytest.raises(fdtn_tf.FdtnError, match="objects"):
        ObjectFDTN(objects=0)


@pytest.fixture(scope="module")
def preset():
    return fdtn_tf.load("moving_mnist_64", threads=1)


def digit_clips(folder, count, horizon=10):
    size = {"batch_size": count, "horizon": horizon}
    data = catalog.configure(dataset="moving_mnist_64", data_dir=str(folder), **size).data
    return batch_maker(data, "validation")(0)


def frame_errors(future, truth):
    return np.sum((future - truth) ** 2, axis=(-3, -2, -1))


def test_the_preset_beats_the_published_record(preset, data):
    clips = digit_clips(data, 300)
    assert frame_errors(preset.predict(clips[:, :10], 10), clips[:, 10:]).mean() < 11


def test_the_preset_goes_on_beyond_its_horizon_and_across_a_lost_frame(preset, tmp_path):
    # The sprites, enlarged, in the place of MNIST: their centres of mass are where its digits' are.
    shapes = np.pad(np.kron(SPRITES, np.ones((3, 3))), [(0, 0), (4, 3), (4, 3)])
    shapes = np.tile(np.uint8(255 * shapes), (12, 1, 1))
    np.savez(tmp_path / "mnist.npz", x_train=shapes, x_test=shapes)
    clips = digit_clips(tmp_path, 16, horizon=13)
    of_black = frame_errors(0, clips).mean()
    errors = frame_errors(preset.predict(clips[:, :10], 13), clips[:, 10:]).mean(axis=0)
    assert errors[:10].mean() < 0.2 * of_black and errors[10:].mean() < 0.35 * of_black

    after_loss = []
    for clip in clips:
        stream = preset.stream()
        for time, frame in enumerate(clip[:14]):
            stream.push(None if time == 11 else frame)
        after_loss.append(frame_errors(stream.predict(), clip[14]))
    assert np.mean(after_loss) < 0.25 * of_black


def test_the_preset_tells_each_objects_motion(preset):
    frames = np.pad(
        drawn(straight([(4, 4), (18, 22)], [(1, 2), (0, -3)], 3)),
        [(0, 0), (20, 20), (18, 18), (0, 0)],
    )
    motion = preset.motion(frames)
    np.testing.assert_allclose(
        motion[[23, 38, 0], [26, 34, 0]], [(1, 2), (0, -3), (0, 0)], atol=1e-3
    )
