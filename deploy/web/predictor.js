// Streams frames through the signature `step` of a fixed-size export of fdtn-tf.
// Frames are Float32Arrays [height, width, channels] in [0, 1].
import {
  Tensor,
  getGlobalLiteRtPromise,
  getWebGpuDevice,
  loadAndCompile,
  loadLiteRt,
} from "@litertjs/core";
import { olderExportAsStep } from "./older_exports.js";
import { deleteAll, stateAfter } from "./tensors.js";

const LITERT_FILES = new URL("../wasm/", import.meta.resolve("@litertjs/core")).href;
const TFLITE_MARK = "TFL3"; // The bytes 4 to 7 of every TFLite file.
const ADVICE = "Export it as docs/browser.md says.";

/** Loads the export at `url`, on WebGPU if the browser and the export allow it, or else on wasm. */
export async function loadPredictor(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} is missing. ${ADVICE}`);
  const content = new Uint8Array(await response.arrayBuffer());
  if (new TextDecoder().decode(content.subarray(4, 8)) !== TFLITE_MARK) {
    throw new Error(`${url} is not a TFLite file. ${ADVICE}`);
  }
  const description = readDescription(content);
  if (!description?.frame_shape) {
    throw new Error(`${url} is not an export with a fixed --height and --width. ${ADVICE}`);
  }
  await (getGlobalLiteRtPromise() ?? loadLiteRt(LITERT_FILES));
  if (description.target === "gpu" && getWebGpuDevice()) {
    try {
      return await compile(content, description, "webgpu");
    } catch (error) {
      console.warn(`${url} does not run on WebGPU, and takes wasm instead.`, error);
    }
  }
  try {
    return await compile(content, description, "wasm");
  } catch (error) {
    throw new Error(`${url} does not run in this browser. ${ADVICE} (${error.message})`);
  }
}

async function compile(content, description, accelerator) {
  const model = await loadAndCompile(content, { accelerator });
  const step = model.signatures.step ?? olderExportAsStep(model.signatures, description);
  const predictor = new Predictor(step, description.frame_shape, model.options.accelerator);
  // A model that cannot run has to fail here, and not at the visitor's first frames.
  const black = new Float32Array(predictor.height * predictor.width * predictor.channels);
  await predictor.push(black);
  await predictor.push(black);
  predictor.reset();
  return predictor;
}

/** The metadata entry `fdtn.json`. LiteRT.js reads no metadata, so it is found by its first key. */
function readDescription(content) {
  const found = new TextDecoder("ascii").decode(content).match(/\{\n {2}"arch": .*?\n\}/s);
  return found && JSON.parse(found[0]);
}

/** One stream of frames. Await each call before the next. */
class Predictor {
  #step;
  #newest = null; // The last real frame, with the inputs and the results of its step.
  #frames = 0;
  #skipped = 0;

  constructor(step, [height, width, channels], accelerator) {
    this.#step = step;
    Object.assign(this, { height, width, channels, accelerator });
  }

  /** A further stream on the same model, with no frames yet. */
  another() {
    return new Predictor(this.#step, [this.height, this.width, this.channels], this.accelerator);
  }

  get knowsMotion() {
    return this.#frames > 1;
  }

  /** Forgets all frames, and frees their memory. */
  reset() {
    deleteAll(this.#newest?.inputs);
    deleteAll(this.#newest?.state);
    this.#newest = null;
    this.#frames = this.#skipped = 0;
  }

  async push(frame) {
    const inputs = {
      frame: new Tensor(frame, [1, this.height, this.width, this.channels]),
      gap: new Tensor(Float32Array.of(this.#skipped + 1)),
      ...(this.#newest?.state ?? this.#zeroState()),
    };
    const results = await this.#run(inputs, 1);
    deleteAll(this.#newest?.inputs);
    this.#newest = { inputs, ...results };
    this.#frames += 1;
    this.#skipped = 0;
  }

  /** Lets `count` frames pass unseen. */
  async skip(count) {
    this.#skipped += count;
  }

  /** The frame `ahead` frame times after the last one, pushed or skipped. The state stays. */
  async predict(ahead = 1) {
    if (!this.#newest) throw new Error("Push a frame before you predict one.");
    if (!(ahead > 0)) throw new Error(`ahead: expected a number above 0, received ${ahead}.`);
    if (this.#skipped + ahead === 1) return this.#newest.prediction.slice();
    // To look further, the newest frame's step is taken again, from the same state.
    const { prediction, state } = await this.#run(this.#newest.inputs, this.#skipped + ahead);
    deleteAll(state);
    return prediction;
  }

  async #run(inputs, frameTimes) {
    const ahead = new Tensor(Float32Array.of(frameTimes));
    const outputs = await this.#step.run({ ...inputs, ahead });
    const prediction = await outputs.prediction.data();
    deleteAll([ahead, outputs.prediction]);
    return { prediction, state: stateAfter(outputs) };
  }

  #zeroState() {
    const parts = this.#step.getInputDetails().filter(({ name }) => name.startsWith("state"));
    const zeros = (shape) => new Tensor(new Float32Array(shape.reduce((a, b) => a * b)), shape);
    return Object.fromEntries(parts.map(({ name, shape }) => [name, zeros(shape)]));
  }
}
