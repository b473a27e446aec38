import keras
import numpy as np
import pytest
import tensorflow as tf

from fdtn_tf import FdtnError, catalog
from fdtn_tf.config import ExportConfig
from fdtn_tf.exporting.export import export_network
from fdtn_tf.interpolators import load_interpolator
from fdtn_tf.models import storage
from fdtn_tf.runs import find_run
from fdtn_tf.training.adversarial import BoundedConv
from fdtn_tf.training.eic import eic_loss
from fdtn_tf.training.fit import create_trainer
from fdtn_tf.training.trainer import Trainer
from tests.helpers import pan

CLIPS = tf.constant(np.float32([pan(4, 16, 16, channels=1)]) / 255)
COLOUR = tf.TensorSpec([None, None, None, 3])


def pixels(*values):
    return tf.reshape(tf.constant(values, tf.float32), [1, -1, 1, 1, 1])


def lopsided(before, after):
    return 0.25 * before + 0.75 * after


def small(**given):
    return catalog.configure(arch="fdtn_fc", height=16, width=16, horizon=2, train_steps=5, **given)


def trained(trainer):
    for _ in range(2):
        terms = trainer.train_step(CLIPS)
    return terms, np.concatenate([weight.ravel() for weight in trainer.network.get_weights()])


def saved(folder, function, spec=COLOUR, names=("before", "after"), holder=None):
    serve = tf.function(lambda **frames: {"out": function(*(frames[name] for name in names))})
    signature = serve.get_concrete_function(**dict.fromkeys(names, spec))
    tf.saved_model.save(holder or tf.Module(), str(folder), signature)
    return folder


def test_the_loss_is_equation_5():
    # |0.25 * 0.2 + 0.75 * 1.0 - 0.5|; the oldest frame plays no part.
    assert float(eic_loss(lopsided, pixels(0.9, 0.2, 0.5), pixels(1.0))) == pytest.approx(0.3)
    # The second step adds |0.25 * 0.5 + 0.75 * 0.3 - 0.8| = 0.45.
    two = eic_loss(lopsided, pixels(0.2, 0.5, 0.8), pixels(1.0, 0.3))
    assert float(two) == pytest.approx((0.3 + 0.45) / 2)


@pytest.mark.parametrize("stored_as", ["run", "saved_model"])
def test_it_changes_the_predictor_and_never_the_interpolator(stored_as, tmp_path):
    source = "default"
    if stored_as == "saved_model":
        model = tf.Module()
        model.share = tf.Variable(0.75)
        source = saved(tmp_path, lambda a, b: a + model.share * (b - a), holder=model)
    trainer = create_trainer(small(interpolator=str(source)))
    middle = trainer.interpolate(CLIPS[:, 0], CLIPS[:, 2])
    (terms, with_eic), (_, without) = trained(trainer), trained(create_trainer(small()))
    assert terms["eic_loss"] > 0 and np.abs(with_eic - without).max() > 1e-5
    assert float(terms["loss"]) == pytest.approx(
        float(terms["error"] + terms["auxiliary_loss"] + 0.1 * terms["eic_loss"])
    )
    np.testing.assert_array_equal(trainer.interpolate(CLIPS[:, 0], CLIPS[:, 2]), middle)


def test_a_trainer_that_is_handed_a_trainable_interpolator_leaves_it_alone():
    class Blend(keras.Model):
        def __init__(self):
            super().__init__()
            self.share = self.add_weight((), keras.initializers.Constant(0.75))

        def call(self, before, after):
            return before + self.share * (after - before)

    blend, plain = Blend(), create_trainer(small())
    trainer = Trainer(plain.network, plain.config, plain.auxiliary, blend)
    trainer.compile(keras.optimizers.Adam())
    assert trained(trainer)[0]["eic_loss"] > 0
    assert blend.share.numpy() == 0.75


def test_a_weight_of_zero_is_training_without_it():
    _, off = trained(create_trainer(small(interpolator="default", eic_weight=0.0)))
    np.testing.assert_array_equal(off, trained(create_trainer(small()))[1])


def test_no_weight_of_the_interpolator_is_saved_or_exported(tmp_path):
    config = small(interpolator="default")
    trainer, plain = create_trainer(config), create_trainer(small())
    assert "eic_loss" in trained(trainer)[0]
    assert trainer.count_params() == plain.count_params()
    trainer.save_weights(tmp_path / "checkpoint.weights.h5")
    export_network(trainer.network, config, tmp_path / "1", ExportConfig("saved_model"))
    stored = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert trainer.network.get_weights()[0].tobytes()[:64] in stored
    for weight in storage.restore(find_run("default")).get_weights():
        assert weight.size < 16 or weight.tobytes()[:64] not in stored


def test_a_colour_saved_model_takes_grey_frames(tmp_path):
    interpolate = load_interpolator(saved(tmp_path / "3", lopsided).parent, (16, 16, 1))
    np.testing.assert_allclose(
        interpolate(CLIPS[:, 0], CLIPS[:, 1]), lopsided(CLIPS[:, 0], CLIPS[:, 1]), atol=1e-6
    )


def test_a_stand_in_with_films_convention(tmp_path):
    class Film(tf.Module):
        @tf.function
        def __call__(self, inputs, training):
            x0, x1 = (tf.nn.space_to_depth(inputs[name], 64) for name in ("x0", "x1"))
            middle = x0 + inputs["time"][:, None, None] * (x1 - x0)
            return {"image": tf.nn.depth_to_space(middle, 64), "other": x0}

    film, specs = Film(), {"x0": COLOUR, "x1": COLOUR, "time": tf.TensorSpec([None, 1])}
    film.__call__.get_concrete_function(specs, training=False)
    tf.saved_model.save(film, str(tmp_path))
    before, after = np.float32(pan(2, 30, 70)[:, None]) / 255
    middle = load_interpolator(tmp_path, (30, 70, 3))(tf.constant(before), tf.constant(after))
    np.testing.assert_allclose(middle, (before + after) / 2, atol=1e-6)


@pytest.mark.parametrize(
    ("function", "options", "cause"),
    [
        (lambda a, b: a + tf.stop_gradient(b), {}, "passes no gradient"),
        (lambda a, b: (a + b)[:, ::2], {}, "expected an output of shape"),
        (lambda a, b: tf.math.log(a - b), {}, "not finite"),
        (lopsided, {"spec": tf.TensorSpec([None, 8, 8, 3])}, "fails on frames of shape"),
        (lopsided, {"names": ("a", "b")}, "received a, b"),
    ],
)
def test_an_unfit_interpolator_is_refused(tmp_path, function, options, cause):
    with pytest.raises(FdtnError, match=cause):
        create_trainer(small(interpolator=str(saved(tmp_path, function, **options))))


def test_total_variation_of_a_flow_needs_a_model_that_has_one():
    with pytest.raises(FdtnError, match="has no flow"):
        create_trainer(small(tv_weight=1.0, tv_target="flow")).loss_terms(CLIPS)


def test_a_critic_learns_to_tell_prediction_from_truth():
    config = small(adversarial_weight=1e-6, learning_rate=0.01)
    trainer = create_trainer(config)
    clips = tf.concat([CLIPS[:, :2], 1 - CLIPS[:, 2:] ** 2], axis=1)
    distances = [float(trainer.train_step(clips)["adversarial_loss"]) for _ in range(4)]
    assert distances[-1] > max(distances[0], 0) + 1e-3


def test_a_critic_amplifies_no_patch_however_large_its_weights_grow():
    layer, rng = BoundedConv(8, 4, use_bias=False), np.random.default_rng(0)
    layer.build((None, 4, 4, 3))
    layer.set_weights([1000 + rng.normal(size=(4, 4, 3, 8))])
    patches = np.float32([np.ones((4, 4, 3)), rng.normal(size=(4, 4, 3))])
    gains = [np.linalg.norm(layer(patch[None])) / np.linalg.norm(patch) for patch in patches]
    assert 0.99 < gains[0] < 1.0001 and gains[1] < 1
