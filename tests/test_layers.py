import keras
import numpy as np

from fdtn_tf import layers
from fdtn_tf.models.conv_lstm import ConvLSTM
from tests.helpers import perturbed


def test_the_public_layers_work_and_serialise_in_a_users_model(tmp_path):
    first, second, weights = keras.Input((12, 10, 1)), keras.Input((12, 10, 1)), keras.Input((4,))
    h0, h1 = layers.FourierTransform()(first), layers.FourierTransform()(second)
    r = layers.MirrorTransformations()(layers.PhaseDifference()(h0, h1), weights)
    third = layers.InverseFourierTransform((12, 10))(layers.PhaseAddition()(h1, r))
    outputs = [third, layers.LocationConv2D(2, 3)(third), layers.PhaseCorrelation((12, 10))(h0, h1)]
    model = keras.Model([first, second, weights], outputs)
    assert {type(layer).__name__ for layer in model.layers} >= set(layers.__all__)
    perturbed(model).save(tmp_path / "own.keras")

    frame = np.random.default_rng(0).random((1, 12, 10, 1), np.float32)
    inputs = [frame, np.roll(frame, (1, 2), (1, 2)), np.float32([[0, 1, 0, 0]])]
    moved, features, correlation = keras.saving.load_model(tmp_path / "own.keras")(inputs)
    np.testing.assert_allclose(moved, np.roll(frame, (0, 4), (1, 2)), atol=1e-4)
    np.testing.assert_array_equal(features, model(inputs)[1])
    peak = np.zeros_like(frame)
    peak[0, 1, 2] = 1
    np.testing.assert_allclose(correlation, peak, atol=1e-3)


def test_location_convolution_adds_a_constant_and_two_ramps():
    layer, blank = layers.LocationConv2D(1, 3, padding="same"), np.zeros((1, 3, 5, 1), np.float32)
    assert not np.any(layer(blank))
    layer.maps.assign(np.broadcast_to(np.float32([1, 8, 100]), (3, 5, 3)))
    y, x = np.indices((3, 5))
    np.testing.assert_allclose(layer(blank)[0, ..., 0], 1 + 2 * x + 50 * y)


def test_conv_lstm_matches_keras():
    clip = np.random.default_rng(0).random((2, 3, 6, 5, 2), np.float32)
    ours, memory = ConvLSTM(4), None
    for time in range(3):
        hidden, memory = ours(clip[:, time], memory)
    theirs = keras.layers.ConvLSTM2D(4, 3, padding="same")
    theirs.build(clip.shape)
    kernel = ours.get_weights()[0][..., np.r_[0:8, 12:16, 8:12]]  # Keras has the output gate last.
    theirs.set_weights([kernel[:, :, :2], kernel[:, :, 2:], theirs.get_weights()[2]])
    np.testing.assert_allclose(hidden, theirs(clip), atol=1e-5)
