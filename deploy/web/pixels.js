// Between a source's pictures, which have any size, and the frames that the model takes.

const RGBA = 4;
const LUMA = [0.299, 0.587, 0.114]; // BT.601's weights of red, green and blue.

/**
 * Stretches pictures of one shape over the model's frame. A portrait picture goes into a landscape
 * model on its side, and the other way round, so that it loses as little detail as it can.
 */
export class Pixels {
  #context;
  #channels;
  #places; // For each pixel of a frame, where it starts in an ImageData.

  constructor(aspect, { height, width, channels }) {
    const onItsSide = (aspect - 1) * (width - height) < 0;
    const size = onItsSide ? [height, width] : [width, height];
    this.#context = new OffscreenCanvas(...size).getContext("2d", { willReadFrequently: true });
    this.#context.imageSmoothingQuality = "high";
    this.#channels = channels;
    this.#places = Int32Array.from({ length: height * width }, (_, pixel) => {
      const [row, column] = [Math.floor(pixel / width), pixel % width];
      return RGBA * (onItsSide ? column * height + row : pixel);
    });
    this.aspect = aspect;
  }

  /** The frame for `picture`, which is anything that a canvas draws. It is put on black. */
  toFrame(picture) {
    const { width, height } = this.#context.canvas;
    this.#context.fillRect(0, 0, width, height);
    this.#context.drawImage(picture, 0, 0, width, height);
    const { data } = this.#context.getImageData(0, 0, width, height);
    const frame = new Float32Array(this.#places.length * this.#channels);
    this.#places.forEach((at, pixel) => {
      if (this.#channels === 1) {
        frame[pixel] = (LUMA[0] * data[at] + LUMA[1] * data[at + 1] + LUMA[2] * data[at + 2]) / 255;
      } else {
        for (let colour = 0; colour < 3; colour++)
          frame[3 * pixel + colour] = data[at + colour] / 255;
      }
    });
    return frame;
  }

  /** The ImageData for `frame`, upright. */
  toImage(frame) {
    const image = new ImageData(this.#context.canvas.width, this.#context.canvas.height);
    const data = image.data.fill(255);
    this.#places.forEach((at, pixel) => {
      for (let colour = 0; colour < 3; colour++) {
        data[at + colour] = 255 * frame[this.#channels === 1 ? pixel : 3 * pixel + colour];
      }
    });
    return image;
  }
}
