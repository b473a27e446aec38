"""Whether this machine has an NVIDIA GPU, and what keeps TensorFlow from it.

TensorFlow cannot say: without CUDA it lists no GPU, just as on a machine that has none.
"""

import ctypes
import importlib.util
import os
import shutil
from pathlib import Path

_PCI_DEVICES = Path("/sys/bus/pci/devices")
_PCI_VENDOR = "0x10de"  # NVIDIA's.
_PCI_DISPLAY_CLASS = "0x03"  # Its sound chips and bridges have other classes.
_DRIVER = "libcuda.so.1"


def has_gpu() -> bool:
    """True if there is one, even without a driver."""
    # Windows, WSL and containers may show no PCI devices, but get this program with the driver.
    return bool(shutil.which("nvidia-smi")) or any(map(_is_gpu, _PCI_DEVICES.glob("*")))


def expects_cuda() -> bool:
    """True if there is a GPU that the user has not hidden, so that a failure of CUDA is news."""
    return has_gpu() and not _is_hidden()


def why_unused(built_with_cuda: bool) -> str:
    """For a machine with a GPU that TensorFlow does not list: a sentence with the remedy."""
    if _is_hidden():
        return "CUDA_VISIBLE_DEVICES hides it."
    if not built_with_cuda:
        return "Only TensorFlow for Linux on x86-64 has CUDA. On Windows, train in WSL 2."
    if not _has_driver():
        return "NVIDIA's driver is missing. Install it, or start the container with --gpus=all."
    if not _has_cuda_packages():
        return 'CUDA\'s packages are missing. Run pip install ".[cuda]" in the checkout.'
    return "CUDA did not start. Check that nvidia-smi works, and that the driver runs CUDA 12."


def _is_gpu(device: Path) -> bool:
    try:
        vendor, kind = (device / "vendor").read_text(), (device / "class").read_text()
    except OSError:
        return False
    return vendor.strip() == _PCI_VENDOR and kind.startswith(_PCI_DISPLAY_CLASS)


def _is_hidden() -> bool:
    return os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")


def _has_driver() -> bool:
    try:
        ctypes.CDLL(_DRIVER)
    except OSError:
        return False
    return True


def _has_cuda_packages() -> bool:
    return all(map(importlib.util.find_spec, ("nvidia", "nvidia.cudnn")))
