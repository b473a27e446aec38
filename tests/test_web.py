"""The browser page, in headless Chromium."""

import functools
import http.server
import re
import threading

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.helpers import ROOT, pan, psnr, write_video

WEB = ROOT / "deploy/web"
STREAM = """async (frames) => {
  const predictor = await (await import("./predictor.js")).loadPredictor("model.tflite");
  for (const frame of frames) {
    await (frame ? predictor.push(Float32Array.from(frame)) : predictor.skip(1));
  }
  return [predictor.accelerator, Array.from(await predictor.predict(1.5))];
}"""


@pytest.fixture(scope="module")
def url(web_model, tmp_path_factory):
    if not (WEB / "node_modules").exists():
        pytest.skip("LiteRT.js is not installed: run npm install in deploy/web")
    site = tmp_path_factory.mktemp("site")
    (site / "model.tflite").symlink_to(web_model)
    for name in ("index.html", "page.js", "predictor.js", "node_modules"):
        (site / name).symlink_to(WEB / name)
    (site / "idle.html").write_text((WEB / "index.html").read_text().partition("<h1>")[0])
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.mark.parametrize("accelerator", ["wasm", "webgpu"])
def test_the_browser_predicts_what_python_does(browse, url, video, accelerator):
    page = browse(url + "idle.html", *["--enable-unsafe-webgpu"] * (accelerator == "webgpu"))
    frames, stream = list(np.float32(pan(5)) / 255), video.stream()
    frames[3] = None
    for frame in frames:
        stream.push(frame)
    used, result = page.evaluate(
        STREAM, [None if f is None else f.ravel().tolist() for f in frames]
    )
    assert used == accelerator
    assert psnr(np.reshape(result, (96, 128, 3)), stream.predict(1.5)) > 50


def test_the_page_follows_a_file_and_then_the_camera(browse, url, tmp_path):
    page = browse(url, "--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream")
    status, scores = page.locator("#status"), r"ms per frame, ([\d.]+) dB, against ([\d.]+) dB"
    expect(status).to_contain_text("Ready on wasm", timeout=60_000)
    (tmp_path / "broken.webm").write_bytes(b"not a video")
    page.set_input_files("#file", tmp_path / "broken.webm")
    expect(status).to_contain_text("cannot play")
    page.set_input_files("#file", write_video(tmp_path / "pan.webm", pan(25, velocity=(0, 1))))
    page.wait_for_function("document.querySelector('video').ended", timeout=60_000)
    ours, copying = map(float, re.search(scores, status.inner_text()).groups())
    assert ours > copying + 3
    page.evaluate("document.getElementById('status').value = ''")
    page.click("#camera")
    expect(status).to_contain_text(re.compile(scores), timeout=60_000)
