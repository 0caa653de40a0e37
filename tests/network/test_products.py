import os
import subprocess
import sys

import numba
import numpy as np
import pytest

import parsuite
from parsuite.neural.integer import paths, products
from parsuite.neural.integer.matrix import ZERO, pack, rounded_for_runs
from parsuite.neural.integer.products import Activations, linear, normalise, rounded, tanh
from parsuite.neural.integer.rounded import Rounded
from parsuite.neural.integer.tile import STEP

SHAPES = [(1, 1, 1), (3, 5, 63), (4, 4, 64), (5, 130, 65), (33, 7, 200), (2, 4096, 3), (0, 3, 3)]
RANDOM = np.random.default_rng(0)


@numba.njit
def multiplied(matrix, inputs, rows):
    return linear(matrix, inputs, rows)


@numba.njit
def rounded_both_ways(floats):
    scaled = rounded(floats * 0, floats.shape[1])
    normalise(floats, scaled)
    return rounded(floats, floats.shape[1]), scaled


def unit_matrix(weights):
    return pack(Rounded(weights.astype(np.int8), np.ones(len(weights), np.float32)), np.zeros(len(weights), np.float32))


def unit_inputs(values):
    padded = np.pad(values, ((0, 0), (0, -values.shape[1] % STEP)), constant_values=127)
    return Activations(padded.astype(np.uint8), np.ones(len(values), np.float32))


@pytest.fixture(params=paths.PATHS)
def path(request, monkeypatch):
    if request.param not in paths.usable_paths():
        pytest.skip("this processor lacks the instructions")
    monkeypatch.setenv("PARSUITE_KERNELS", request.param)
    assert list(paths.PATHS)[unit_matrix(np.ones((1, 1))).path] == request.param


@pytest.mark.parametrize(("count", "inputs", "outputs"), SHAPES)
def test_every_path_gives_the_exact_product(path, count, inputs, outputs):
    def cases(low, high, shape):
        return (
            RANDOM.integers(low, high + 1, shape),
            RANDOM.choice([low, high], shape),
            *np.full((2, *shape), [[[low]], [[high]]]),
        )

    rows = RANDOM.integers(0, 6, count)
    for weights in cases(-128, 127, (outputs, inputs)):
        for values in cases(0, 127, (6, inputs)):
            found = multiplied(unit_matrix(weights), unit_inputs(values), rows)
            assert np.array_equal(found[:, :outputs], ((values[rows] - ZERO) @ weights.T).astype(np.float32))


@pytest.mark.parametrize("inputs", [5, 96, 128, 384])
def test_sums_in_16_bits_are_exact_for_the_worst_inputs_and_are_not_used_past_their_limit(path, inputs):
    floats = RANDOM.standard_t(5, (70, inputs)).astype(np.float32)
    floats[0], floats[1], floats[2] = 1, -1, 0
    weights = rounded_for_runs(floats)
    assert np.sqrt(np.mean((weights.floats() - floats) ** 2)) < 0.04
    too_large = weights.values.copy()
    too_large[0] = np.minimum(too_large[0].astype(int) + 1, 127)
    in_pairs = paths.PATHS[paths.chosen_path()].add_pairs is not None
    for values, has_runs in ((weights.values, in_pairs), (too_large, in_pairs and inputs == 5)):
        matrix = unit_matrix(values)
        worst = np.vstack([127 * (values > 0), 127 * (values < 0)])
        products = multiplied(matrix, unit_inputs(worst), np.arange(len(worst)))
        assert np.array_equal(products[:, :70], (worst - ZERO) @ values.T.astype(int))
        assert bool(matrix.run_starts.size) == has_runs


def test_a_layer_is_close_to_its_float_twin_and_each_row_has_its_own_unit(path):
    weights, biases = RANDOM.normal(size=(70, 50)).astype(np.float32), RANDOM.normal(size=70).astype(np.float32)
    floats = (RANDOM.normal(size=(4, 50)) * [[1], [1e-3], [1e3], [0]]).astype(np.float32)
    found = multiplied(pack(Rounded.of(weights), biases), rounded_both_ways(floats)[0], np.arange(4))[:, :70]
    errors = np.abs(found - (floats @ weights.T + biases)).max(axis=1)
    assert (errors < 0.4 * np.array([1, 1e-3, 1e3, 1e-6])).all()


def test_rounding_takes_the_nearest_step_and_normalising_only_changes_the_unit():
    floats = RANDOM.normal(size=(9, 37)).astype(np.float32)
    plain, scaled = rounded_both_ways(floats)
    values = plain.values[:, :37].astype(int) - ZERO
    assert (np.abs(values).max(axis=1) == 63).all()
    assert (np.abs(floats / plain.scales[:, None] - values) <= 0.5001).all()
    assert np.array_equal(scaled.values, plain.values)
    assert np.mean((values * scaled.scales[:, None]) ** 2, axis=1) == pytest.approx(1)


def test_tanh_is_close_and_bounded():
    floats = np.append(np.linspace(-9, 9, 999), [1e30, -1e30]).astype(np.float32)
    found = np.array([tanh.py_func(each) for each in floats])
    assert np.abs(found - np.tanh(floats)).max() < 0.002
    assert np.abs(found).max() <= 1


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="`make test-bounds` runs this")
def test_a_tile_checks_its_indices_when_numba_does(path):
    with pytest.raises(IndexError):
        multiplied(unit_matrix(np.ones((3, 2 * STEP))), unit_inputs(np.ones((2, STEP))), np.arange(2))


def test_a_path_that_does_not_exist_or_that_the_processor_lacks_is_refused(monkeypatch):
    monkeypatch.setattr(paths, "processor_features", lambda: {"avx2"})
    for name, message in (("sse", "must be one of"), ("vnni", "lacks. Choose from: avx2, portable")):
        monkeypatch.setenv("PARSUITE_KERNELS", name)
        with pytest.raises(parsuite.UsageError, match=message):
            paths.chosen_path()


def test_another_processor_compiles_its_own_kernels_in_a_shared_cache():
    script = (
        "from tests.network.test_products import *\n"
        "found = multiplied(unit_matrix(np.full((1, 9), -3)), unit_inputs(np.full((1, 9), ZERO + 2)), np.arange(1))\n"
        "print(found[0, 0], *paths.usable_paths(), linear.stats.cache_path, sep='\\n')"
    )
    other = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    run = subprocess.run([sys.executable, "-c", script], env=other, capture_output=True, text=True, check=True)
    product, usable, folder = run.stdout.splitlines()
    assert (product, usable) == ("-54.0", "portable")
    assert folder != products.linear.stats.cache_path
