"""Clips with a known motion, and small models."""

import shutil
import socket
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

ROOT = Path(__file__).parents[1]
FDTN = [sys.executable, "-m", "fdtn_tf"]
TINY = ["--height=20", "--width=20", "--horizon=2", "--batch_size=4", "--validation_batches=1"]


def need(program):
    return shutil.which(program) or pytest.skip(f"{program} is not on the PATH")


def texture(height, width, channels=3, seed=0):
    """Floats with detail at all scales, periodic in both directions."""
    rng = np.random.default_rng(seed)
    radius = np.hypot(np.fft.fftfreq(height)[:, None], np.fft.fftfreq(width))[..., None]
    noise = rng.normal(size=(height, width, 1)) + 0.3 * rng.normal(size=(height, width, channels))
    spectrum = np.fft.fft2(noise, axes=(0, 1)) * np.exp(-20 * radius**2) / (radius + 0.02)
    image = np.fft.ifft2(spectrum, axes=(0, 1)).real
    return np.float32(0.5 + 0.45 * (image - image.mean()) / np.abs(image - image.mean()).max())


def shifted(image, dy, dx):
    """`image` moved down and to the right, exactly."""
    fy, fx = np.fft.fftfreq(image.shape[0])[:, None], np.fft.fftfreq(image.shape[1])
    ramp = np.exp(-2j * np.pi * (fy * dy + fx * dx))[..., None]
    return np.float32(np.fft.ifft2(np.fft.fft2(image, axes=(0, 1)) * ramp, axes=(0, 1)).real)


def pan(count, height=96, width=128, velocity=(1, -2), channels=3, seed=0):
    """uint8 frames whose content moves by `velocity` (dy, dx) per frame."""
    image = texture(height, width, channels, seed)
    frames = [shifted(image, *np.multiply(velocity, time)) for time in range(count)]
    return np.uint8(np.rint(255 * np.clip(frames, 0, 1)))


def displacement(before, after):
    """(dy, dx) between two frames of a pan, by OpenCV's image alignment."""
    a, b = (np.float32(frame).mean(axis=2) for frame in (before, after))
    window = cv2.createHanningWindow(a.shape[::-1], cv2.CV_32F)
    (x, y), _ = cv2.phaseCorrelate(a.copy(), b.copy(), window)
    start = np.float32([[1, 0, x + 24], [0, 1, y + 24]])
    stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-6
    _, matrix = cv2.findTransformECC(a[24:-24, 24:-24], b, start, cv2.MOTION_TRANSLATION, stop)
    return matrix[::-1, 2] - 24


def psnr(a, b):
    scale = np.iinfo(a.dtype).max if a.dtype.kind == "u" else 1
    return -10 * np.log10(np.mean((a / scale - b / scale) ** 2) + 1e-12)


def perturbed(network, scale=0.02):
    """The network with noise on its weights, since many start at zero."""
    rng = np.random.default_rng(0)
    network.set_weights([w + scale * rng.normal(size=w.shape) for w in network.get_weights()])
    return network


def step_of(file):
    """The signature `step` of a TFLite file on plain LiteRT, and the shape of its state."""
    step = Interpreter(str(file)).get_signature_runner("step")
    return step, step.get_input_details()["state"]["shape"]


def stepped(step, state_shape, calls):
    """The predictions of `step` for `calls` of (frame, gap, ahead), from a state of zeros."""
    state, predictions = np.zeros(state_shape, np.float32), []
    for frame, gap, ahead in calls:
        numbers = {"gap": np.float32([gap]), "ahead": np.float32([ahead])}
        outputs = step(frame=frame[None], state=state, **numbers)
        state = outputs["next_state"]
        predictions.append(outputs["prediction"][0])
    return np.stack(predictions)


def streamed(predictor, calls):
    """The same from a stream, for gaps of whole frames."""
    stream, predictions = predictor.stream(), []
    for frame, gap, ahead in calls:
        for pushed in [None] * (gap - 1) + [frame]:
            stream.push(pushed)
        predictions.append(stream.predict(ahead))
    return np.stack(predictions)


def write_video(path, frames):
    from fdtn_tf.media.write import write_frames

    write_frames(path, frames, len(frames))
    return path


def write_images(folder, frames, name="{:04}.png", first=0):
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames, first):
        file = folder / name.format(number)
        file.write_bytes(cv2.imencode(file.suffix.lower(), frame[..., ::-1])[1].tobytes())
    return folder


def weights_of(run):
    from fdtn_tf.models import storage

    return np.concatenate([weight.ravel() for weight in storage.restore(run).get_weights()])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
