// The camera. It does not wait for the model, so it tells how many frames have passed unseen.

const CAUSES = {
  NotAllowedError:
    "Access to the camera was refused. Allow it in the browser's settings for this site.",
  NotFoundError: "No camera was found.",
  NotReadableError: "The camera did not start. Another program may be using it.",
};

export function cameraSource() {
  return { name: "Camera", isLive: true, pictures };
}

async function* pictures(signal) {
  const stream = await openCamera();
  const [track] = stream.getVideoTracks();
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  const ended = new Promise((done) => {
    track.addEventListener("ended", () => done(null));
    signal.addEventListener("abort", () => done(null));
  });
  try {
    if (signal.aborted) return; // The visitor chose something else while the browser asked.
    video.srcObject = stream;
    document.body.append(video);
    await Promise.race([video.play(), ended]);
    let last = null;
    for (;;) {
      const next = new Promise((done) =>
        video.requestVideoFrameCallback((_, frame) => done(frame)),
      );
      const shown = await Promise.race([ended, next]);
      if (!shown) break;
      const missed = last ? shown.presentedFrames - last.presentedFrames - 1 : 0;
      last = shown;
      yield { picture: video, aspect: shown.width / shown.height, seconds: 0, missed };
    }
    if (!signal.aborted) throw new Error("The camera has stopped. It may have been unplugged.");
  } finally {
    track.stop();
    video.remove();
  }
}

async function openCamera() {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers allow the camera only over https or on localhost.");
  }
  try {
    return await navigator.mediaDevices.getUserMedia({ video: true });
  } catch (error) {
    throw new Error(CAUSES[error.name] ?? `The camera did not start: ${error.message}`);
  }
}
