// Plays a source through the model, from its first frame until it ends or is stopped.
import { Pace } from "./pace.js";
import { Pixels } from "./pixels.js";
import { Receiver } from "./receiver.js";

const FEWEST_FRAMES = 3; // Two show the motion, and the third is the first to be predicted.

/**
 * A source has a `name`, may be `isLive`, and has `pictures(signal)`, which yields objects with a `picture`, its
 * `aspect` (width over height), the `seconds` that it is shown for, and the number of frames
 * `missed` before it.
 */
export class Playback {
  #stopper = new AbortController();
  pace = new Pace(this.#stopper.signal);

  stop() {
    this.#stopper.abort();
  }

  get isStopped() {
    return this.#stopper.signal.aborted;
  }

  /** Yields what there is to show of each frame. `lossRate()` gives the current rate. */
  async *frames(source, model, { predictsAll, lossRate }) {
    const predictor = model.another(); // A stopped playback may still be in its last step.
    const pictures = source.pictures(this.#stopper.signal);
    let pixels, receiver;
    let number = 0;
    let secondsShown = 0; // Those of the frame on the screen.
    try {
      for await (const { picture, aspect, seconds, missed } of pictures) {
        if (this.isStopped) return;
        if (aspect !== pixels?.aspect) {
          // The first picture, or a phone that was turned.
          predictor.reset();
          pixels = new Pixels(aspect, predictor);
          receiver = new Receiver(predictor, predictsAll);
        }
        const began = performance.now();
        const outcome = await receiver.send(pixels.toFrame(picture), missed, lossRate());
        const milliseconds = performance.now() - began;
        await this.pace.wait(secondsShown);
        if (this.isStopped) return;
        number += 1;
        yield { ...outcome, pixels, number, milliseconds };
        secondsShown = seconds;
      }
    } finally {
      predictor.reset();
    }
    if (number < FEWEST_FRAMES) {
      throw new Error(
        `${source.name} is too short or cut off: it needs ${FEWEST_FRAMES} frames, and has ${number}.`,
      );
    }
  }
}
