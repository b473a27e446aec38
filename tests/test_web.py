"""The browser page, in headless Chromium with a fake camera."""

import base64
import re
import wave

import av
import numpy as np
import pytest
from playwright.sync_api import Error, expect, sync_playwright

import fdtn_tf
from tests import encoded
from tests.helpers import ROOT, need, pan, psnr
from tests.web_page import WEB, Visitor, serve

STORED = ROOT / "tests/stored"
FAKE_CAMERA = "--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"
STREAM = """async ([url, frames]) => {
  const predictor = await (await import("./predictor.js")).loadPredictor(url);
  const results = [];
  for (const frame of frames) {
    if (frame) await predictor.push(new Float32Array(Uint8Array.fromBase64(frame).buffer));
    else await predictor.skip(1);
    results.push(new Uint8Array((await predictor.predict(1.5)).buffer).toBase64());
  }
  return [predictor.accelerator, results];
}"""


@pytest.fixture(scope="module")
def models():
    """What the site has beside the page."""
    return {}


@pytest.fixture(scope="module")
def url(models, web_model):
    if not all((WEB / "node_modules" / name).exists() for name in ("@litertjs", "mediabunny")):
        pytest.skip("the page's libraries are not installed: run npm install in deploy/web")
    models["model.tflite"] = web_model.read_bytes()
    with serve(models) as address:
        yield address


@pytest.fixture(scope="module")
def launch():
    with sync_playwright() as playwright:
        yield lambda *switches: playwright.chromium.launch(
            executable_path=need("chromium"), args=switches
        )


@pytest.fixture(scope="module")
def browser(launch):
    return launch(*FAKE_CAMERA)


@pytest.fixture(scope="module")
def returning(browser, url):
    """Most tests share one page, since loading the model takes longer than they do."""
    visitor = Visitor(browser, url)
    visitor.sees("#hint", "Ready")
    return visitor


@pytest.fixture
def visitor(returning):
    returning.choose_view("dropped")
    returning.page.fill("#rate", "40")
    yield returning
    returning.page.evaluate("document.getElementById('stop').click()")
    assert not returning.errors


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return encoded.encode(tmp_path_factory.mktemp("clips") / "pan.mp4", pan(4))


def check_stream(page, models, file):
    """Holds `predictor.js` to Python's stream, across lost frames. Returns its accelerator."""
    predictor = fdtn_tf.load(file, threads=1)
    height, width, channels = predictor.description.frame_shape
    frames = list(np.float32(pan(6, height, width, channels=channels)) / 255)
    frames[3:5] = None, None
    texts = [None if f is None else base64.b64encode(f.tobytes()).decode() for f in frames]
    models["other.tflite"] = file.read_bytes()
    accelerator, results = page.evaluate(STREAM, ["other.tflite", texts])
    stream = predictor.stream()
    for frame, result in zip(frames, results, strict=True):
        stream.push(frame)
        expected = stream.predict(1.5)
        assert psnr(np.frombuffer(base64.b64decode(result), np.float32), expected.ravel()) > 50
    return accelerator


def test_a_second_predictor_predicts_what_python_does(visitor, models, web_model):
    assert check_stream(visitor.page, models, web_model) == "wasm"


def test_an_export_for_the_cpu_runs_too(visitor, models, fdtn, tmp_path):
    fdtn("export", f"--model={STORED}/v2/ball", f"--output={tmp_path}/a.tflite", "--steps=1")
    check_stream(visitor.page, models, tmp_path / "a.tflite")


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_a_stored_export_without_step_opens(visitor, models, version):
    check_stream(visitor.page, models, STORED / version / "ball_gpu.tflite")


def test_the_preset_video_opens_without_step_too(visitor, models, web_model, tmp_path):
    content, name = web_model.read_bytes(), b"\4\0\0\0step\0"
    assert name in content
    (tmp_path / "a.tflite").write_bytes(content.replace(name, b"\4\0\0\0gone\0"))
    check_stream(visitor.page, models, tmp_path / "a.tflite")


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (None, "is missing"),
        (WEB / "index.html", "is not a TFLite file"),
        (STORED / "v2/video.tflite", "fixed --height and --width"),
        (STORED / "v2/ball.tflite", "does not run in this browser"),
    ],
)
def test_a_model_that_cannot_run_is_refused_on_loading(visitor, models, file, cause):
    models["other.tflite"] = file and file.read_bytes()
    with pytest.raises(Error, match=cause):
        visitor.page.evaluate(STREAM, ["other.tflite", []])


def test_lost_frames_are_frozen_on_one_side_and_pythons_on_the_other(visitor, web_model, tmp_path):
    file = encoded.encode(tmp_path / "a.mp4", pan(14))
    visitor.page.fill("#rate", "0")
    truths = [frame.pictures["filled"] for frame in visitor.watch(file)]
    assert not visitor.page.text_content("#verdict")
    visitor.page.fill("#rate", "60")
    visitor.page.click("#replay")
    shown, stream = visitor.frames_at_the_end(), fdtn_tf.load(web_model, threads=1).stream()
    assert re.match(r"\.\..*xx.*\.", "".join(".x"[frame.is_lost] for frame in shown))
    lost = []
    for (is_lost, pictures), truth in zip(shown, truths, strict=True):
        if is_lost:
            lost.append((truth, pictures["frozen"], pictures["filled"]))
        else:
            held = truth
        np.testing.assert_array_equal(pictures["frozen"], held)
        expected = stream.predict() if is_lost else truth
        np.testing.assert_allclose(np.int16(pictures["filled"]), expected, atol=1)
        stream.push(None if is_lost else truth)
    truth, frozen, filled = map(np.array, zip(*lost, strict=True))
    for selector, frames in (".rival-score", frozen), (".for-dropped .our-score", filled):
        stated = float(visitor.page.text_content(selector).removesuffix(" dB"))
        assert stated == pytest.approx(psnr(frames, truth), abs=0.3)
    visitor.sees("#verdict", "less squared error than freezing")


def check_next_frames(visitor, file, frames, web_model):
    """Each of `frames` is shown once, in order, and beside Python's prediction."""
    visitor.choose_view("next")
    shown, stream = visitor.watch(file), fdtn_tf.load(web_model, threads=1).stream()
    assert len(shown) == len(frames)
    is_portrait = frames.shape[1] > frames.shape[2]
    as_the_model_sees = (lambda image: image.swapaxes(0, 1)) if is_portrait else np.asarray
    for number, (_, pictures) in enumerate(shown):
        assert np.argmax([psnr(pictures["truth"], frame) for frame in frames]) == number
        if number >= 2:
            assert psnr(as_the_model_sees(pictures["prediction"]), stream.predict()) > 45
        stream.push(as_the_model_sees(pictures["truth"]))


def test_each_frame_of_a_phones_clip_at_60_fps_is_shown_once(visitor, web_model, tmp_path):
    frames = pan(12)
    file = encoded.encode(tmp_path / "a.mp4", frames, rate=60, options={"crf": "10"})
    encoded.set_display_matrix(file, 0, 1, -1, 0)
    check_next_frames(visitor, file, np.rot90(frames, -1, (1, 2)), web_model)


def test_software_webgpu_is_slow_and_skips_nothing(launch, url, models, web_model, tmp_path):
    with launch("--enable-unsafe-webgpu") as browser:
        visitor = Visitor(browser, url)
        visitor.sees("#hint", "Ready")
        file = encoded.encode(tmp_path / "a.mp4", pan(5), rate=60)
        check_next_frames(visitor, file, pan(5), web_model)
        visitor.sees("#status", "on WebGPU")
        # LiteRT.js cannot compile this one for WebGPU, so it falls back to wasm.
        check_stream(visitor.page, models, STORED / "v2/ball_gpu.tflite")


def test_transparent_video_leaves_no_trails(visitor, tmp_path):
    frames = np.zeros((4, 96, 128, 4), np.uint8)
    frames[..., :3] = 255
    for number, frame in enumerate(frames):
        frame[32:64, 32 * number : 32 * number + 32, 3] = 255
    pictures = [av.VideoFrame.from_ndarray(f, "rgba").reformat(format="yuva420p") for f in frames]
    options = {"lossless": "1", "auto-alt-ref": "0"}
    file = encoded.encode(tmp_path / "a.webm", pictures, codec="libvpx-vp9", options=options)
    visitor.page.fill("#rate", "0")
    for shown, frame in zip(visitor.watch(file), frames, strict=True):
        np.testing.assert_allclose(
            np.int16(shown.pictures["filled"][..., 0]), frame[..., 3], atol=8
        )


def sound(folder):
    with wave.open(str(folder / "song.wav"), "w") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(1600))
    return folder / "song.wav"


def hevc_with_sound(folder):
    with av.open(folder / "iphone.mov", "w") as file:
        options = {"x265-params": "log-level=none:pools=none"}
        video = file.add_stream("libx265", 30, options, width=128, height=96)
        audio = file.add_stream("aac", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 2048), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        for stream, frames in (video, map(encoded.picture, pan(4))), (audio, [silence]):
            for frame in *frames, None:
                file.mux(stream.encode(frame))
    return folder / "iphone.mov"


def two_frames(folder):
    return encoded.encode(folder / "short.mp4", pan(2))


def markup(folder):
    return {"name": "<img src=x>.mp4", "mimeType": "video/mp4", "buffer": b"not a video"}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (sound, "song.wav has sound but no picture"),
        (hevc_with_sound, "iphone.mov has its picture in HEVC, which this browser cannot decode"),
        (two_frames, "short.mp4 is too short"),
        (markup, "<img src=x>.mp4 is damaged"),
    ],
)
def test_a_bad_file_gets_its_cause_and_nothing_old_stays(visitor, clip, tmp_path, make, message):
    visitor.page.fill("#rate", "80")
    visitor.watch(clip)
    assert not visitor.shows_nothing_old()
    visitor.open(make(tmp_path))
    visitor.sees("#problem", message)
    assert visitor.shows_nothing_old() and not visitor.page.locator("img").count()


def test_a_file_the_camera_and_the_same_file_again(visitor, clip):
    visitor.watch(clip)
    assert visitor.page.input_value("#file") == ""  # Or choosing it again would fire no event.
    visitor.page.click("#camera")
    visitor.sees("#verdict", "squared error")
    assert visitor.cameras_on() == 1
    visitor.page.click("#pause")
    visitor.open(clip)
    visitor.sees("#name", "pan.mp4")
    assert psnr(visitor.frames_at_the_end()[-4].pictures["frozen"], pan(1)[0]) > 30
    assert visitor.cameras_on() == 0


@pytest.mark.parametrize("is_paused", [False, True])
def test_stop_turns_the_camera_off(visitor, is_paused):
    visitor.page.click("#camera")
    visitor.sees("#status", "Frame")
    if is_paused:
        visitor.page.click("#pause")
    visitor.page.click("#stop")
    visitor.page.wait_for_function("cameras.every((stream) => !stream.active)")
    assert visitor.shows_nothing_old()


def test_a_camera_that_is_granted_too_late_stays_off(visitor, clip):
    visitor.watch(clip)
    visitor.page.evaluate("cameras = []; void (permission = new Promise((f) => (grant = f)))")
    visitor.page.click("#camera")
    assert visitor.shows_nothing_old()
    visitor.watch(clip)
    visitor.page.evaluate("grant()")
    visitor.page.wait_for_function("cameras.length && !cameras[0].active")
    visitor.sees("#name", "pan.mp4")


@pytest.mark.parametrize("error", ["NotAllowedError", "NotFoundError", "AbortError"])
def test_a_camera_error_names_the_camera_and_stays(visitor, error):
    visitor.page.click("#sample")
    visitor.sees("#status", "Frame")
    visitor.page.evaluate(f"cameraError = '{error}'")
    visitor.page.click("#camera")
    visitor.sees("#problem", "camera")
    visitor.page.evaluate("cameraError = null; new Promise((done) => setTimeout(done, 200))")
    assert "camera" in visitor.page.text_content("#problem") and visitor.shows_nothing_old()


def test_an_unplugged_camera_is_named(visitor):
    visitor.page.click("#camera")
    visitor.sees("#status", "Frame")
    visitor.page.evaluate("cameras.at(-1).getTracks()[0].dispatchEvent(new Event('ended'))")
    visitor.sees("#problem", "The camera has stopped")


def test_the_sample_starts_by_itself_and_can_be_paused_and_stepped(browser, url):
    visitor = Visitor(browser, url, reduced_motion="no-preference")
    visitor.sees("#verdict", "less squared error")
    visitor.page.click("#pause")
    paused_at = visitor.frame_number()
    visitor.page.wait_for_timeout(200)
    assert visitor.frame_number() == paused_at
    visitor.page.click("#forward")
    visitor.sees("#status", f"Frame {paused_at + 1}")
    expect(visitor.page.locator("#pause")).to_have_text("Play")
    visitor.page.click("#pause")
    visitor.page.wait_for_function(f"shown.length > {paused_at + 2}")
    visitor.page.close()


@pytest.mark.parametrize("view", ["dropped", "next"])
@pytest.mark.parametrize("size", [(160, 90), (90, 160)], ids=["portrait", "landscape"])
def test_all_pictures_fit_one_screen_and_fingers_hit_the_controls(visitor, tmp_path, view, size):
    visitor.choose_view(view)
    visitor.watch(encoded.encode(tmp_path / "a.mp4", pan(3, *size)))
    for width, height in (360, 640), (844, 390), (1366, 700):
        visitor.page.set_viewport_size({"width": width, "height": height})
        visitor.page.evaluate("scrollTo(0, 0)")
        for canvas in visitor.page.locator("canvas:visible").all():
            box = canvas.bounding_box()
            assert box["height"] / box["width"] == pytest.approx(size[0] / size[1], rel=0.02)
            assert box["y"] >= 0 and box["y"] + box["height"] <= height
            assert max(box["width"], box["height"]) > 140
        for control in visitor.page.locator("button, #rate:visible, #views label").all():
            assert min(control.bounding_box()[side] for side in ("width", "height")) >= 44
        assert visitor.page.evaluate("document.documentElement.scrollWidth") <= width
