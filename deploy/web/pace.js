// When the next frame is due: at the source's rate, later if the model is slow, or on request.

const TIMES_KEPT = 9; // Their median is the usual time, so that one hiccup does not change it.

export class Pace {
  #shownAt = performance.now(); // Of the frame on the screen. All times are in milliseconds.
  #workTimes = []; // How long it took to make each of the last frames.
  #passes = 0; // Frames that may be shown although it is paused.
  #wake = () => {};
  isPaused = false;
  speed = 1; // Against the source's own rate.

  /** `signal` ends a pause for good. */
  constructor(signal) {
    signal.addEventListener("abort", () => this.resume());
  }

  pause() {
    this.isPaused = true;
  }

  resume() {
    this.isPaused = false;
    this.#passes = 0;
    this.#wake();
  }

  /** Lets one more frame through, and then stays paused. */
  forward() {
    this.pause();
    this.#passes += 1;
    this.#wake();
  }

  /** Waits until the frame on the screen has had its `seconds`, and for the end of a pause. */
  async wait(seconds) {
    const now = performance.now();
    const duration = seconds ? this.#evenDuration(1000 * seconds, now - this.#shownAt) : 0;
    this.#shownAt = Math.max(now, this.#shownAt + duration);
    // Even a wait of no time lets the browser draw, and answer the visitor.
    await new Promise((done) => setTimeout(done, this.#shownAt - now));
    if (this.isPaused && !this.#passes) {
      await new Promise((done) => (this.#wake = done));
      this.#shownAt = performance.now();
    }
    this.#passes = Math.max(0, this.#passes - 1);
  }

  /** Some frames are ready at once. With a slow model they wait too, or the motion would jerk. */
  #evenDuration(planned, workTime) {
    this.#workTimes = [...this.#workTimes, workTime].slice(-TIMES_KEPT);
    const sorted = this.#workTimes.toSorted((a, b) => a - b);
    const duration = Math.max(planned, sorted[Math.floor(sorted.length / 2)]);
    this.speed = planned / duration;
    return duration;
  }
}
