"""LPIPS (Zhang et al., 2018), by its authors' package. Unlike PSNR, it counts blur as an error."""

import functools

import numpy as np

from fdtn_tf import FdtnError


def distances(frames: list[np.ndarray], truth: np.ndarray) -> list[float]:
    """From each uint8 RGB frame to `truth`, with AlexNet. Lower looks more alike."""
    network = load()
    import torch

    def as_tensor(images: list[np.ndarray]) -> torch.Tensor:
        return torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2) / 255

    with torch.inference_mode():
        return network(as_tensor(frames), as_tensor([truth]), normalize=True).flatten().tolist()


@functools.cache
def load():
    """The network, whose weights torchvision downloads the first time."""
    try:
        import lpips
    except ModuleNotFoundError as error:
        raise FdtnError(
            'LPIPS needs the `benchmarks` extra: pip install ".[benchmarks]". Or pass --no_lpips.'
        ) from error
    return lpips.LPIPS(net="alex", verbose=False)
