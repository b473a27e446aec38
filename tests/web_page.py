"""Serves deploy/web on loopback, and drives the page as a visitor does."""

import base64
import contextlib
import functools
import http.server
import re
import threading
from typing import NamedTuple

import numpy as np
from playwright.sync_api import expect

from tests.helpers import ROOT

WEB = ROOT / "deploy/web"
PATIENCE = 120_000  # Milliseconds. Software WebGPU on a busy machine is slow.
# Runs before the page's own scripts. It notes what is on each canvas whenever a frame is announced,
# since the last change of an input, and each camera stream that the page is given.
_WATCH = """
window.shown = [];
window.cameras = [];
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wishes) => {
  if (window.cameraError) throw new DOMException("", window.cameraError);
  await window.permission;
  cameras.push(await open(wishes));
  return cameras.at(-1);
};
window.pictures = () => {
  const drawn = {};
  for (const canvas of document.querySelectorAll("canvas")) {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    if (data.some(Boolean)) drawn[canvas.id] = [canvas.width, new Uint8Array(data).toBase64()];
  }
  return drawn;
};
addEventListener("change", () => (shown = []), { capture: true });
addEventListener("DOMContentLoaded", () => {
  const status = document.getElementById("status");
  new MutationObserver(() => {
    if (status.textContent.startsWith("Frame")) shown.push([status.textContent, pictures()]);
  }).observe(status, { childList: true });
});
"""


class Shown(NamedTuple):
    is_lost: bool
    pictures: dict[str, np.ndarray]  # RGB, by the id of the canvas.


@contextlib.contextmanager
def serve(models):
    """Gives the page's address. `models` maps further names on the site to their content."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            if not self.path.endswith(".tflite"):
                return super().do_GET()
            if (content := models.get(self.path[1:])) is None:
                return self.send_error(404)
            self.send_response(200)
            self.end_headers()
            return self.wfile.write(content)

        def log_message(self, *_):
            pass

    handler = functools.partial(Handler, directory=WEB)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


class Visitor:
    """One open page. It asks for reduced motion, so that the sample does not start by itself."""

    def __init__(self, browser, url, reduced_motion="reduce"):
        self.page = browser.new_page(reduced_motion=reduced_motion)
        self.page.set_default_timeout(PATIENCE)
        self.errors = []
        self.page.on("pageerror", self.errors.append)
        self.page.add_init_script(_WATCH)
        self.page.goto(url)

    def sees(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text, timeout=PATIENCE)

    def choose_view(self, view):
        self.page.click(f"label:has([value={view}])")

    def open(self, file):
        """`file` is a path, or the name, type and bytes that Playwright takes."""
        self.page.set_input_files("#file", file)

    def watch(self, file):
        """All frames of `file` as the page shows them."""
        self.open(file)
        return self.frames_at_the_end()

    def frames_at_the_end(self):
        expect(self.page.locator("#stop")).to_be_disabled(timeout=PATIENCE)
        assert not self.page.text_content("#problem")
        shown = self.page.evaluate("shown.splice(0)")
        return [
            Shown(", lost" in status, {name: _decoded(*each) for name, each in pictures.items()})
            for status, pictures in shown
        ]

    def frame_number(self):
        return int(re.match(r"Frame (\d+)", self.page.text_content("#status"))[1])

    def cameras_on(self):
        return self.page.evaluate("cameras.filter((stream) => stream.active).length")

    def shows_nothing_old(self):
        scores = self.page.locator("#verdict, .our-score, .rival-score").all_text_contents()
        return not any(scores) and not self.page.evaluate("Object.keys(pictures())")


def _decoded(width, text):
    return np.frombuffer(base64.b64decode(text), np.uint8).reshape(-1, width, 4)[..., :3]
