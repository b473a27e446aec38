"""Native libraries' chatter is hidden and their errors are not, with a GPU and without one."""

import os
import signal
import subprocess
import sys

import pytest

from fdtn_tf import catalog, nvidia
from fdtn_tf.runs import Run
from fdtn_tf.training import messages

CHATTER = """\
WARNING: All log messages before absl::InitializeLog() is called are written to STDERR
I0000 00:00:1799086514.738623   30785 cpu_feature_guard.cc:227] This binary is optimized.
To enable the following instructions: AVX2, rebuild TensorFlow.
W0000 00:00:1799086542.399956   31130 tf_tfl_flatbuffer_helpers.cc:425] Ignored output_format.
x265 [info]: HEVC encoder version 4.1
INFO: Created TensorFlow Lite XNNPACK delegate for CPU.
"""
CUDA = """\
E0000 00:00:1799086520.394691   30785 cuda_platform.cc:57] failed call to cuInit: CUDA error
W0000 00:00:1799086520.394699   30785 gpu_device.cc:2365] Cannot dlopen some GPU libraries.
Skipping registering GPU devices...
"""
TRACE = "=== Source Location Trace: === \nxla/stream_executor/cuda/cuda_status.cc:50\n\n"
ERROR = "ERROR: Node number 7 (GATHER) failed to invoke.\n"
FATAL = "F0000 00:00:1799086520.394691   30785 tensor.cc:9] Check failed: size >= 0\n"


def run_hidden(log, then="", has_gpu=False, **environment):
    """Writes `log` as C++ would, and returns the exit status and all that reached stderr."""
    code = f"""
import os, resource, sys
from fdtn_tf import nvidia
from fdtn_tf.cli.quiet import native_logs_hidden
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
nvidia.has_gpu = lambda: {has_gpu}
with native_logs_hidden():
    os.write(2, {log.encode()})
    {then}
print("after", file=sys.stderr)
"""
    unset = "TF_CPP_MIN_LOG_LEVEL", "CUDA_VISIBLE_DEVICES"
    inherited = {name: value for name, value in os.environ.items() if name not in unset}
    done = subprocess.run(
        [sys.executable, "-c", code], env=inherited | environment, capture_output=True, text=True
    )
    return done.returncode, done.stderr


def test_errors_pass_and_chatter_does_not():
    assert run_hidden(CHATTER + ERROR + CHATTER + "no newline") == (0, ERROR + "after\n")
    assert run_hidden(CHATTER, "print('ours', file=sys.stderr)") == (0, "ours\nafter\n")
    assert run_hidden(CHATTER, TF_CPP_MIN_LOG_LEVEL="0") == (0, CHATTER + "after\n")


def test_cuda_failures_are_shown_only_to_the_owner_of_a_gpu():
    log = CHATTER + CUDA + TRACE
    assert run_hidden(log, has_gpu=True) == (0, CUDA + "after\n")
    assert run_hidden(log, has_gpu=False) == (0, "after\n")
    assert run_hidden(log, has_gpu=True, CUDA_VISIBLE_DEVICES="") == (0, "after\n")


@pytest.mark.parametrize("words", [FATAL, "free(): invalid pointer\n", "LLVM ERROR: no memory"])
def test_the_last_words_of_an_abort_arrive(words):
    assert run_hidden(CHATTER + TRACE + words, "os.abort()") == (-signal.SIGABRT, words)


def test_a_log_larger_than_a_pipe_does_not_block():
    flood = f"[os.write(2, {CHATTER.encode()}) for _ in range(1000)]"
    assert run_hidden("", flood) == (0, "after\n")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Stands in for a machine whose only PCI device has this vendor and class."""

    def install(vendor, kind):
        (tmp_path / "0000:01:00.0").mkdir(exist_ok=True)
        (tmp_path / "0000:01:00.0/vendor").write_text(f"{vendor}\n")
        (tmp_path / "0000:01:00.0/class").write_text(f"{kind}\n")

    monkeypatch.setattr(nvidia, "_PCI_DEVICES", tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return install


def test_a_gpu_is_found_without_its_driver(machine, tmp_path):
    machine("0x10de", "0x030200")
    assert nvidia.has_gpu()
    for other in [("0x10de", "0x040300"), ("0x8086", "0x030000")]:
        machine(*other)
        assert not nvidia.has_gpu()
    (tmp_path / "nvidia-smi").touch(0o755)
    assert nvidia.has_gpu()


def test_an_owner_who_trains_on_the_cpu_is_told_why(machine, monkeypatch, capsys, tmp_path):
    def announced():
        messages.announce(catalog.configure(), Run(tmp_path), 0, 1, {})
        return capsys.readouterr().err

    monkeypatch.setattr("tensorflow.config.list_physical_devices", lambda kind: [])
    assert announced().endswith("on the CPU (no NVIDIA GPU was found).\n")
    machine("0x10de", "0x030000")
    monkeypatch.setattr("tensorflow.test.is_built_with_cuda", lambda: False)
    assert "WSL 2" in announced()
    monkeypatch.setattr("tensorflow.test.is_built_with_cuda", lambda: True)
    monkeypatch.setattr(nvidia, "_DRIVER", "libabsent.so")
    assert "driver is missing" in announced()
    monkeypatch.setattr(nvidia, "_has_driver", lambda: True)
    monkeypatch.setitem(sys.modules, "nvidia", None)
    assert 'pip install ".[cuda]"' in announced()
    monkeypatch.setattr(nvidia, "_has_cuda_packages", lambda: True)
    assert "CUDA did not start" in announced()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    assert "CUDA_VISIBLE_DEVICES" in announced()
