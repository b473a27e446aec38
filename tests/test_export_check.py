"""The check of an export catches small faults, and nothing else."""

import numpy as np
import pytest
import tensorflow as tf

from fdtn_tf import FdtnError
from fdtn_tf.config import ExportConfig
from fdtn_tf.exporting import verify
from fdtn_tf.models import storage
from fdtn_tf.models.local_fdtn import LocalFDTN
from fdtn_tf.ops.canvas import TensorCanvas
from fdtn_tf.runs import find_run
from tests.helpers import pan

RUN = find_run("video")
CLIPS = np.float32(pan(RUN.read_config().data.context + 1, 96, 128, (0.4, -1.3)))[None] / 255


@pytest.fixture(scope="module")
def network():
    return storage.restore(RUN)


@pytest.fixture
def check(network, web_model):
    export = ExportConfig(height=96, width=128, steps=1, target="gpu")
    return lambda: verify.verify(network, export, CLIPS, web_model)


def spoil(monkeypatch, owner, name, applies=lambda: True):
    """Makes one pixel of a method's result wrong by three levels, in Keras and not in the file."""
    sound = getattr(owner, name)

    def faulty(*arguments):
        result = sound(*arguments)
        fault = np.zeros(result.shape, np.float32)
        fault[:, 5, 7] = 3 / 255 * applies()
        return result + fault

    monkeypatch.setattr(owner, name, faulty)


@pytest.mark.parametrize("stage", ["warp_with_luma", "paste"])  # The network's, and the exact one.
def test_one_wrong_pixel_is_caught(check, monkeypatch, stage):
    spoil(monkeypatch, TensorCanvas, stage)
    monkeypatch.setattr(verify, "_BRIGHTNESSES", (1.0,))  # Further tries only take time.
    with pytest.raises(FdtnError, match="differs from the Keras model"):
        check()


def test_a_local_fault_in_the_flows_is_caught(network, monkeypatch):
    arguments = network, ExportConfig(steps=1), CLIPS, RUN.folder / "cpu.tflite"
    monkeypatch.setattr(verify, "_BRIGHTNESSES", (1.0,))
    assert verify.verify(*arguments)["largest_difference"] < 1e-3
    spoil(monkeypatch, LocalFDTN, "encode")
    with pytest.raises(FdtnError, match="differs from the Keras model"):
        verify.verify(*arguments)


def test_a_threshold_that_tips_on_one_input_is_forgiven(check, monkeypatch):
    calls = iter([True])
    spoil(monkeypatch, TensorCanvas, "warp_with_luma", lambda: next(calls, False))
    assert check()["largest_difference"] < 1e-4


def test_tf32_does_not_reach_the_check(check, monkeypatch):
    is_on = tf.config.experimental.tensor_float_32_execution_enabled
    spoil(monkeypatch, TensorCanvas, "warp_with_luma", is_on)
    assert is_on() and check()["largest_difference"] < 1e-4 and is_on()


def test_the_probes_move_and_only_one_is_drawn_exactly(network, video):
    export = ExportConfig(height=96, width=128, steps=1)
    clips = verify.probe_clips(network, RUN.read_config(), export)
    noisy, scrolling = (probe[0, :-1] for probe in verify._probes(network, export, clips))
    assert min(np.abs(video.motion(clip)).mean() for clip in (noisy, scrolling)) > 0.5
    assert np.mean(video.confidence(noisy) > 0.999) < 0.01
    assert np.mean(video.confidence(scrolling) > 0.999) > 0.9
