// The far end of a line that loses frames.

/** Keeps the last frame that came through, as a usual player does, and predicts beside it. */
export class Receiver {
  #predictor;
  #predictsAll;
  #held = null;
  #random = seededRandom();

  /** With `predictsAll`, it also predicts the frames that it then receives. */
  constructor(predictor, predictsAll) {
    this.#predictor = predictor;
    this.#predictsAll = predictsAll;
  }

  /**
   * Sends `truth`, which comes after `missed` frames that nobody saw, and loses it with the chance
   * `lossRate`. The first two always arrive. Returns whether it `isLost`, the frame that was `held`
   * before it, and its `prediction`, if one was made.
   */
  async send(truth, missed, lossRate) {
    const [predictor, held] = [this.#predictor, this.#held];
    const isLost = this.#random() < lossRate && predictor.knowsMotion;
    const predicts = isLost || (this.#predictsAll && predictor.knowsMotion);
    await predictor.skip(missed);
    const prediction = predicts ? await predictor.predict() : null;
    if (isLost) {
      await predictor.skip(1);
    } else {
      await predictor.push(truth);
      this.#held = truth;
    }
    return { truth, isLost, held, prediction };
  }
}

/** Park and Miller's generator. Unlike Math.random, it makes a replay lose the same frames. */
function seededRandom() {
  const [multiplier, modulus] = [48271, 2 ** 31 - 1];
  let state = 1;
  return () => (state = (state * multiplier) % modulus) / modulus;
}
