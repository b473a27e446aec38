import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from fdtn_tf.ops import fourier, kernels, shifts
from tests.helpers import shifted, texture

SIZE = 21, 31
IMAGE = np.random.default_rng(0).random((1, *SIZE, 2), np.float32)
rolls = st.tuples(st.integers(-9, 9), st.integers(-9, 9))


def rolled(dy, dx):
    return np.roll(IMAGE, (dy, dx), (1, 2))


@pytest.mark.parametrize("target", kernels.BACKENDS)
@pytest.mark.parametrize("size", [(40, 40), (7, 9), (1, 12)])
def test_every_kernel_agrees_with_numpy(target, size):
    frames = np.random.default_rng(1).random((2, *size, 3), np.float32)
    with kernels.use(target):
        real, imag = fourier.forward(tf.constant(frames))
        back = fourier.inverse((real, imag), size)
    expected = np.fft.rfft2(frames.transpose(0, 3, 1, 2))
    np.testing.assert_allclose(real.numpy() + 1j * imag.numpy(), expected, atol=1e-3)
    np.testing.assert_allclose(back, frames, atol=1e-5)


@given(rolls)
def test_equations_1_and_2_continue_a_roll(shift):
    h0, h1 = fourier.forward(IMAGE), fourier.forward(rolled(*shift))
    following = fourier.phase_addition(h1, fourier.phase_difference(h0, h1))
    expected = rolled(2 * shift[0], 2 * shift[1])
    np.testing.assert_allclose(fourier.inverse(following, SIZE), expected, atol=1e-4)


@given(rolls, st.sampled_from([(0, 1, 1), (1, -1, 1), (2, 1, -1), (3, -1, -1)]))
def test_each_mirror_reverses_its_axes(shift, mirror):
    which, down, right = mirror
    h0 = fourier.forward(IMAGE)
    r = fourier.phase_difference(h0, fourier.forward(rolled(*shift)))
    moved = fourier.phase_addition(h0, fourier.mirror(r, tf.one_hot([which], 4)))
    expected = rolled(down * shift[0], right * shift[1])
    np.testing.assert_allclose(fourier.inverse(moved, SIZE), expected, atol=1e-4)


@given(st.floats(-5, 5), st.floats(-5, 5))
def test_a_fractional_shift_is_measured_and_rebuilt(dy, dx):
    image = texture(*SIZE, 1)
    h0, h1 = fourier.forward(image[None]), fourier.forward(shifted(image, dy, dx)[None])
    shift = shifts.fit_shift(fourier.cross_power(h0, h1), SIZE)
    np.testing.assert_allclose(shift[0], (dy, dx), atol=1e-3)
    rebuilt = fourier.inverse(fourier.phase_addition(h0, shifts.phase_ramp(shift, SIZE)), SIZE)
    np.testing.assert_allclose(rebuilt[0], shifted(image, dy, dx), atol=1e-3)
