// Streams frames through a fixed-size export of fdtn-tf. Frames are Float32Arrays [H, W, 3] in [0, 1].
import { Tensor, getWebGpuDevice, loadAndCompile, loadLiteRt } from "@litertjs/core";

const NEXT = "next_";

export async function loadPredictor(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} is missing: export it as docs/devices.md says.`);
  const content = new Uint8Array(await response.arrayBuffer());
  await loadLiteRt("node_modules/@litertjs/core/wasm/");
  const accelerator = getWebGpuDevice() ? "webgpu" : "wasm";
  return new Predictor(await loadAndCompile(content, { accelerator }), accelerator);
}

class Predictor {
  #model;
  #state = {};
  #frames = 0;

  constructor(model, accelerator) {
    const [, height, width, channels] = model.signatures.start?.getInputDetails()[0].shape ?? [];
    if (channels !== 3 || height < 2) {
      throw new Error("Expected a colour export with a fixed --height and --width.");
    }
    this.#model = model;
    Object.assign(this, { accelerator, height, width });
  }

  get knowsMotion() {
    return this.#frames > 1;
  }

  reset() {
    this.#frames = 0;
  }

  async push(frame) {
    const tensor = new Tensor(frame, [1, this.height, this.width, 3]);
    this.#keep(await this.#run(this.#frames++ ? "observe" : "start", { frame: tensor }));
  }

  /** Lets `count` frames pass unseen. */
  async skip(count) {
    this.#keep(await this.#advance(count));
  }

  /** The frame `ahead` frames on. The state stays as it is. */
  async predict(ahead = 1) {
    const results = await this.#advance(ahead);
    const frame = await results.prediction.data();
    Object.values(results).forEach((tensor) => tensor.delete());
    return frame;
  }

  #advance(time) {
    return this.#run("advance", { time: new Tensor(Float32Array.of(time), [1, 1, 1, 1]) });
  }

  async #run(name, inputs) {
    const signature = this.#model.signatures[name];
    const known = { ...this.#state, ...inputs };
    const needed = signature.getInputDetails().map(({ name }) => [name, known[name]]);
    const results = await signature.run(Object.fromEntries(needed));
    Object.values(inputs).forEach((tensor) => tensor.delete());
    return results;
  }

  #keep(results) {
    for (const [name, tensor] of Object.entries(results)) {
      if (name.startsWith(NEXT)) {
        this.#state[name.slice(NEXT.length)]?.delete();
        this.#state[name.slice(NEXT.length)] = tensor;
      } else {
        tensor.delete();
      }
    }
  }
}
