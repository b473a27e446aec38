"""Spectra in a state, whose entries must be real tensors."""

from fdtn_tf.layers.base import Tensors
from fdtn_tf.ops.fourier import Spectrum


def as_entries(name: str, spectrum: Spectrum) -> Tensors:
    """The two entries that hold a spectrum under `name`."""
    real, imag = spectrum
    return {f"{name}_real": real, f"{name}_imag": imag}


def spectrum_of(state: Tensors, name: str) -> Spectrum:
    """The spectrum that `state` holds under `name`."""
    return state[f"{name}_real"], state[f"{name}_imag"]
