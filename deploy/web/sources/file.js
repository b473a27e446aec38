// A video file. It is decoded frame by frame and not played, so that no frame is skipped or repeated.
import { ALL_FORMATS, BlobSource, CanvasSink, Input } from "mediabunny";

class Refusal extends Error {}

export function fileSource(file) {
  async function* pictures() {
    const input = new Input({ source: new BlobSource(file), formats: ALL_FORMATS });
    try {
      const track = await decodableTrack(input);
      const sink = new CanvasSink(track, { alpha: true, poolSize: 1 });
      for await (const { canvas, duration } of sink.canvases()) {
        yield {
          picture: canvas,
          aspect: canvas.width / canvas.height,
          seconds: duration,
          missed: 0,
        };
      }
    } catch (error) {
      const damage = `is damaged, or is not an MP4, MOV, WebM or MKV video. (${error.message})`;
      throw new Error(`${file.name} ${error instanceof Refusal ? error.message : damage}`);
    } finally {
      input.dispose();
    }
  }

  return { name: file.name, pictures };
}

async function decodableTrack(input) {
  const track = await input.getPrimaryVideoTrack();
  if (!track) {
    throw new Refusal(
      (await input.getPrimaryAudioTrack()) ? "has sound but no picture." : "has no picture.",
    );
  }
  if (!isSecureContext) {
    throw new Refusal(
      "cannot be decoded here: browsers allow that only over https or on localhost.",
    );
  }
  if (!(await track.canDecode())) {
    const codec = (await track.getCodec())?.toUpperCase() ?? "an unknown codec";
    throw new Refusal(
      `has its picture in ${codec}, which this browser cannot decode. Convert it to H.264 or VP9.`,
    );
  }
  return track;
}
