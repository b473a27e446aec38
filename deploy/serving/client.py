"""Sends images to TF Serving and saves the frames that follow. It needs only Python."""

import argparse
import base64
import json
import sys
import urllib.error
import urllib.request
from collections.abc import Sequence
from pathlib import Path

URL = "http://localhost:8501/v1/models/fdtn:predict"


def predict(images: Sequence[bytes], url: str = URL) -> list[bytes]:
    """PNG files of the frames after `images`, which are PNG or JPEG files, the oldest first."""
    clip = [{"b64": base64.b64encode(image).decode()} for image in images]
    body = {"signature_name": "predict_images", "instances": [clip]}
    request = urllib.request.Request(
        url, json.dumps(body).encode(), {"Content-Type": "application/json"}
    )
    with urllib.request.urlopen(request, timeout=120) as response:
        (frames,) = json.load(response)["predictions"]
    return [base64.b64decode(frame["b64"]) for frame in frames]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, nargs="+", help="Two or more, the oldest first.")
    parser.add_argument("--output", type=Path, required=True, help="A new folder.")
    parser.add_argument("--url", default=URL)
    given = parser.parse_args()
    if given.output.exists():
        sys.exit(f"error: {given.output} exists.")
    try:
        frames = predict([image.read_bytes() for image in given.images], given.url)
        given.output.mkdir(parents=True)
        for number, frame in enumerate(frames, 1):
            (given.output / f"{number:04}.png").write_bytes(frame)
    except urllib.error.HTTPError as error:
        sys.exit(f"error: the server answered {error.code}: {error.read().decode()}")
    except OSError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
