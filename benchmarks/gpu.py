"""Times streams on LiteRT's GPU backend, and compares their frames with those of the CPU.

It needs no TensorFlow. The preset `video` always runs, and so does each file that is named.
"""

import argparse
import functools
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from ai_edge_litert.compiled_model import CompiledModel

import fdtn_tf
from benchmarks import inputs, peers
from benchmarks.streams import play, play_peer
from benchmarks.timing import in_turns, table
from fdtn_tf.media.frames import to_unit
from fdtn_tf.runtime import gpu
from fdtn_tf.runtime.predictor import Predictor

_SIZES = (256, 448), (720, 1280), (1080, 1920)
_FRAMES = 20
_ROUNDS = 7


def stepper(model: CompiledModel) -> Callable[[np.ndarray, float, float], np.ndarray]:
    """From a frame, a gap and a lead to a prediction, as the manual's Kotlin client does it."""
    names = model.get_signature_list()["step"]
    given = {name: model.create_input_buffer_by_name("step", name) for name in names["inputs"]}
    taken = {name: model.create_output_buffer_by_name("step", name) for name in names["outputs"]}
    given["state"].write(np.zeros(given["state"].get_tensor_details()["shape"], np.float32))

    def step(frame: np.ndarray, gap: float = 1, ahead: float = 1) -> np.ndarray:
        for name, values in {"frame": frame, "gap": [gap], "ahead": [ahead]}.items():
            given[name].write(np.asarray(values, np.float32))
        model.run_by_name("step", given, taken)
        given["state"], taken["next_state"] = taken["next_state"], given["state"]
        return taken["prediction"].read(frame.size, np.float32).reshape(frame.shape)

    return step


def _preset_rows() -> Iterator[tuple]:
    on_gpu, on_cpu = fdtn_tf.load("video", device="gpu"), fdtn_tf.load("video")
    for height, width in _SIZES:
        clip = inputs.frames(_FRAMES, height, width)
        plays = [functools.partial(play, each.stream(), clip) for each in (on_gpu, on_cpu)]
        plays += [functools.partial(play_peer, dis, clip) for dis in peers.optical_flow().values()]
        yield f"{height}×{width}", *_per_frame(plays), _decibels(on_gpu, on_cpu, clip)


def _file_row(file: Path) -> tuple:
    on_gpu, on_cpu = fdtn_tf.load(file, device="gpu"), fdtn_tf.load(file)
    height, width, channels = on_cpu.description.frame_shape
    clip = to_unit(inputs.frames(_FRAMES, height, width, channels))
    step = stepper(gpu.compile_model(file.read_bytes()))
    plays = [lambda: [step(frame) for frame in clip]]
    plays += [functools.partial(play, each.stream(), clip) for each in (on_gpu, on_cpu)]
    name = f"{on_cpu.description.arch}, {height}×{width}"
    return name, *_per_frame(plays), _decibels(on_gpu, on_cpu, clip)


def _per_frame(plays: list[Callable[[], object]]) -> list[float]:
    return [taken / _FRAMES for taken in in_turns(plays, _ROUNDS)]


def _decibels(on_gpu: Predictor, on_cpu: Predictor, clip: np.ndarray) -> str:
    """The mean PSNR of the next frame, by each of the two."""

    # `evaluation.metrics` would need scikit-image, which an install for prediction lacks.
    def mean_psnr(predictor: Predictor) -> float:
        times = range(predictor.description.context, len(clip))
        predicted = np.concatenate([predictor.predict(clip[:now]) for now in times])
        errors = np.mean((to_unit(predicted) - to_unit(clip[times])) ** 2, axis=(1, 2, 3))
        return np.mean(-10 * np.log10(errors))

    return f"{mean_psnr(on_gpu):.2f}, {mean_psnr(on_cpu):.2f}"


def main() -> None:
    """Prints the tables."""
    parser = argparse.ArgumentParser("python -m benchmarks.gpu", description=__doc__)
    text = "Self-contained exports that were made with --target=gpu."
    parser.add_argument("files", type=Path, nargs="*", help=text)
    files, scores = parser.parse_args().files, "PSNR on the GPU, and on the CPU"
    header = "Size", "GPU", "CPU", *peers.optical_flow(), scores
    table("One frame of a stream of `video` (ms)", header, _preset_rows())
    header = "File", "`step` on the GPU", "Stream on the GPU", "Stream on the CPU", scores
    table("One frame through a self-contained file (ms)", header, map(_file_row, files))


if __name__ == "__main__":
    main()
