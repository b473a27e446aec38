"""The generated data sets and the pipeline."""

import itertools

import keras
import numpy as np
import pytest
from scipy import ndimage

from fdtn_tf import FdtnError, catalog
from fdtn_tf.data import moving_mnist, pipeline
from fdtn_tf.data.batches import batch_maker

GENERATED = ["morse", "moving_mnist", "moving_mnist_64", "bouncing_ball", "scenes"]
READ = ["videos", "vimeo90k", "ucf101", "kitti", "arrays"]  # Tested in their own files.


@pytest.fixture(scope="module")
def mnist(tmp_path_factory):
    """Blocks as digits, whose brightness tells the split."""
    folder, digits = tmp_path_factory.mktemp("mnist"), np.zeros((24, 28, 28), np.uint8)
    digits[:, 4:24, 9:19] = 1
    np.savez(folder / "mnist.npz", x_train=200 * digits, x_test=100 * digits)
    return folder


def config(name, folder="", **given):
    data_dir = str(folder) if "mnist" in name else ""
    return catalog.configure(dataset=name, data_dir=data_dir, **{"batch_size": 8} | given).data


def centres(clips):
    return np.array([[ndimage.center_of_mass(frame[..., 0]) for frame in clip] for clip in clips])


def test_no_data_set_goes_untested():
    assert sorted(GENERATED + READ) == sorted(catalog.DATASETS)


@pytest.mark.parametrize("name", GENERATED)
def test_batches_depend_on_seed_split_and_index_alone(name, mnist):
    data = config(name, mnist, batch_size=2)
    first, second = itertools.islice(pipeline.dataset(data, "train", 3).as_numpy_iterator(), 2)
    assert first.shape == (2, data.clip_length, *data.frame_shape) and first.dtype == np.float32
    assert 0 <= first.min() < first.max() <= 1
    np.testing.assert_array_equal(second, batch_maker(data, "train", 3)(1))
    np.testing.assert_array_equal(second[1:], batch_maker(data, "train", 3, range(1, 2))(1))
    others = [("train", 4), ("validation", 3), ("test", 3)]
    batches = [first, second, *(batch_maker(data, *other)(0) for other in others)]
    assert len({batch.tobytes() for batch in batches}) == 5


def test_a_digit_keeps_its_ink_and_speed_and_turns_at_walls(mnist):
    clips = batch_maker(config("moving_mnist", mnist, horizon=60), "test")(0)
    np.testing.assert_allclose(clips.sum(axis=(2, 3, 4)), 200 * 100 / 255, rtol=1e-5)
    steps = np.diff(centres(clips), axis=1).round(3)
    assert set(np.abs(steps).flat) == {1, 2}
    assert not np.ptp(np.abs(steps), axis=1).any() and np.ptp(np.sign(steps), axis=1).all()


def test_the_ball_moves_two_pixels_a_frame():
    clips = batch_maker(config("bouncing_ball", horizon=40), "test")(0)
    speeds = np.linalg.norm(np.diff(centres(clips), axis=1), axis=2)
    assert np.median(speeds) == pytest.approx(2, abs=1e-3)


def test_morse_has_noisy_seeds_and_clean_targets():
    clips = batch_maker(config("morse"), "test")(0)[:, :, 0, :, 0]
    assert np.mean(clips[:, :2] == 0) < 0.5 < np.mean(clips[:, 2:] == 0)
    np.testing.assert_allclose(np.ptp(clips[:, 2:].sum(axis=2), axis=1), 0, atol=1e-3)


def test_two_digits_stay_inside_64_pixels(mnist):
    clips = batch_maker(config("moving_mnist_64", mnist), "train")(0)
    inked = (clips > 0).sum(axis=(2, 3, 4))
    assert inked.min() >= 200 and inked.max() == 400 and clips.max() == pytest.approx(200 / 255)


def test_the_official_test_file_is_read_time_first_and_whole(tmp_path, fdtn):
    clips = np.random.default_rng(0).integers(256, size=(20, 3, 64, 64), dtype=np.uint8)
    np.save(tmp_path / "mnist_test_seq.npy", clips)
    flags = "--model=video", "--dataset=moving_mnist_64", f"--data_dir={tmp_path}"
    result = fdtn("evaluate", *flags)
    expected = np.square(clips[10:] / 255).sum(axis=(2, 3)).mean(axis=1)
    assert result["clips"] == 3
    np.testing.assert_allclose(result["baselines"]["black"]["frame_mse"], expected, rtol=1e-5)


def test_offline_the_message_says_where_to_put_mnist(monkeypatch):
    def offline():
        raise Exception("no network")

    monkeypatch.setattr(keras.datasets.mnist, "load_data", offline)
    with pytest.raises(FdtnError, match=r"mnist\.npz.*--data_dir"):
        moving_mnist.load_digits("", "train")
