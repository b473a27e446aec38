import subprocess
import sys

import numpy as np
import pytest

import fdtn_tf
from fdtn_tf import catalog, presets
from fdtn_tf.data.batches import batch_maker
from fdtn_tf.models import DenseFDTN, storage
from fdtn_tf.runs import find_run
from tests.helpers import ROOT, pan


def error(name, clips):
    clips = clips / np.float32(255 if clips.dtype == np.uint8 else 1)
    future = fdtn_tf.load(name).predict(clips[:, :2], clips.shape[1] - 2)
    return np.mean((future - clips[:, 2:]) ** 2)


@pytest.mark.parametrize(
    ("name", "file", "most"),
    [
        ("moving_mnist", "moving_mnist", 1e-5),
        ("moving_mnist", "moving_mnist_long", 1e-4),
        ("bouncing_ball", "bouncing_ball", 8.6e-5),
    ],
)
def test_presets_beat_the_paper_tenfold(data, name, file, most):
    assert error(name, np.load(data / f"reference/{file}.npz")["frames"]) <= most


def test_moving_mnist_times_the_bounce_of_any_shape():
    """Heavy bars, with a faint speck ahead of them that reaches the wall first."""
    shapes = np.zeros((3, 40, 40, 1), np.float32)
    for shape, distance in zip(shapes, (1, 3, 5), strict=True):
        shape[8:28, 20:34] = 1
        shape[15, 33 + distance] = 2 / 255
    clips = []
    for shape, room in zip(shapes, (5, 3, 1), strict=True):
        places = room - np.abs(np.arange(10) - 4)  # At the wall in the fifth frame.
        clips.append([np.roll(shape, (time, x), (0, 1)) for time, x in enumerate(places)])
    assert error("moving_mnist", np.float32(clips)) < 1e-8


def test_morse_has_a_quarter_of_the_error_without_its_transform_model():
    clips = batch_maker(catalog.configure(dataset="morse", batch_size=512).data, "test")(0)
    bare = DenseFDTN(clips.shape[2:], transform_model=False, refine_model=False)
    assert error("morse", clips) <= np.mean((bare(clips[:, :2], steps=18) - clips[:, 2:]) ** 2) / 4


@pytest.mark.parametrize("name", presets.PREDICTORS)
def test_a_presets_file_is_its_weights_and_its_flagfile_is_its_settings(name):
    run = find_run(name)
    network, config = storage.restore(run), run.read_config()
    # Larger than the working size, so that this also holds the two renderers together.
    shape = (301, 403, 3) if network.any_size else network.frame_shape
    frames = np.float32(pan(3, *shape[:2], (0, 2), shape[2])) / 255
    expected = network(frames[None], steps=2)[0]
    np.testing.assert_allclose(fdtn_tf.load(name).predict(frames, 2), expected, atol=1e-3)
    most = {"video": 200e3, "moving_mnist_64": 100e3, "morse": 60e3}
    assert network.count_params() <= most.get(name, 22e3)

    flagfile = ROOT / "datasets" / config.data.dataset / "preset.flags"
    settings = [
        f"--{key}={value}" if not isinstance(value, bool) else f"--{'no' * (not value)}{key}"
        for key, value in config.flat().items()
    ]
    assert {line for line in flagfile.read_text().splitlines() if line[0] == "-"} <= set(settings)


def test_presets_are_small_and_have_cards():
    folders = [presets.INTERPOLATOR, presets.BETWEEN, *map(presets.locate, presets.PREDICTORS)]
    assert all((folder / "README.md").is_file() for folder in folders)
    assert sum(file.stat().st_size for folder in folders for file in folder.iterdir()) <= 9e6


def test_prediction_imports_no_tensorflow_and_prints_no_noise(tmp_path):
    np.save(tmp_path / "in.npy", pan(3))
    code = "import sys; sys.modules.update(tensorflow=None, keras=None); import fdtn_tf.__main__"

    def run(*arguments):
        command = [sys.executable, "-c", code, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    done = run("predict", "in.npy", "--output=out.gif")
    assert (done.returncode, done.stderr) == (0, "")
    assert "`train` extra" in run("train").stderr
