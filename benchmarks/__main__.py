"""Times each feature through each interface, on generated inputs, and prints Markdown tables.

Run it on an idle machine. All sections take about half an hour on 2 cores.
"""

import argparse
import os
import tempfile
from pathlib import Path

from fdtn_tf import catalog

SECTIONS = (
    "commands",
    "streams",
    "prediction",
    "apps",
    "retiming",
    "training",
    "pipelines",
    "tensorflow_commands",
)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    sections = parser.parse_args().only
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FDTN_CACHE_DIR"] = scratch
        for section in sections:
            catalog.resolve(f"benchmarks.{section}:run")(Path(scratch))


if __name__ == "__main__":
    main()
