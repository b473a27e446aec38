"""What holds for every architecture in the catalog."""

import keras
import numpy as np
import pytest
import tensorflow as tf

import fdtn_tf
from fdtn_tf import catalog
from fdtn_tf.config import ExportConfig
from fdtn_tf.exporting.export import export_network
from fdtn_tf.models import FramePredictor
from fdtn_tf.training.fit import create_trainer
from tests.c_loader import CLoader
from tests.helpers import pan, perturbed, step_of, stepped, streamed

PREDICTORS = [name for name, row in catalog.ARCHITECTURES.items() if not row.interpolates]
INTERPOLATORS = [name for name in catalog.ARCHITECTURES if name not in PREDICTORS]


def calls_of_a_stream():
    """(frame, gap, ahead), with gaps before and after a motion is known."""
    gaps, aheads = (1, 2, 1, 1, 3, 1, 1), (1, 1, 0.5, 2.25, 1, 7, 2)
    frames = np.float32(pan(sum(gaps), 32, 32, channels=1)) / 255
    return list(zip(frames[np.cumsum(gaps) - 1], gaps, aheads, strict=True))


@pytest.fixture(scope="module", params=catalog.ARCHITECTURES)
def case(request):
    size = {"context": 3, "horizon": 2} if request.param in PREDICTORS else {}
    config = catalog.configure(arch=request.param, height=32, width=32, batch_size=2, **size)
    trainer = create_trainer(config)
    perturbed(trainer.network, 0.01)
    clips = [pan(config.data.clip_length, 32, 32, channels=1, seed=seed) for seed in range(2)]
    return config, trainer, np.float32(clips) / 255


def test_gradients_reach_every_weight_and_are_finite_on_blank_frames(case):
    _, trainer, clips = case
    weights = [weight.value for weight in trainer.trainable_weights]
    for batch in (np.zeros_like(clips), np.ones_like(clips), clips):
        with tf.GradientTape() as tape:
            loss = trainer.loss_terms(tf.constant(batch), tf.constant([0, 0]))["loss"]
        gradients = tape.gradient(loss, weights)
        assert all(np.isfinite(part).all() for part in (loss, *gradients))
    assert all(np.any(gradient) for gradient in gradients)


def test_the_graph_that_trains_computes_what_stepping_does(case):
    _, trainer, clips = case
    seen, truth = trainer.network.split(clips)
    network, steps = trainer.network, truth.shape[1]
    if isinstance(network, FramePredictor):
        # Frames that drift as a whole would be drawn exactly, which training leaves out.
        clips = clips + np.float32(np.random.default_rng(0).normal(0, 0.03, clips.shape))
        by_steps = network(network.split(clips)[0], steps=steps, smooth=True)
    else:
        by_steps = network(seen)
    traced = tf.function(trainer.predict_step, autograph=False)(clips)["frame"]
    np.testing.assert_allclose(traced, by_steps, atol=1e-4)


def test_it_serialises(case, tmp_path):
    _, trainer, clips = case
    seen, _ = trainer.network.split(clips)
    trainer.network.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    np.testing.assert_array_equal(loaded(seen), trainer.network(seen))


# The tests of serving do this for fdtn_local, which takes a minute to export and load.
@pytest.mark.parametrize(
    "case", [name for name in catalog.ARCHITECTURES if name != "fdtn_local"], indirect=True
)
def test_its_saved_model_runs_in_the_cpp_loader(case, tmp_path):
    config, trainer, clips = case
    network, seen = trainer.network, trainer.network.split(clips)[0]
    export_network(network, config, tmp_path / "1", ExportConfig("saved_model"))
    inputs = {"frames": seen}
    if config.arch in INTERPOLATORS:
        inputs = {"before": seen[:, 0], "after": seen[:, 1]}
    with CLoader(tmp_path / "1") as loader:
        (result,) = loader.run("serving_default", inputs).values()
    expected = network(seen, steps=config.data.horizon).numpy()
    # Five passes, each of which chooses among flows, magnify the differences of rounding.
    tolerance = 5e-4 if config.arch == "fdtn_between" else 1e-4
    np.testing.assert_allclose(result.reshape(expected.shape).clip(0, 1), expected, atol=tolerance)
    if not network.any_size:
        step = tf.saved_model.load(tmp_path / "1").signatures["step"]
        shape = step.structured_input_signature[1]["state"].shape
        wanted = streamed(fdtn_tf.load(tmp_path), calls_of_a_stream())
        np.testing.assert_allclose(stepped(step, shape, calls_of_a_stream()), wanted, atol=1e-4)


def test_a_predictors_tflite_file_matches_keras_in_calls_and_streams(case, tmp_path):
    config, trainer, clips = case
    network, file = trainer.network, tmp_path / "model.tflite"
    if config.arch in INTERPOLATORS:
        with pytest.raises(fdtn_tf.FdtnError, match="expected saved_model"):
            export_network(network, config, file, ExportConfig())
        return
    export_network(network, config, file, ExportConfig())
    assert b"Flex" not in file.read_bytes()
    predictor = fdtn_tf.load(file)
    for seen, steps in ((clips[:, :3], 5), (clips[:1, :3], 2), (clips[:, :2], 1)):
        expected = network(seen, steps=steps)
        np.testing.assert_allclose(predictor.predict(seen, steps), expected, atol=1e-4)
    stream = predictor.stream()
    for frame in clips[0]:
        stream.push(frame)
    np.testing.assert_allclose(stream.predict(2), predictor.predict(clips[0], 2)[1], atol=1e-4)
    if network.any_size and network.renderer == "direct":
        export = ExportConfig(height=32, width=32, channels=1, steps=1)
        export_network(network, config, file, export)
    if network.renderer == "direct":  # The tests of devices have fdtn_local, which is slow to make.
        wanted = streamed(fdtn_tf.load(file), calls_of_a_stream())
        np.testing.assert_allclose(stepped(*step_of(file), calls_of_a_stream()), wanted, atol=1e-4)
