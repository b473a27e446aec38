// Connects the page's controls to the playback and the display.
import * as display from "./display.js";
import { element } from "./display.js";
import { Playback } from "./playback.js";
import { loadPredictor } from "./predictor.js";
import { Score } from "./score.js";
import { cameraSource } from "./sources/camera.js";
import { fileSource } from "./sources/file.js";
import { sampleSource } from "./sources/sample.js";

const READY = "Ready. Open a video, or use the camera or the sample.";

let model = null;
let source = null; // The last one chosen, to replay it.
let playback = null; // The one that plays or is paused, if any.
let score = new Score();

const chosenView = () => document.querySelector("[name=view]:checked").value;

async function play(chosen) {
  stop();
  const [own, view] = [new Playback(), chosenView()];
  [source, playback, score] = [chosen, own, new Score()];
  display.clear("Opening…", source.name);
  updateControls();
  const lossRate = () => (view === "dropped" ? element("rate").value / 100 : 0);
  const frames = own.frames(source, model, { predictsAll: view === "next", lossRate });
  let milliseconds = 0;
  try {
    for await (const frame of frames) {
      milliseconds += frame.milliseconds;
      if (frame.prediction) score.add(frame);
      display.showFrame(view, frame);
      display.showScore(view, score);
      display.showProgress(frame, milliseconds / frame.number, own.pace.speed, model.accelerator);
    }
  } catch (error) {
    if (!own.isStopped) display.showProblem(error);
  }
  if (!own.isStopped) stop();
}

function stop() {
  playback?.stop();
  playback = null;
  updateControls();
}

function updateControls() {
  element("sources").disabled = !model;
  element("transport").disabled = !source;
  for (const id of ["pause", "forward", "stop"]) element(id).disabled = !playback;
  element("pause").textContent = playback?.pace.isPaused ? "Play" : "Pause";
  element("rate-text").textContent = `${element("rate").value}%`;
  document.body.dataset.view = chosenView();
}

function on(id, event, action) {
  element(id).addEventListener(event, (details) => {
    action(details);
    updateControls();
  });
}

function connectControls() {
  on("open", "click", () => element("file").click());
  on("file", "change", ({ target }) => {
    if (target.files[0]) play(fileSource(target.files[0]));
    target.value = ""; // Otherwise, choosing the same file again would be no change.
  });
  on("camera", "click", () => play(cameraSource()));
  on("sample", "click", () => play(sampleSource()));
  on("pause", "click", () =>
    playback.pace.isPaused ? playback.pace.resume() : playback.pace.pause(),
  );
  on("forward", "click", () => playback.pace.forward());
  on("replay", "click", () => play(source));
  on("stop", "click", () => {
    stop();
    display.clear(READY);
  });
  on("rate", "input", () => playback && (score = new Score()));
  on("views", "change", () => {
    const wouldStartCamera = source?.isLive && !playback;
    if (source && !wouldStartCamera) play(source);
  });
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    if (model && event.dataTransfer.files[0]) play(fileSource(event.dataTransfer.files[0]));
  });
}

async function main() {
  connectControls();
  updateControls();
  const loaded = await loadPredictor("model.tflite");
  if (![1, 3].includes(loaded.channels) || loaded.height < 2) {
    throw new Error("model.tflite is not made for grey or colour pictures.");
  }
  model = loaded;
  display.clear(READY);
  updateControls();
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) play(sampleSource());
}

main().catch(display.showProblem);
