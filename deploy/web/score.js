// How close the predictions come to the truth, beside holding the last frame.

const LEAST_ERROR = 1e-6; // A mean squared error of 60 dB, which stands for "exact".

export class Score {
  #ours = 0;
  #holding = 0;
  frames = 0;

  add({ truth, held, prediction }) {
    this.#ours += meanSquaredError(prediction, truth);
    this.#holding += meanSquaredError(held, truth);
    this.frames += 1;
  }

  /** The PSNR in dB of each one's mean error, and the `ratio` of our error to that of holding. */
  get summary() {
    const mean = (sum) => Math.max(sum / this.frames, LEAST_ERROR);
    const [ours, holding] = [mean(this.#ours), mean(this.#holding)];
    return {
      ours: -10 * Math.log10(ours),
      holding: -10 * Math.log10(holding),
      ratio: ours / holding,
    };
  }
}

function meanSquaredError(a, b) {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] - b[at]) ** 2;
  return sum / a.length;
}
