"""SavedModels against the rules of TF Serving."""

import base64
import http.server
import json
import runpy
import socket
import struct
import subprocess
import sys
import threading
import time
import zlib

import cv2
import numpy as np
import pytest
import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

import fdtn_tf
from fdtn_tf.config import ExportConfig
from fdtn_tf.exporting import exif, verify
from fdtn_tf.exporting.export import export_model
from tests.c_loader import CLoader, read_graph
from tests.helpers import ROOT, free_port, need, pan, psnr, write_images

DEPLOY = ROOT / "deploy/serving"


@pytest.fixture(scope="module")
def version(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fdtn")
    export_model("video", folder, ExportConfig("saved_model", steps=2))
    return folder / "1"


@pytest.fixture(scope="module")
def loader(version):
    with CLoader(version) as loaded:
        yield loaded


def encoded(frames):
    return [cv2.imencode(".png", frame[..., ::-1])[1].tobytes() for frame in frames]


def exif_data(orientation, order):
    """A table with the image's width, and then its orientation."""
    header = {"<": b"II", ">": b"MM"}[order] + struct.pack(f"{order}HIH", 42, 8, 2)
    entries = [(0x0100, 3, 1, 6), (0x0112, 3, 1, orientation)]
    return header + b"".join(struct.pack(f"{order}HHIH2x", *each) for each in entries) + bytes(4)


def photo(frame, suffix, data):
    """A JPEG or PNG file with the EXIF `data`, which is not the first of its parts."""
    file = cv2.imencode(suffix, frame[..., ::-1])[1].tobytes()
    if suffix == ".png":
        chunk, after_header = b"eXIf" + data, 33
        part = struct.pack(">I", len(data)) + chunk + struct.pack(">I", zlib.crc32(chunk))
    else:
        contents, after_header = (b"http://ns.adobe.com/xap/1.0/\0", b"Exif\0\0" + data), 20
        part = b"".join(b"\xff\xff\xe1" + struct.pack(">H", len(c) + 2) + c for c in contents)
    return file[:after_header] + part + file[after_header:]


def shown(file):
    """OpenCV follows the EXIF orientation."""
    return cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR_RGB)


def check_images(images, video, frames):
    decoded = [shown(image) for image in images]
    # OpenCV rounds to 8 bits after each of its steps, and the graph only at the end.
    np.testing.assert_allclose(np.int16(decoded), video.predict(frames, 2), atol=2)


@pytest.mark.parametrize(
    ("batch", "count", "shape"), [(1, 2, (16, 16, 1)), (3, 8, (45, 67, 3)), (1, 3, (290, 333, 3))]
)
def test_any_batch_length_and_size(loader, video, batch, count, shape):
    clips = (
        np.float32([pan(count, *shape[:2], channels=shape[2], seed=s) for s in range(batch)]) / 255
    )
    result = loader.run("serving_default", {"frames": clips})["prediction"]
    np.testing.assert_allclose(result, video.predict(clips, 2), atol=1e-3)


def test_encoded_clips_of_two_sizes_share_a_batch(loader, video):
    clips = pan(3, 32, 48), pan(3, 41, 37, seed=1)
    inputs = {"images_bytes": np.array([encoded(clip) for clip in clips], object)}
    for images, clip in zip(
        loader.run("predict_images", inputs)["prediction_bytes"], clips, strict=True
    ):
        check_images(images, video, clip)


@pytest.fixture(scope="module")
def upright():
    specs = tf.TensorSpec([None, None, 3], tf.uint8), tf.TensorSpec([], tf.string)
    return tf.function(exif.upright, specs, autograph=False)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_all_eight_orientations(upright, suffix, order):
    (frame,) = pan(1, 16, 24)
    files = [photo(frame, suffix, exif_data(value, order)) for value in range(1, 9)]
    assert len({shown(file).tobytes() for file in files}) == 8
    for file in files:
        np.testing.assert_array_equal(upright(shown(files[0]), file), shown(file))


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_broken_exif_is_ignored(upright, suffix):
    (frame,), sound = pan(1, 16, 24), exif_data(6, ">")
    broken = [sound[:length] for length in range(sound.index(b"\x01\x12") + 9)]
    broken += [exif_data(0, "<"), exif_data(9, "<"), b"\xff" * 99, sound[:4] + b"\xff" * 4 + sound]
    files = [photo(frame, suffix, data) for data in broken]
    files += [photo(frame, suffix, sound)[:length] for length in range(60)]
    for file in files:
        np.testing.assert_array_equal(upright(frame, file), frame)


def test_phone_photos_come_back_upright(loader, video):
    frames = pan(3, 48, 32)
    stored = [np.rot90(frames[0]), np.rot90(frames[1], -1), frames[2]]
    files = [
        photo(frame, ".png", exif_data(value, "<"))
        for frame, value in zip(stored, (6, 8, 1), strict=True)
    ]
    jpegs = [photo(np.rot90(frame), ".jpg", exif_data(6, ">")) for frame in frames]
    inputs = {"images_bytes": np.array([files, jpegs], object)}
    exact, lossy = loader.run("predict_images", inputs)["prediction_bytes"]
    check_images(exact, video, frames)
    assert psnr(shown(lossy[0]), shown(exact[0])) > 30


def test_the_default_set_up_keeps_clients_apart(loader, video):
    assert "batching=" not in (DEPLOY / "compose.yaml").read_text()
    # Without batching, each request is one run of the shared session.
    clips = pan(2, 32, 48), pan(4, 41, 37, seed=1)
    with pytest.raises(RuntimeError, match="Unknown image file format"):
        loader.run("predict_images", {"images_bytes": np.array([[b"corrupt"] * 2], object)})
    for clip in clips:
        result = loader.run("predict_images", {"images_bytes": np.array([encoded(clip)], object)})
        check_images(result["prediction_bytes"][0], video, clip)


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        (np.zeros((1, 1, 16, 16, 3)), "at least 2 frames"),
        (np.zeros((1, 2, 3, 16, 16)), "channels last"),
        (np.full((1, 2, 16, 16, 3), 255), r"values in \[0, 1\]"),
        (np.where(np.arange(1536) == 700, np.nan, 0).reshape(1, 2, 16, 16, 3), "values in"),
    ],
)
def test_a_bad_request_gets_its_cause(loader, frames, cause):
    with pytest.raises(RuntimeError, match=cause):
        loader.run("serving_default", {"frames": frames})


def test_the_servers_rules(version, loader):
    graph = read_graph(version)
    for name in ("serving_default", "predict_images"):
        signature = graph.signature_def[name]
        for key, tensor in (*signature.inputs.items(), *signature.outputs.items()):
            assert tensor.tensor_shape.dim[0].size == -1  # Batching joins along this axis.
            assert key.endswith("_bytes") == (tensor.dtype == tf.string)
    stored = (version / "saved_model.pb").read_bytes()
    assert b"PyFunc" not in stored and b"_XlaMustCompile" not in stored

    warmed = []
    for record in tf.data.TFRecordDataset(version / "assets.extra/tf_serving_warmup_requests"):
        request = prediction_log_pb2.PredictionLog.FromString(record.numpy()).predict_log.request
        warmed.append(request.model_spec.signature_name)
        assert loader.run(warmed[-1], {k: tf.make_ndarray(v) for k, v in request.inputs.items()})
    assert warmed == ["serving_default", "predict_images"]


def test_versions_count_up_and_appear_only_once_checked(tmp_path, fdtn, refusal, monkeypatch):
    command = "export", "--model=moving_mnist", "--format=saved_model", f"--output={tmp_path}/m"
    (tmp_path / "m/9").mkdir(parents=True)
    assert fdtn(*command)["output"] == str(tmp_path / "m/10")
    frames = pan(2, 40, 40, channels=1)
    expected = np.int16(fdtn_tf.load("moving_mnist").predict(frames))
    np.testing.assert_allclose(fdtn_tf.load(tmp_path / "m").predict(frames), expected, atol=1)
    monkeypatch.setattr(verify, "LARGEST_DIFFERENCE", -1)
    assert "differs from the Keras model" in refusal(*command)
    assert sorted(folder.name for folder in (tmp_path / "m").iterdir()) == ["10", "9"]


def test_the_client_speaks_the_rest_format(loader, video, tmp_path):
    class Mock(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            clips = [[base64.b64decode(x["b64"]) for x in clip] for clip in body["instances"]]
            (rows,) = loader.run(
                body["signature_name"], {"images_bytes": np.array(clips, object)}
            ).values()
            rows = [[{"b64": base64.b64encode(x).decode()} for x in row] for row in rows]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"predictions": rows}).encode())

    images = sorted(write_images(tmp_path / "in", pan(3)).iterdir())
    with http.server.HTTPServer(("127.0.0.1", 0), Mock) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        flags = f"--url=http://127.0.0.1:{server.server_port}", f"--output={tmp_path}/out"
        subprocess.run([sys.executable, DEPLOY / "client.py", *images, *flags], check=True)
    check_images([file.read_bytes() for file in sorted(tmp_path.glob("out/*"))], video, pan(3))


def test_a_real_server(version, video):
    command = [need("tensorflow_model_server"), "--model_name=fdtn", f"--port={free_port()}"]
    command += [f"--model_base_path={version.parent}", f"--rest_api_port={(port := free_port())}"]
    with subprocess.Popen(command) as server:
        try:
            for _ in range(240):
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)) or server.poll() is not None:
                        break
                time.sleep(0.5)
            predict = runpy.run_path(DEPLOY / "client.py")["predict"]
            images = predict(encoded(pan(3)), f"http://127.0.0.1:{port}/v1/models/fdtn:predict")
        finally:
            server.kill()
    check_images(images, video, pan(3))
