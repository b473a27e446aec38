"""TFLite files as apps use them: alone, on a GPU, and quantised."""

import functools
import itertools
import os
import subprocess

import numpy as np
import pytest
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter

import fdtn_tf
from benchmarks.gpu import stepper
from fdtn_tf import catalog, cli, presets
from fdtn_tf.config import ExportConfig
from fdtn_tf.data.batches import batch_maker
from fdtn_tf.exporting import verify
from fdtn_tf.exporting.export import export_network
from fdtn_tf.exporting.purpose import purpose
from fdtn_tf.models import FrameByFrame, storage
from fdtn_tf.runtime import gpu
from fdtn_tf.runtime.predictor import Predictor
from tests.helpers import FDTN, ROOT, pan, perturbed, psnr, step_of, stepped, streamed
from tests.test_docs import blocks

needs_gpu = pytest.mark.skipif(
    not os.environ.get("VK_DRIVER_FILES"), reason="VK_DRIVER_FILES names no Vulkan driver"
)


@functools.lru_cache(1)
def compiled(file, float32):
    model = gpu.compile_model(file.read_bytes(), float32)
    assert model.is_fully_accelerated()
    return model


def on_gpu(file, float32):
    steps = gpu.runner(compiled(file, float32))
    return Predictor(fdtn_tf.load(file).description, lambda shape: steps)


def stepped_on_gpu(file, calls):
    return list(itertools.starmap(stepper(compiled(file, False)), calls))


@pytest.fixture(scope="module")
def scenes():
    size = {"height": 256, "width": 448, "channels": 3, "horizon": 1, "batch_size": 6}
    return batch_maker(catalog.configure(dataset="scenes", **size).data, "test")(0)


def mean_psnr(predictor, clips):
    return np.mean([psnr(predictor.predict(clip[:-1]), clip[-1:]) for clip in clips])


def test_an_app_needs_only_the_file(web_model, video):
    frames = np.float32(pan(6, 96, 128)) / 255
    interpreter, state = Interpreter(str(web_model)), {}

    def call(name, **inputs):
        signature = interpreter.get_signature_runner(name)
        results = signature(**{key: (state | inputs)[key] for key in signature.get_input_details()})
        state.update({key.removeprefix("next_"): value for key, value in results.items()})
        return results

    expected = video.predict(frames)
    np.testing.assert_allclose(
        call("serving_default", frames=frames)["prediction"], expected, atol=1e-3
    )
    for time, frame in enumerate(frames):
        call("observe" if time else "start", frame=frame[None])
    result = call("advance", time=np.ones((1, 1, 1, 1), np.float32))
    np.testing.assert_allclose(result["prediction"], expected, atol=1e-3)


def test_the_manuals_client_predicts_what_a_stream_does(web_model):
    client, frames = {}, np.float32(pan(8)) / 255
    code = blocks(ROOT / "docs/recipes/fine-tune.md", "python")[0]
    exec(code.replace('"app.tflite"', repr(str(web_model))), client)
    wanted = streamed(fdtn_tf.load(web_model), [(frame, 1, 1.5) for frame in frames])
    np.testing.assert_allclose(list(client["predictions"](frames, ahead=1.5)), wanted, atol=1e-4)


class Mirror(FrameByFrame):
    """TFLite's converter fails on a loop over this model."""

    def create_layers(self):
        pass

    def next_frame(self, state):
        return {}, {"frame": tf.transpose(state["frame0"] / 2 + state["frame1"] / 3, [0, 2, 1, 3])}


def test_a_model_that_cannot_loop_still_exports(tmp_path, capsys):
    config = catalog.configure(height=20, width=20, horizon=1)
    export_network(Mirror((20, 20, 1)), config, file := tmp_path / "a.tflite", ExportConfig())
    assert "at most one frame ahead" in capsys.readouterr().err
    a, b = np.float32(pan(2, 20, 20, channels=1)) / 255
    results = stepped(*step_of(file), [(a, 1, 1), (b, 1, 5), (a, 2, 1)])
    np.testing.assert_allclose(results, [a, (b / 2 + a / 3).swapaxes(0, 1), a], atol=1e-6)


def test_the_command_says_what_the_file_is_for(tmp_path, capsys):
    cli.main(["export", "--model=moving_mnist", "--steps=1", f"--output={tmp_path}/a.tflite"])
    assert "`step` with 40×40×1 frames" in capsys.readouterr().err
    network = fdtn_tf.load_keras("video")
    assert "not for an app: for one, export again with --height" in purpose(network, ExportConfig())
    for_an_app = purpose(network, ExportConfig(height=96, width=128))
    assert "is for an app" in for_an_app and "without --height and --width" in for_an_app


def test_step_counts_gaps_as_timestamps_do(web_model):
    times = 0, 1, 2, 3, 4.5, 5.25, 6.25, 60, 61
    frames = [np.float32(pan(2, velocity=(time, -2 * time))[1]) / 255 for time in times]
    stream, wanted = fdtn_tf.load(web_model).stream(), []
    for frame, time in zip(frames, times, strict=True):
        stream.push(frame, time=time)
        wanted.append(stream.predict(20))
    calls = zip(frames, np.diff(times, prepend=0), [20] * len(times), strict=True)
    np.testing.assert_allclose(stepped(*step_of(web_model), calls), wanted, atol=1e-4)


@pytest.mark.parametrize("number", [0, -1, np.nan, np.inf])
def test_step_is_safe_with_any_number(web_model, number):
    a, b, c, d, e = np.float32(pan(5)) / 255
    step = functools.partial(stepped, *step_of(web_model))
    results = step([(a, 1, 1), (b, 1, number), (c, number, 1), (d, 1, 1)])
    nearest_allowed = 1000 if number > 0 else 0
    np.testing.assert_array_equal(results[1], step([(a, 1, 1), (b, 1, nearest_allowed)])[1])
    np.testing.assert_array_equal(results[2:], step([(c, 1, 1), (d, 1, 1)]))
    assert psnr(results[3], e) > psnr(d, e) + 5


@needs_gpu
@pytest.mark.parametrize("arch", ["fdtn_fc", "fdtn_conv"])
def test_the_global_fdtn_runs_wholly_on_the_gpu(arch, tmp_path):
    config = catalog.configure(arch=arch, horizon=2, batch_size=2)
    network = perturbed(storage.create(config))
    export_network(network, config, tmp_path / "a.tflite", ExportConfig(target="gpu"))
    seen = batch_maker(config.data, "test")(0)[:, :2]
    for float32, least_db in ((True, 80), (False, 35)):
        predictor = on_gpu(tmp_path / "a.tflite", float32)
        for clips in (seen, seen[:1]):  # Step by step, and in one call.
            assert psnr(predictor.predict(clips, 2), network(clips, steps=2).numpy()) > least_db

    # With no loops, it looks at most one frame ahead, and starts afresh after a lost frame.
    first, second = seen[0]
    calls = [(first, 1, 1), (second, 1, 0.5), (first, 2, 1), (second, 1, 3)]
    results = stepped_on_gpu(tmp_path / "a.tflite", calls)
    reference = fdtn_tf.load(tmp_path / "a.tflite")
    wanted = *streamed(reference, calls[:2]), first, reference.predict(seen[0])[0]
    assert min(map(psnr, results, wanted)) > 35


@needs_gpu
def test_the_preset_video_runs_wholly_on_the_gpu(video, scenes):
    exact = on_gpu(presets.locate("video") / "gpu.tflite", float32=True)
    seen = scenes[0, :-1]
    np.testing.assert_allclose(exact.predict(seen, 2), video.predict(seen, 2), atol=1e-3)
    assert mean_psnr(fdtn_tf.load("video", device="gpu"), scenes) > mean_psnr(video, scenes) - 0.1


@needs_gpu
def test_a_self_contained_export_runs_wholly_on_the_gpu(web_model, video):
    frames = np.float32(pan(3, 96, 128)) / 255
    assert psnr(on_gpu(web_model, float32=False).predict(frames), video.predict(frames)) > 45
    frames = np.float32(pan(6, 96, 128)) / 255
    calls = [(frames[0], 1, 1), (frames[1], 1, 0.5), (frames[4], 3, 1), (frames[5], 1, 9)]
    results = stepped_on_gpu(web_model, calls)
    assert min(map(psnr, results, streamed(fdtn_tf.load(web_model), calls))) > 45


@needs_gpu
@pytest.mark.parametrize("version", ["v1", "v2"])
def test_streams_that_share_a_gpu_keep_their_own_states(version):
    stored = ROOT / "tests/stored" / version
    clip, file = np.load(stored / "ball.npy")[:2], stored / "ball_gpu.tflite"
    predictor, clips = fdtn_tf.load(file, device="gpu"), [clip, clip[::-1], clip.swapaxes(1, 2)]
    streams = [predictor.stream() for _ in clips]
    for frames in zip(*clips, strict=True):
        for stream, frame in zip(streams, frames, strict=True):
            stream.push(frame)
    for stream, seen in 2 * list(zip(streams, clips, strict=True)):
        assert psnr(stream.predict(3), fdtn_tf.load(file).predict(seen, 3)[2]) > 40
        np.testing.assert_allclose(stream.motion(), fdtn_tf.load(file).motion(seen), atol=0.1)


def test_without_a_gpu_the_message_says_so(tmp_path):
    np.save(tmp_path / "in.npy", pan(2))
    command = [*FDTN, "predict", "in.npy", "--output=out.npy", "--device=gpu"]
    hidden = os.environ | {"VK_DRIVER_FILES": str(tmp_path / "none.json")}
    done = subprocess.run(command, cwd=tmp_path, env=hidden, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.startswith("error: No GPU is available")


def test_float16_stores_each_weight_in_under_three_bytes(tmp_path):
    config = catalog.configure(arch="vln", height=16, width=16, horizon=1)
    network, file = perturbed(storage.create(config)), tmp_path / "small.tflite"
    result = export_network(network, config, file, ExportConfig(quantize="float16"))
    assert result["bytes"] < 3 * network.count_params()
    seen = np.float32(pan(2, 16, 16, channels=1))[None] / 255
    assert 45 < psnr(fdtn_tf.load(file).predict(seen), network(seen).numpy()) < 110


def test_the_preset_video_survives_int8(tmp_path, fdtn, video, scenes):
    file = tmp_path / "small.tflite"
    result = fdtn("export", "--model=video", "--quantize=int8", f"--output={file}")
    assert result["bytes"] < 0.65 * (presets.locate("video") / "cpu.tflite").stat().st_size
    assert result["psnr_loss_db"] < 0.5 and result["largest_difference"] > 0
    assert mean_psnr(fdtn_tf.load(file), scenes) > mean_psnr(video, scenes) - 0.5


def test_a_file_that_loses_too_much_is_not_put_in_place(tmp_path, refusal, monkeypatch):
    (file := tmp_path / "a.tflite").write_bytes(b"mine")
    command = "export", "--model=moving_mnist", "--quantize=int8", "--steps=1", f"--output={file}"
    assert "--overwrite" in refusal(*command)
    monkeypatch.setattr(verify, "LARGEST_LOSS_DB", -100)
    assert "int8 loses" in refusal(*command, "--overwrite")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"mine"]
