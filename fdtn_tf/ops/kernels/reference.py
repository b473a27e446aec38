"""The kernel interface, with the plain form of each operation. Images are `[B, H, W, C]`."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from fdtn_tf.ops.shapes import Side, shape_of

Spectrum = tuple[tf.Tensor, tf.Tensor]  # The real and the imaginary part.
TINY = 1e-11  # Under a root, its square keeps the gradient at zero finite.


class Kernels:
    """The reference that every backend is tested against."""

    has_control_flow = True  # Whether `tf.cond` and `tf.while_loop` work.

    def zeros(self, like: tf.Tensor, channels: Side) -> tf.Tensor:
        """Zeros in the shape of `like`, but with `channels` on the last axis."""
        return tf.zeros([*shape_of(like)[:-1], channels])

    def split(self, values: tf.Tensor, count: int, axis: int) -> list[tf.Tensor]:
        """`count` equal parts along any axis."""
        return tf.split(values, count, axis)

    def split_channels(self, images: tf.Tensor, sizes: Sequence[int]) -> list[tf.Tensor]:
        """The channels in groups of `sizes`."""
        return tf.split(images, sizes, axis=3)

    def take_channels(self, images: tf.Tensor, indices: Sequence[int]) -> tf.Tensor:
        """The channels at `indices`, which may repeat."""
        return tf.gather(images, list(indices), axis=3)

    def sum_channels(self, images: tf.Tensor, groups: Sequence[Sequence[int]]) -> tf.Tensor:
        """One channel per group: the sum of the channels that it lists."""
        sums = [tf.reduce_sum(tf.gather(images, list(group), axis=3), 3) for group in groups]
        return tf.stack(sums, axis=3)

    def mix_channels(self, images: tf.Tensor, matrix: np.ndarray) -> tf.Tensor:
        """Each pixel's channels times a constant float32 `matrix` `[C, new C]`."""
        return tf.tensordot(images, matrix, 1)

    def widen(self, plane: tf.Tensor, like: tf.Tensor) -> tf.Tensor:
        """`plane` `[B, H, W, 1]` in a form that adds to or multiplies each channel of `like`."""
        return plane

    def is_positive(self, values: tf.Tensor) -> tf.Tensor:
        """1 where a value is above 0, and 0 elsewhere."""
        return tf.cast(values > 0, tf.float32)

    def select(self, number: tf.Tensor, yes: tf.Tensor, no: tf.Tensor) -> tf.Tensor:
        """Each clip of `yes` whose `number` `[B, 1, 1, 1]` is above 0, and the others of `no`.

        Unlike a blend, this lets no NaN through from the other one.
        """
        return tf.where(number > 0, yes, no)

    def convolve_blocks(self, images: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
        """A convolution with bias and ReLU, whose stride is the size of `kernel` `[h, w, C, F]`.

        It pads as Keras's `same` does.
        """
        return tf.nn.relu(tf.nn.conv2d(images, kernel, kernel.shape[:2], "SAME") + bias)

    def softmax(self, logits: tf.Tensor) -> tf.Tensor:
        """The softmax over each pixel's channels."""
        return tf.nn.softmax(logits)

    def pad_edges(self, images: tf.Tensor, width: int) -> tf.Tensor:
        """Repeats the outermost pixels `width` times on every side."""
        if not width:
            return images
        rows = tf.concat([images[:, :1]] * width + [images] + [images[:, -1:]] * width, axis=1)
        return tf.concat([rows[:, :, :1]] * width + [rows] + [rows[:, :, -1:]] * width, axis=2)

    def neighbours(self, images: tf.Tensor) -> tf.Tensor:
        """`[B, H, W, 9 C]`: the 3×3 pixels around each one, row by row. The edges repeat."""
        padded, one = self.pad_edges(images, 1), [1, 1, 1, 1]
        return tf.image.extract_patches(padded, [1, 3, 3, 1], one, one, "VALID")

    def filter(self, images: tf.Tensor, taps: np.ndarray, stride: int) -> tf.Tensor:
        """Applies `taps` down and across, centred on blocks of `stride`. The edges repeat."""
        images = self.pad_edges(images, (len(taps) - stride) // 2)
        for _ in ("down", "across"):
            starts = shape_of(images)[1] - len(taps) + 1
            rows = [tap * images[:, at : at + starts : stride] for at, tap in enumerate(taps)]
            images = tf.transpose(tf.add_n(rows), [0, 2, 1, 3])
        return images

    def grow(self, images: tf.Tensor, radius: int) -> tf.Tensor:
        """The maximum within `radius` pixels along each axis."""
        return tf.nn.max_pool2d(images, 2 * radius + 1, 1, "SAME")

    def take_lines(self, images: tf.Tensor, lines: tf.Tensor, axis: int) -> tf.Tensor:
        """Of each image, the rows (`axis` 1) or columns (2) with the int32 numbers `[B, n]`."""
        return tf.gather(images, lines, axis=axis, batch_dims=1)

    def resize(self, images: tf.Tensor, size: Sequence[Side]) -> tf.Tensor:
        """Bilinear, with pixel centres at half steps, like OpenCV's `INTER_LINEAR`."""
        return tf.image.resize(images, size)

    def enlarge(self, images: tf.Tensor, factor: int) -> tf.Tensor:
        """`resize` by a whole factor."""
        _, height, width, _ = shape_of(images)
        return self.resize(images, (factor * height, factor * width))

    def double(self, grey: tf.Tensor, taps: np.ndarray) -> tf.Tensor:
        """`[B, 2 H, 2 W, 1]`: after each pixel a new one, by an even number of `taps` around it."""
        keep = np.arange(len(taps) + 1) == len(taps) // 2
        phases = np.stack([keep, np.pad(taps, (1, 0))], axis=1)
        across = phases[None, :, None, :].astype(np.float32)
        down = np.einsum("ya,ij->yiaj", phases, np.eye(2)).reshape(-1, 1, 2, 4).astype(np.float32)
        rows = tf.nn.conv2d(self.pad_edges(grey, len(taps) // 2), across, 1, "VALID")
        return tf.nn.depth_to_space(tf.nn.conv2d(rows, down, 1, "VALID"), 2)

    def index_type(self, height: Side, width: Side) -> tf.DType:
        """A type that can number the pixels of an image of this size exactly."""
        return tf.int32

    def lattice(
        self, images: tf.Tensor, rows: Sequence[tf.Tensor], columns: Sequence[tf.Tensor]
    ) -> list[list[tf.Tensor]]:
        """For each of `rows` and each of `columns`, the pixels `[B, h, w, C]` at those places.

        Places are whole numbers `[B, h, w, 1]`, inside the images.
        """

        def pixels(row: tf.Tensor, column: tf.Tensor) -> tf.Tensor:
            place = tf.cast(tf.concat([row, column], axis=3), tf.int32)
            return tf.gather_nd(images, place, batch_dims=1)

        return [[pixels(row, column) for column in columns] for row in rows]

    def corners(self, images: tf.Tensor, row: tf.Tensor, column: tf.Tensor) -> list[tf.Tensor]:
        """The top left, top right, bottom left and bottom right pixels of 2×2 blocks.

        `row` and `column` `[B, H, W, 1]` are whole numbers that place each block's bottom right
        pixel, from 0 to H and W. The edges repeat.
        """
        top, bottom = self.lattice(self.pad_edges(images, 1), [row, row + 1], [column, column + 1])
        return top + bottom

    def rfft2(self, planes: tf.Tensor) -> Spectrum:
        """`numpy.fft.rfft2` of `planes` `[B, C, H, W]`."""
        spectrum = tf.signal.rfft2d(planes)
        return tf.math.real(spectrum), tf.math.imag(spectrum)

    def irfft2(self, spectrum: Spectrum, size: tuple[int, int]) -> tf.Tensor:
        """`numpy.fft.irfft2`: the planes `[B, C, *size]` of a spectrum."""
        return tf.signal.irfft2d(tf.complex(*spectrum), size)

    def negate_rows(self, planes: tf.Tensor) -> tf.Tensor:
        """`planes` `[B, C, H, W]` with row k in the place of row -k mod H."""
        height = planes.shape[2]
        return tf.gather(planes, -np.arange(height, dtype=np.int32) % height, axis=2)

    def magnitude(self, spectrum: Spectrum) -> tf.Tensor:
        """The length of each frequency."""
        real, imag = spectrum
        return tf.sqrt(tf.square(real) + tf.square(imag) + TINY**2)

    def unit(self, spectrum: Spectrum) -> Spectrum:
        """Each frequency at length 1, or 0 where it is absent."""
        length = self.magnitude(spectrum)
        return spectrum[0] / length, spectrum[1] / length
