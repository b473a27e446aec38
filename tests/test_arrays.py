"""Fields in arrays: their forms, their units, and missing values."""

import copy
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import tensorflow as tf

import fdtn_tf
from fdtn_tf import FdtnError, catalog
from fdtn_tf.data.batches import batch_maker, open_sampler
from fdtn_tf.media import arrays
from fdtn_tf.runs import Run
from fdtn_tf.runtime.fading import Fading
from fdtn_tf.runtime.moment import Moment
from fdtn_tf.training.fit import create_trainer
from tests.helpers import shifted, texture


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def drift(length, height=20, width=24, channels=1, seed=0):
    """float32 `[T, H, W, C]` in about [0, 1], moving by (1, -2) pixels per frame."""
    image = texture(height, width, channels, seed)
    return np.stack([shifted(image, time, -2 * time) for time in range(length)])


def rmse(a, b):
    return np.sqrt(np.nanmean((a - b) ** 2))


def read(path, **given):
    return np.stack(
        [each.read(0, each.shape[0]) for each in arrays.find_sequences(Path(path), **given)]
    )


MANY = np.stack([drift(12, channels=2, seed=seed) for seed in range(3)]) * 40 - 15  # NTHWC


@pytest.mark.parametrize(
    ("stored", "axes", "expected"),
    [
        (MANY, "", MANY),
        (MANY[0], "", MANY[:1]),
        (MANY[..., 0], "", MANY[..., :1]),
        (MANY[0, ..., 0], "", MANY[:1, ..., :1]),
        (MANY.transpose(0, 1, 4, 2, 3), "", MANY),
        (MANY[0].transpose(0, 3, 1, 2), "tchw", MANY[:1]),
        (MANY[..., 0].swapaxes(0, 1), "TNHW", MANY[..., :1]),
        (np.asfortranarray(MANY.astype(">f8")), "", MANY),
        (np.int16(MANY), "", np.int16(MANY)),
    ],
)
@pytest.mark.parametrize("save", [np.save, np.savez, np.savez_compressed])
def test_each_form_of_file_gives_the_same_values(stored, axes, expected, save):
    save("data", stored)
    np.testing.assert_array_equal(read(".", axes=axes), expected)


def test_what_is_not_compressed_is_mapped_and_coordinates_are_passed_over():
    np.savez("data", time=np.arange(12), lat=np.ones((20, 24)), rain=MANY[0, ..., 0])
    (sequence,) = arrays.find_sequences(Path("data.npz"))
    assert sequence.name == "data.npz:rain"
    assert isinstance(arrays._open(sequence.pieces[0][0]), np.memmap)


def test_named_arrays_become_channels_and_files_of_one_frame_a_sequence():
    for time, frame in enumerate(MANY[0]):
        np.savez(f"t{time}", u=frame[..., 0], v=frame[..., 1])
    np.testing.assert_array_equal(read(".", key="u,v"), MANY[:1])
    with pytest.raises(FdtnError, match="--key=u,v"):
        read(".")


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        (MANY[0].transpose(0, 3, 1, 2), "--axes=TCHW"),
        (np.concatenate([MANY] * 2)[..., 0].swapaxes(0, 1), "--axes=TNHW"),
        (np.zeros((16, 16, 50)), "--axes=HWT"),
        (np.zeros((16, 16)), "a single frame"),
        (np.zeros((9, 16, 20), complex), "real numbers"),
        (np.array([None]), "not an array of numbers"),
    ],
)
def test_an_array_that_is_ambiguous_or_no_field_is_refused_with_the_cause(stored, cause):
    np.save("data", stored)
    with pytest.raises(FdtnError, match=cause):
        read("data.npy")


def settings(**given):
    small = {"height": 8, "width": 8, "context": 2, "horizon": 2, "batch_size": 64}
    return catalog.configure(dataset="arrays", data_dir=".", **small | given).data


def test_training_clips_are_plain_windows_and_later_times_are_held_out():
    time, y, x = np.indices((100, 12, 12))
    np.save("data", 1e9 + 1000.0 * time + 20 * y + x)  # Beyond what float32 resolves.
    data = settings(value_range="1e9:1.0001e9")
    train, validation, test = (
        np.rint(batch_maker(data, split)(0)[..., 0] * 1e5)
        for split in ("train", "validation", "test")
    )
    assert [np.unique(np.diff(train, axis=axis)).tolist() for axis in (1, 2, 3)] == [
        [1000],
        [20],
        [1],
    ]
    assert train.max() < 80_000 <= validation.min() and validation.max() < 90_000 <= test.min()


def test_files_that_are_named_for_a_split_are_in_that_split():
    for name in ("radar_test", "radar_train", "val"):
        np.save(name, MANY)
    found = [open_sampler(settings(), split).sources for split in ("train", "validation", "test")]
    assert [(names[0], len(names)) for names in found] == [
        (f"{name}.npy[0]", 3) for name in ("radar_train", "val", "radar_test")
    ]


@pytest.mark.parametrize("error", ["l1", "l2"])
def test_missing_targets_count_in_no_loss(error):
    small = {"height": 16, "width": 16, "context": 2, "horizon": 2, "ssim_weight": 0.1}
    trainer = create_trainer(
        catalog.configure(dataset="arrays", arch="fdtn_fc", error=error, **small)
    )
    clips = drift(4, 16, 16)[None]
    clips[:, 2:, :12] = np.nan
    with tf.GradientTape() as tape:
        terms = trainer.loss_terms(tf.constant(clips))
    gradients = tape.gradient(terms["loss"], [each.value for each in trainer.trainable_weights])
    assert all(np.isfinite(each).all() for each in gradients)
    difference = (
        trainer.network.rollout(tf.constant(clips[:, :2]), 2)["frame"].numpy() - clips[:, 2:]
    )
    assert float(terms["error"]) == pytest.approx(
        np.nanmean(np.abs(difference) ** int(error[1])), rel=1e-4
    )


@pytest.mark.parametrize("channels", [None, 1, 2, 5])
def test_the_preset_predicts_fields_in_their_units(video, channels):
    clip = drift(8, 64, 80, channels or 1) * 10.0 ** np.arange(channels or 1) + 1e5
    clip = clip if channels else clip[..., 0]
    clip[:, :10, :10] = clip[4, 30:40, 30:40] = np.nan
    future = video.predict(clip[:6], 2)
    assert future.dtype == np.float64
    np.testing.assert_array_equal(np.isnan(future), np.isnan(clip[6:]))
    for channel in np.ndindex(clip.shape[3:]):
        truth, last = clip[6:, :, :, *channel], clip[5, :, :, *channel]
        assert rmse(future[:, :, :, *channel], truth) < 0.4 * rmse(last, truth)
    np.testing.assert_allclose(np.median(video.motion(clip[:6]), axis=(0, 1)), (1, -2), atol=0.2)
    stream = video.stream(field=True)
    for frame in clip[:6]:
        stream.push(frame)
    assert rmse(stream.predict(), future[0]) < 1e-3 * rmse(clip[5], clip[6])


def showers(length):
    """A field whose fine detail is renewed, with a range of 0 to 40 in each frame."""
    noise = np.random.default_rng(0).normal(0, 0.05, (length, 48, 64, 1))
    clip = 40 * (drift(length, 48, 64) + noise).clip(0, 1)
    clip[:, 0, :2, 0] = 0, 40
    return clip


@pytest.mark.parametrize("period", [None, 300])
def test_a_stream_of_fields_agrees_with_predict_after_each_frame(video, period):
    clip, stream = showers(20), video.stream(field=True)
    clip[9, 5, 5], clip[11], clip[:, 20:24, 20:24] = 90, np.nan, np.nan  # A peak, and gaps.
    for now, frame in enumerate(clip):
        stream.push(frame, period and now * period)
        if now in (0, 7):  # With no answer in between, two frames come at once.
            continue
        wanted = video.predict(clip[: now + 1], 2)
        second = stream.predict(time=(now + 2) * period) if period else stream.predict(2)
        np.testing.assert_allclose([stream.predict(), second], wanted, atol=1e-3)


def test_answers_do_not_change_a_stream_of_fields_that_loses_frames(video):
    clip, asked, silent = showers(16), video.stream(field=True), video.stream(field=True)
    for now, frame in enumerate(clip):
        for stream in asked, silent:
            stream.push(None if now in (4, 5) else frame)
        np.testing.assert_allclose(asked.predict(), copy.copy(silent).predict(), atol=1e-3)


def test_a_stream_of_fields_takes_each_frame_in_once_while_the_range_holds(video, monkeypatch):
    observe = mock.create_autospec(Moment.observe, side_effect=Moment.observe)
    monkeypatch.setattr(Moment, "observe", observe)
    stream = video.stream(field=True)
    for frame in showers(9):
        stream.push(frame)
        stream.predict(1), stream.predict(2), stream.confidence()
    assert observe.call_count == 8


def test_detail_fades_if_it_is_renewed_and_stays_if_it_only_moves():
    def kept(memory):
        """The share of fine noise that is left two steps on, if this share lasts for a step."""
        rng, frames = np.random.default_rng(0), []
        noise = rng.normal(size=(96, 96))
        for time in range(4):
            noise = memory * noise + np.sqrt(1 - memory**2) * rng.normal(size=noise.shape)
            frames.append(np.float32(0.5 + 0.05 * np.roll(noise, (time, -2 * time), (0, 1))))
        motion = np.full((96, 96, 2), (1, -2), np.float32)
        fading = Fading.measure(np.array(frames), np.ones((4, 96, 96), bool), motion)
        return fading.applied(frames[-1], 2).std() / frames[-1].std()

    assert [kept(1), kept(0.7)] == pytest.approx([1, 0.7**2], abs=0.04)


def test_fields_are_smooth_unless_sharp_ones_are_asked_for(video):
    clip = drift(6, 64, 80) + np.random.default_rng(0).normal(0, 0.05, (6, 64, 80, 1)) + 280

    def grain(frame):
        return np.abs(np.diff(frame, 2, axis=1)).mean()

    smooth, sharp = (each.predict(clip)[0] for each in (video, video.smoothed(False)))
    assert grain(smooth) < 0.8 * grain(sharp)
    np.testing.assert_array_equal(video.smoothed().predict(clip)[0], smooth)


def test_plain_mistakes_are_not_taken_for_fields(video):
    colours = np.rint(255 * drift(2, 32, 40, 3))
    with pytest.raises(FdtnError, match="Divide them by 255"):
        video.predict(colours)
    assert video.predict(colours, field=True).max() > 200
    for mistake in (colours.transpose(0, 3, 1, 2) / 255, np.uint8(colours).transpose(0, 3, 1, 2)):
        with pytest.raises(FdtnError, match="channels last"):
            video.predict(mistake)


def test_the_command_writes_the_axes_that_it_read(fdtn, video):
    np.savez("in", rain=MANY.transpose(0, 1, 4, 2, 3))
    fdtn("predict", "in.npz", "--output=out.npy", "--steps=2")
    np.testing.assert_allclose(
        np.load("out.npy").transpose(0, 1, 3, 4, 2), video.predict(MANY, 2), atol=1e-3
    )


def test_scores_are_in_the_units_of_the_data_and_leave_out_what_is_missing(fdtn):
    clip = (np.arange(10.0)[:, None, None, None] * [3, 400] - 15) * np.ones((12, 12, 1))
    clip[:, :6], clip[5, 8], clip[7] = np.nan, np.nan, np.nan
    np.save("data", clip)
    flags = "--dataset=arrays", "--data_dir=data.npy", "--report=report"
    result = fdtn("evaluate", "--model=video", *flags)
    copy = result["baselines"]["copy"]
    ages = np.array([1] * 5 + [2])  # Of the newest value, at the first step. One row is older.
    assert copy["channel_rmse"][0] == pytest.approx(np.sqrt(np.mean(ages**2)) * np.array([3, 400]))
    assert copy["mae"][0] == pytest.approx(ages.mean() * 403 / 2) and copy["mae"][1] is None
    assert copy["psnr"][0] == pytest.approx(-10 * np.log10(np.mean(ages**2) / 81), abs=1e-4)
    assert np.isfinite(result["models"]["video"]["mean"]["ssim"])


def test_a_run_keeps_its_scale_through_resuming_and_export(fdtn):
    field = drift(60, 16, 16, 2) * [40, 0.01] + [-15, 280]
    field[:, :3, :3] = field[::7, 8, 8] = np.nan
    np.save("data", field[:50])
    flags = {"dataset": "arrays", "data_dir": "data.npy", "arch": "fdtn_fc", "run_dir": "r"}
    flags |= {"context": 2, "horizon": 1, "validation_batches": 1}
    fdtn_tf.train(**flags, train_steps=1)
    data = Run(Path("r")).read_config().data
    limits = [limit(field[:40, ..., c]) for c in (0, 1) for limit in (np.nanmin, np.nanmax)]
    assert data.frame_shape == (16, 16, 2) and data.value_limits == pytest.approx(limits, rel=1e-12)
    fdtn("export", "--model=r", "--format=saved_model", "--output=served")
    low, span = np.array(limits[::2]), np.diff(limits)[::2]
    seen = low + span * (0.25 + drift(2, 16, 16, 2) / 2)
    expected = fdtn_tf.load_keras("r")(np.float32((seen - low) / span)[None])[0].numpy()
    np.testing.assert_allclose(
        (fdtn_tf.load("served").predict(seen) - low) / span, expected, atol=1e-4
    )
    np.save("data", field)
    result = fdtn("evaluate", "--model=served", "--dataset=arrays", "--data_dir=.", "--steps=1")
    assert result["clips"] == 13 and "first 45 frames" in result["left_out"]["data.npy"]
    np.save("data", 2 * field)
    fdtn_tf.train(**flags, train_steps=1)
    assert Run(Path("r")).read_config().data.value_range == data.value_range
