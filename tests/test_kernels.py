"""Every backend computes what the plain reference does."""

import numpy as np
import pytest
import tensorflow as tf

from fdtn_tf.ops import kernels
from fdtn_tf.ops.kernels import Kernels

RNG = np.random.default_rng(0)
GREY, THREE = (np.float32(RNG.normal(size=(2, 8, 16, depth))) for depth in (1, 3))
WIDE = np.float32(RNG.normal(size=(1, 4, 600, 1)))  # Too wide for TensorFlow's full matrices.
ROW, COLUMN = (np.float32(RNG.integers(side + 1, size=(2, 8, 16, 1))) for side in (8, 16))
LINES = np.int32([[0, 0, 7], [5, 1, 2]])
FILTERS = (np.array([1, 2, 1]) / 4, 1), (np.full(4, 0.25), 2), (np.arange(5) / 10, 1)
SPECTRUM = THREE * (THREE > 0), 300 * THREE[::-1] * (THREE > 0)

# The arguments of each call: the tensors, and then the constants.
CALLS = {
    "zeros": [([THREE], [5]), ([THREE[0, 0]], [2])],
    "split": [([THREE], [2, 1]), ([THREE], [2, 0])],
    "split_channels": [([THREE], [[2, 1]]), ([THREE], [[1, 1, 1]])],
    "take_channels": [([THREE], [[2, 0, 0, 1]])],
    "sum_channels": [([THREE], [[[0, 2], [1], range(3)]])],
    "mix_channels": [([THREE], [np.float32(RNG.normal(size=(3, 2)))])],
    "is_positive": [([np.float32([-3, -1e-9, 0, 1e-9, 0.5, 300])], [])],
    "select": [([np.float32([0.1, 0]).reshape(2, 1, 1, 1), THREE, 2 * THREE], [])],
    "convolve_blocks": [
        ([THREE, np.float32(RNG.normal(size=(*block, 3, 5))), np.float32(RNG.normal(size=5))], [])
        for block in ((2, 4), (1, 1), (3, 4))
    ],
    "softmax": [([10 * THREE], [])],
    "pad_edges": [([THREE], [2])],
    "neighbours": [([THREE], [])],
    "filter": [([images], list(how)) for images in (GREY, THREE, WIDE) for how in FILTERS],
    "grow": [([images], [2]) for images in (GREY, THREE)],
    "take_lines": [([images, LINES], [axis]) for images in (GREY, THREE) for axis in (1, 2)],
    "resize": [([images], [(5, 21)]) for images in (GREY, THREE, WIDE)],
    "enlarge": [([THREE], [4])],
    "double": [([GREY], [np.array([-1, 5, 5, -1]) / 8])],
    "lattice": [([THREE, [ROW // 2, ROW // 3], [COLUMN // 2]], [])],
    "corners": [([images, ROW, COLUMN], []) for images in (GREY, THREE)]
    + [([GREY, ROW[:, :4], COLUMN[:, :4]], [])],
    "rfft2": [([THREE], [])],
    "irfft2": [([Kernels().rfft2(THREE)], [(16, 3)])],
    "negate_rows": [([THREE], [])],
    "magnitude": [([SPECTRUM], [])],
    "unit": [([SPECTRUM], [])],
}
ANY_SIZE = "zeros", "pad_edges", "neighbours", "filter", "resize", "enlarge", "corners", "grow"


def assert_same(results, expected):
    for ours, plain in zip(tf.nest.flatten(results), tf.nest.flatten(expected), strict=True):
        assert ours.shape == plain.shape
        np.testing.assert_allclose(ours, plain, atol=2e-5, rtol=1e-5)


def traced(operation, constants, specs):
    return tf.function(lambda *tensors: operation(*tensors, *constants), specs, autograph=False)


def test_no_operation_goes_untested():
    assert set(CALLS) == {name for name in vars(Kernels) if not name.startswith("_")} - {
        "index_type",
        "has_control_flow",
        "widen",
    }


@pytest.mark.parametrize("backend", ["tensorflow", "cpu", "gpu"])
@pytest.mark.parametrize("name", CALLS)
def test_a_backend_matches_the_reference(backend, name):
    for arrays, constants in CALLS[name]:
        tensors = tf.nest.map_structure(tf.constant, arrays)
        results = getattr(kernels.BACKENDS[backend], name)(*tensors, *constants)
        assert_same(results, getattr(Kernels(), name)(*tensors, *constants))


@pytest.mark.parametrize("backend", kernels.BACKENDS)
def test_a_widened_plane_acts_on_each_channel(backend):
    widened = kernels.BACKENDS[backend].widen(tf.constant(GREY), tf.constant(THREE))
    assert_same(widened * THREE, GREY * THREE)


@pytest.mark.parametrize("backend", ["tensorflow", "cpu"])
@pytest.mark.parametrize("name", ANY_SIZE)
def test_a_backend_matches_the_reference_at_an_unknown_size(backend, name):
    operation = getattr(kernels.BACKENDS[backend], name)
    for arrays, constants in CALLS[name]:
        specs = [tf.TensorSpec([None] * (each.ndim - 1) + [each.shape[-1]]) for each in arrays]
        results = traced(operation, constants, specs)(*arrays)
        assert_same(results, getattr(Kernels(), name)(*map(tf.constant, arrays), *constants))


@pytest.mark.parametrize(
    ("cuts", "joined_on", "is_dropped"),
    [([4], 1, True), ([3], 1, False), ([2, 4, 6], 1, False), ([8], 2, False)],
)
def test_a_split_is_dropped_only_if_it_undoes_a_join(cuts, joined_on, is_dropped):
    @tf.function(autograph=False)
    def halves(parts):
        return kernels.current().split(tf.concat(parts, joined_on), 2, axis=1)

    parts = np.split(THREE, cuts, joined_on)
    assert_same(halves(parts), np.split(THREE, 2, axis=1))
    operations = halves.get_concrete_function(parts).graph.get_operations()
    assert all(operation.type != "Split" for operation in operations) == is_dropped
