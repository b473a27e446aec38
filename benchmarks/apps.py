"""A self-contained export of `video`, as apps and web pages run it, beside the Python route."""

import functools
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter, SignatureRunner
from playwright.sync_api import sync_playwright

import fdtn_tf
from benchmarks import inputs
from benchmarks.exports import APP_SIZE, FOR_AN_APP, exported
from benchmarks.streams import play
from benchmarks.timing import in_turns, table
from fdtn_tf.media.frames import to_unit

_FRAMES = 20
_WEB = Path(__file__).parents[1] / "deploy/web"
_ORIGIN = "http://localhost/"  # No server runs there: the browser is handed the files.
_PLAY_IN_THE_PAGE = """async count => {
  const { loadPredictor } = await import("./predictor.js");
  const predictor = await loadPredictor("model.tflite");
  const values = new Float32Array(await (await fetch("clip")).arrayBuffer());
  const size = values.length / count;
  const began = performance.now();
  for (let start = 0; start < values.length; start += size) {
    await predictor.push(values.slice(start, start + size));
    await predictor.predict();
  }
  return (performance.now() - began) / count;
}"""


def run(scratch: Path) -> None:
    title = "One frame of a stream at {}×{} (ms)".format(*APP_SIZE)
    routes = '`load("video")`', "`step` on LiteRT", "`load(file)`", "Chromium, WebAssembly"
    table(title, ("Clip", "Threads", *routes), _rows(exported(scratch, "video", *FOR_AN_APP).path))


def _rows(file: Path) -> Iterator[tuple]:
    for name, make in ("A scene", inputs.frames), ("Steady scrolling", inputs.scrolling):
        clip = make(_FRAMES, *APP_SIZE)
        for threads in 1, 2:
            step = Interpreter(str(file), num_threads=threads).get_signature_runner("step")
            plays = [
                functools.partial(play, fdtn_tf.load("video", threads).stream(), clip),
                functools.partial(_play_by_step, step, to_unit(clip)),
                functools.partial(play, fdtn_tf.load(file, threads).stream(), clip),
            ]
            times = [taken / _FRAMES for taken in in_turns(plays)]
            yield name, threads, *times, _in_a_browser(file, to_unit(clip)) if threads == 1 else ""


def _play_by_step(step: SignatureRunner, clip: np.ndarray) -> None:
    one = np.ones(1, np.float32)
    state = np.zeros(step.get_input_details()["state"]["shape"], np.float32)
    for frame in clip:
        state = step(frame=frame[None], state=state, gap=one, ahead=one)["next_state"]


def _in_a_browser(file: Path, clip: np.ndarray) -> float | str:
    """Milliseconds per frame through `predictor.js`."""
    if not ((chromium := shutil.which("chromium")) and (_WEB / "node_modules").is_dir()):
        print("The browser needs chromium, and npm install in deploy/web.", file=sys.stderr)
        return "not run"
    html = (_WEB / "index.html").read_text(encoding="utf-8")
    (imports,) = re.findall('<script type="importmap">.*?</script>', html, re.DOTALL)
    own_files = {
        "": {"body": imports, "content_type": "text/html"},
        "model.tflite": {"path": file},
        "clip": {"body": clip.tobytes()},
    }

    def answer(route):
        name = route.request.url.removeprefix(_ORIGIN)
        route.fulfill(**own_files.get(name, {"path": _WEB / name}))

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.route("**", answer)
        page.goto(_ORIGIN)
        return float(page.evaluate(_PLAY_IN_THE_PAGE, len(clip)))
