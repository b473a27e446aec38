import { loadPredictor } from "./predictor.js";

const element = (id) => document.getElementById(id);
const video = document.querySelector("video");
const say = (text) => (element("status").value = text);
const fail = (error) => say(`Error: ${error.message}`);

function grab({ width, height }) {
  const context = element("truth").getContext("2d", { willReadFrequently: true });
  context.drawImage(video, 0, 0, width, height);
  const { data } = context.getImageData(0, 0, width, height);
  const frame = new Float32Array(width * height * 3);
  for (let at = 0; at < frame.length; at++) frame[at] = data[at + ((at / 3) | 0)] / 255;
  return frame;
}

function draw(id, frame) {
  const image = new ImageData(element(id).width, element(id).height);
  image.data.fill(255);
  for (let at = 0; at < frame.length; at++) image.data[at + ((at / 3) | 0)] = 255 * frame[at];
  element(id).getContext("2d").putImageData(image, 0, 0);
}

function psnr(a, b) {
  const squares = a.reduce((sum, value, at) => sum + (value - b[at]) ** 2, 0);
  return (-10 * Math.log10(Math.max(squares / a.length, 1e-6))).toFixed(1);
}

/** Predicts each frame as it is shown, before the model gets to see it. */
async function follow(predictor) {
  let last = null;
  video.addEventListener("emptied", () => (last = null));
  for (;;) {
    const shown = await new Promise((done) => video.requestVideoFrameCallback((_, is) => done(is)));
    // A file waits for the model. A camera does not, so some of its frames may pass unseen.
    if (!video.srcObject) video.pause();
    const missed = last ? shown.presentedFrames - last.number - 1 : 0;
    if (!last) predictor.reset();
    const earlier = last?.truth;
    const truth = grab(predictor);
    last = { truth, number: shown.presentedFrames };

    const began = performance.now();
    if (predictor.knowsMotion && missed > 0) await predictor.skip(missed);
    const prediction = predictor.knowsMotion && (await predictor.predict());
    await predictor.push(truth);
    const time = (performance.now() - began).toFixed(1);
    if (prediction) {
      draw("prediction", prediction);
      draw("error", prediction.map((value, at) => 4 * Math.abs(value - truth[at])));
      const scores = `${psnr(prediction, truth)} dB, against ${psnr(earlier, truth)} dB for copying`;
      say(`${predictor.accelerator}: ${time} ms per frame, ${scores}`);
    }
    if (video.paused && !video.ended) video.play().catch(() => {});
  }
}

function show(file, camera) {
  video.srcObject?.getTracks().forEach((track) => track.stop());
  URL.revokeObjectURL(video.src);
  video.srcObject = camera;
  if (file) video.src = URL.createObjectURL(file);
  video.play().catch(() => {}); // The error event reports what matters.
}

async function main() {
  const predictor = await loadPredictor("model.tflite");
  for (const canvas of document.querySelectorAll("canvas")) {
    Object.assign(canvas, { width: predictor.width, height: predictor.height });
  }
  video.onerror = () => fail(new Error("This browser cannot play that file."));
  video.onresize = () => {
    for (const canvas of document.querySelectorAll("canvas")) {
      canvas.style.aspectRatio = `${video.videoWidth} / ${video.videoHeight}`;
    }
  };
  element("file").onchange = ({ target }) => target.files[0] && show(target.files[0], null);
  element("camera").onclick = async () => {
    try {
      show(null, await navigator.mediaDevices.getUserMedia({ video: true }));
    } catch (error) {
      fail(error);
    }
  };
  element("file").disabled = element("camera").disabled = false;
  say(`Ready on ${predictor.accelerator}. Choose a video or the camera.`);
  await follow(predictor);
}

main().catch(fail);
