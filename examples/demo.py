"""Trains on Bouncing Ball, exports to TFLite, and draws the prediction beside the truth."""

import sys
from pathlib import Path

import cv2
import numpy as np

import fdtn_tf
from fdtn_tf import catalog, cli
from fdtn_tf.data.batches import batch_maker
from fdtn_tf.media.frames import to_bytes
from fdtn_tf.media.write import write_frames

FLAGS = Path(__file__).parents[1] / "datasets/bouncing_ball/preset.flags"
STEPS, ZOOM = 40, 6


def main(folder: str = "runs/demo", train_steps: str = "800") -> None:
    model, gif = Path(folder, "model.tflite"), Path(folder, "demo.gif")
    train = [f"--flagfile={FLAGS}", f"--run_dir={folder}", f"--train_steps={train_steps}"]
    export = [f"--model={folder}", f"--output={model}"]
    for command in (["train", *train, "--max_minutes=2"], ["export", *export]):
        if status := cli.main([*command, "--overwrite"]):
            sys.exit(status)

    data = catalog.configure(dataset="bouncing_ball", horizon=STEPS, batch_size=1).data
    (clip,) = batch_maker(data, "test")(0)
    prediction = fdtn_tf.load(model).predict(clip[:2], STEPS)
    pairs = zip(clip[2:], prediction, strict=True)
    frames = (
        np.hstack([panel(truth, "truth"), panel(ours, "prediction")]) for truth, ours in pairs
    )
    write_frames(gif, frames, STEPS)
    print(f"{STEPS} frames predicted from 2: {gif}")


def panel(frame: np.ndarray, label: str) -> np.ndarray:
    image = cv2.resize(to_bytes(frame), None, fx=ZOOM, fy=ZOOM, interpolation=cv2.INTER_CUBIC)
    image = np.pad(image, [(24, 2), (2, 2)], constant_values=70)
    cv2.putText(image, label, (6, 17), cv2.FONT_HERSHEY_SIMPLEX, 0.5, 255, 1, cv2.LINE_AA)
    return image[..., None]


if __name__ == "__main__":
    main(*sys.argv[1:])
