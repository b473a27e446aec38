// Migrates older exports, which have `start`, `observe` and `advance` but no `step`.
import { Tensor } from "@litertjs/core";
import { NEXT, deleteAll, stateAfter } from "./tensors.js";

const LONGEST_GAP = 50; // Frame times. After more, `step` starts afresh.

/** An object that runs like the signature `step`. Its state is empty at first. */
export function olderExportAsStep(signatures, description) {
  const takesAnyTime = description.any_time ?? description.leaps; // As format 1 calls it.

  async function run({ frame, gap, ahead, knows_motion: knowsMotion, ...state }) {
    const made = []; // All tensors of this step, so that those it does not return are freed.
    const number = (value) => {
      made.push(new Tensor(Float32Array.of(value), [1, 1, 1, 1]));
      return made.at(-1);
    };
    const call = async (name, inputs) => {
      const outputs = await signatures[name].run(inputs);
      made.push(...Object.values(outputs));
      return outputs;
    };
    const advance = async (now, time) => {
      const part = takesAnyTime ? time : Math.min(time, 1);
      const outputs = await call("advance", { ...now, time: number(part) });
      const later = { ...now, ...stateAfter(outputs) };
      return part < time ? advance(later, time - part) : { later, prediction: outputs.prediction };
    };

    const lost = gap.toTypedArray()[0] - 1;
    const canBridge = knowsMotion || (takesAnyTime && description.format_version > 1);
    const goesOn = Object.keys(state).length > 0 && lost < LONGEST_GAP && (!lost || canBridge);
    let results;
    if (goesOn) {
      const before = lost ? (await advance(state, lost)).later : state;
      const outputs = await call("observe", { ...before, frame });
      const { prediction } = await advance(stateAfter(outputs), ahead.toTypedArray()[0]);
      results = { ...outputs, prediction, [`${NEXT}knows_motion`]: number(1) };
    } else {
      results = { ...(await call("start", { frame })), prediction: await frame.copyTo("wasm") };
    }
    deleteAll(made.filter((tensor) => !Object.values(results).includes(tensor)));
    return results;
  }

  return { run, getInputDetails: () => [] };
}
