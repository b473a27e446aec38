"""Small operations on `[B, H, W, C]` images whose size may be unknown while tracing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import ArrayLike

from fdtn_tf.ops.portable import is_for_gpu, is_for_xnnpack, is_portable

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def shape_of(images: tf.Tensor) -> list[Any]:
    """Each dimension as an int where it is known, and as a tensor otherwise."""
    return [tf.shape(images)[axis] if n is None else n for axis, n in enumerate(images.shape)]


def zeros_like(values: tf.Tensor, channels: int | None = None) -> tf.Tensor:
    """Zeros, with `channels` on the last axis. TFLite's converter mishandles `0 * values`."""
    *shape, last = shape_of(values)
    if is_for_gpu() and len(shape) == 3:  # A GPU refuses operations on constants alone.
        return combine(values, np.zeros((last, channels or last)))
    return tf.zeros([*shape, channels or last])


def combine(images: tf.Tensor, matrix: ArrayLike) -> tf.Tensor:
    """Fixed linear combinations of the channels: `images @ matrix`.

    Slicing, tiling and summing a few channels all run faster in this form.
    """
    matrix = np.asarray(matrix, np.float32)
    if is_portable():
        return tf.nn.conv2d(images, matrix[None, None], 1, "VALID")
    product = tf.reshape(images, [-1, matrix.shape[0]]) @ matrix
    return tf.reshape(product, [*shape_of(images)[:3], matrix.shape[1]])


def split(images: tf.Tensor, sizes: Sequence[int] | None = None) -> list[tf.Tensor]:
    """The channels in groups of `sizes`, or one by one."""
    channels = images.shape[3]
    if not is_for_xnnpack():
        return tf.split(images, sizes or channels, axis=3)
    if sizes:
        return [
            combine(images, part) for part in np.hsplit(np.eye(channels), np.cumsum(sizes)[:-1])
        ]
    planes = tf.split(tf.transpose(images, [3, 0, 1, 2]), channels)
    return [tf.transpose(plane, [1, 2, 3, 0]) for plane in planes]


def softmax(logits: tf.Tensor) -> tf.Tensor:
    if not is_for_xnnpack():
        return tf.nn.softmax(logits)
    powers = tf.exp(tf.clip_by_value(logits, -80.0, 80.0))
    return powers / combine(powers, np.ones((logits.shape[3],) * 2))


def grey(images: tf.Tensor) -> tf.Tensor:
    """The luma `[B, H, W, 1]` of grey or RGB images."""
    if images.shape[3] == 1:
        return images
    if images.shape[3] == len(_LUMA):
        return combine(images, _LUMA[:, None])
    # With unknown channels, a grey frame broadcasts against the weights, which sum to 1.
    return tf.reduce_sum(images * _LUMA, axis=3, keepdims=True)


def pad_edges(images: tf.Tensor, width: int) -> tf.Tensor:
    """Repeats the outermost pixels `width` times on every side."""
    if not width:
        return images
    rows = tf.concat([images[:, :1]] * width + [images] + [images[:, -1:]] * width, axis=1)
    return tf.concat([rows[:, :, :1]] * width + [rows] + [rows[:, :, -1:]] * width, axis=2)


def pool(images: tf.Tensor, width: int, stride: int = 1) -> tf.Tensor:
    """The mean over windows, or over their part inside the image. It suits many channels."""
    return tf.nn.avg_pool2d(images, width, stride, "SAME")


def mean(images: tf.Tensor) -> tf.Tensor:
    """The mean of each channel, `[B, 1, 1, C]`."""
    return tf.reduce_mean(images, axis=[1, 2], keepdims=True)


def spread(values: tf.Tensor, like: tf.Tensor) -> tf.Tensor:
    """`values` `[B, 1, 1, C]` at every pixel of `like`."""
    return tf.tile(values, [1, *shape_of(like)[1:3], 1])


def resize(images: tf.Tensor, size: Sequence[Any]) -> tf.Tensor:
    """Bilinear, with pixel centres at half steps, like OpenCV's `INTER_LINEAR`."""
    old = images.shape[1:3]
    if not any(map(tf.is_tensor, size)) and tuple(size) == tuple(old):
        return images
    if not _suits_matrices(images, size):
        return tf.image.resize(images, size)
    places = [(np.arange(n) + 0.5) * o / n - 0.5 for o, n in zip(old, size, strict=True)]
    distances = [
        at.clip(0, o - 1)[:, None] - np.arange(o) for o, at in zip(old, places, strict=True)
    ]
    return _by_matrices(images, *(np.maximum(1 - np.abs(distance), 0) for distance in distances))


def box(images: tf.Tensor, width: int, stride: int = 1) -> tf.Tensor:
    """The mean over windows, with the edges repeated. The sides are multiples of 2 `stride`."""
    return _filter(images, np.full(width, 1 / width), stride)


def blur(images: tf.Tensor, taps: int) -> tf.Tensor:
    """A binomial filter of odd width, with the edges repeated."""
    return _filter(images, np.poly([-1] * (taps - 1)) / 2 ** (taps - 1), 1)


def _filter(images: tf.Tensor, taps: np.ndarray, stride: int) -> tf.Tensor:
    _, height, width, channels = shape_of(images)
    margin = (len(taps) - stride) // 2
    if _suits_matrices(images, (height, width)):
        eyes = (np.pad(np.eye(n), [(margin, margin), (0, 0)], "edge") for n in (height, width))
        windows = (np.lib.stride_tricks.sliding_window_view(eye, len(taps), 0) for eye in eyes)
        return _by_matrices(images, *(window[::stride] @ taps for window in windows))
    images = pad_edges(images, margin)
    if tf.is_tensor(channels):
        for _ in range(2):
            ends = (end or None for end in range(1 - len(taps), 1))
            rows = [
                tap * images[:, at:end:stride]
                for (at, tap), end in zip(enumerate(taps), ends, strict=True)
            ]
            images = tf.transpose(tf.add_n(rows), [0, 2, 1, 3])
        return images
    if is_for_xnnpack() and channels == 1 and stride > 1:
        # XNNPACK computes 16 outputs in the time of one, so it gets a 2×2 block of them.
        pair = np.stack([np.pad(taps, (0, stride)), np.pad(taps, (stride, 0))], axis=1)
        kernel = np.einsum("ya,xb->yxab", pair, pair).reshape(len(pair), len(pair), 1, 4)
        return tf.nn.depth_to_space(
            tf.nn.conv2d(images, np.float32(kernel), 2 * stride, "VALID"), 2
        )
    if len(taps) <= 4:
        passes = [(np.outer(taps, taps), (stride, stride))]
    else:
        passes = [(taps[:, None], (stride, 1)), (taps[None], (1, stride))]
    for kernel, strides in passes:
        kernel = (kernel[..., None, None] * np.eye(channels)).astype(np.float32)
        images = tf.nn.conv2d(images, kernel, strides, "VALID")
    return images


def _suits_matrices(images: tf.Tensor, size: Sequence[Any]) -> bool:
    """At the size of training crops, TensorFlow filters many times faster by matrix products."""
    if is_portable() or any(map(tf.is_tensor, (*shape_of(images)[1:], *size))):
        return False
    return max(*images.shape[1:3], *size) * images.shape[3] <= 512


def _by_matrices(images: tf.Tensor, down: np.ndarray, across: np.ndarray) -> tf.Tensor:
    """Applies a `[new, old]` matrix along each axis."""
    _, height, width, channels = images.shape
    across = np.kron(across.T, np.eye(channels)).astype(np.float32)
    rows = tf.reshape(images, [-1, width * channels]) @ across
    result = tf.matmul(down.astype(np.float32), tf.reshape(rows, [-1, height, across.shape[1]]))
    return tf.reshape(result, [-1, len(down), across.shape[1] // channels, channels])


def enlarge(images: tf.Tensor, factor: int) -> tf.Tensor:
    """`resize` by a whole factor."""
    _, height, width, channels = shape_of(images)
    if factor == 1:
        return images
    if not is_portable() or isinstance(height, int):
        return resize(images, (factor * height, factor * width))
    # XNNPACK resizes only to a constant size, but convolves at any.
    places = (np.arange(factor) + 0.5) / factor - 0.5
    taps = np.maximum(1 - np.abs(places - np.arange(-1, 2)[:, None]), 0)
    kernel = np.einsum("ya,xb,ij->yxiabj", taps, taps, np.eye(channels))
    kernel = kernel.reshape(3, 3, channels, factor**2 * channels).astype(np.float32)
    return tf.nn.depth_to_space(tf.nn.conv2d(pad_edges(images, 1), kernel, 1, "VALID"), factor)
