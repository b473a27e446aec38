import json
import os
from pathlib import Path

import cv2
import filelock
import hypothesis
import pytest
from playwright.sync_api import sync_playwright

import fdtn_tf
from fdtn_tf import cli
from tests.helpers import ROOT, need

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
# Mesa's software GPU would spend longer on optimising its programs than the tests on running them.
os.environ.setdefault("GALLIVM_PERF", "nopt")
cv2.setNumThreads(1)
hypothesis.settings.register_profile(
    "quick", max_examples=20, derandomize=True, deadline=None, database=None
)
hypothesis.settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["FDTN_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("FDTN_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("real footage and reference sets are not at $FDTN_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def video():
    return fdtn_tf.load("video", threads=1)


@pytest.fixture(scope="session")
def web_model(tmp_path_factory):
    """A self-contained export of the preset video, made once for all of xdist's workers."""
    folder = tmp_path_factory.getbasetemp()
    file = (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "web.tflite"
    flags = "--height=96", "--width=128", "--steps=1", "--target=gpu"
    with filelock.FileLock(file.with_suffix(".lock")):
        assert file.exists() or not cli.main(
            ["export", "--model=video", f"--output={file}", *flags]
        )
    return file


@pytest.fixture
def browse():
    """Opens a page in headless Chromium, with more switches if any are given."""
    with sync_playwright() as playwright:

        def open_page(url, *switches):
            browser = playwright.chromium.launch(executable_path=need("chromium"), args=switches)
            page = browser.new_page()
            page.goto(url)
            return page

        yield open_page


@pytest.fixture
def fdtn(capsys):
    """Runs a command that must succeed, and returns its JSON."""

    def run(*arguments):
        status = cli.main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert status == 0, err
        return json.loads(out)

    return run


@pytest.fixture
def refusal(capsys):
    """Runs a command that must fail with one message, and returns that."""

    def run(*arguments):
        assert cli.main([str(argument) for argument in arguments]) == 1
        out, err = capsys.readouterr()
        assert not out and err.count("error: ") == 1
        return err

    return run
