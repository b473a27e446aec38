// All that the page shows. Names and messages go in as text, never as markup.

const ERROR_GAIN = 4;
const HISTORY_LENGTH = 160; // Frames: enough to fill the strip on a wide screen.
const SLOW_MOTION = 0.85; // Below this speed, a visitor notices.
const ACCELERATORS = { webgpu: "WebGPU", wasm: "the CPU" };

export const element = (id) => document.getElementById(id);

function write(selector, text) {
  for (const found of document.querySelectorAll(selector)) found.textContent = text;
}

/** Removes all that is left of the last source. */
export function clear(hint = "", name = "") {
  for (const canvas of document.querySelectorAll("canvas")) canvas.getContext("2d").reset();
  element("history").replaceChildren();
  write("#problem, #status, #verdict, .our-score, .rival-score", "");
  write("#name", name);
  write("#hint", hint);
}

export function showProblem(error) {
  clear();
  write("#problem", error.message ?? String(error));
}

export function showFrame(view, { truth, isLost, held, prediction, pixels }) {
  const paint = (id, frame) => {
    const image = pixels.toImage(frame);
    Object.assign(element(id), { width: image.width, height: image.height });
    element(id).getContext("2d").putImageData(image, 0, 0);
  };
  write("#hint", "");
  document.querySelector("main").style.setProperty("--aspect", pixels.aspect);
  if (view === "dropped") {
    paint("frozen", isLost ? held : truth);
    paint("filled", isLost ? prediction : truth);
    addToHistory(isLost);
    return;
  }
  paint("truth", truth);
  if (prediction) {
    paint("prediction", prediction);
    paint(
      "error",
      prediction.map((value, at) => ERROR_GAIN * Math.abs(value - truth[at])),
    );
  }
}

function addToHistory(isLost) {
  const history = element("history");
  history.append(Object.assign(document.createElement("i"), { className: isLost ? "lost" : "" }));
  if (history.children.length > HISTORY_LENGTH) history.firstChild.remove();
}

export function showScore(view, score) {
  if (!score.frames) {
    write("#verdict, .our-score, .rival-score", "");
    return;
  }
  const { ours, holding, ratio } = score.summary;
  const rival = view === "dropped" ? "freezing" : `copying (${holding.toFixed(1)} dB)`;
  const percent = Math.floor(100 * Math.abs(1 - ratio)); // Rounding would claim "100% less".
  const verdict = percent
    ? `${percent}% ${ratio < 1 ? "less" : "more"} squared error than ${rival}`
    : `The same squared error as ${rival}`;
  write(".our-score", `${ours.toFixed(1)} dB`);
  write(".rival-score", `${holding.toFixed(1)} dB`);
  write("#verdict", verdict);
}

export function showProgress({ number, isLost }, milliseconds, speed, accelerator) {
  const frame = `Frame ${number}${isLost ? ", lost" : ""}.`;
  const time = `${milliseconds.toFixed(0)} ms each on ${ACCELERATORS[accelerator]}`;
  const slowed = speed < SLOW_MOTION ? `, at ${speed.toPrecision(1)}× speed` : "";
  write("#status", `${frame} ${time}${slowed}.`);
}
