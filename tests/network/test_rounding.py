import numpy as np
import pytest

from parsuite.neural.integer.matrix import ZERO, pack
from parsuite.neural.integer.paths import usable_paths
from parsuite.neural.integer.products import Activations
from parsuite.neural.integer.rounded import Rounded
from parsuite.neural.transformer.rounding import OUTLIERS, mixed_product, rounded_rows, weights_in_blocks


@pytest.mark.parametrize("offset", [0, -50, 50])
@pytest.mark.parametrize("width", [2, 37, 768])
def test_rows_are_rounded_between_their_own_extremes(width, offset):
    random = np.random.default_rng(0)
    inputs, (factors, shifts) = random.normal(size=(5, width)).astype("f"), random.normal(size=(2, width)).astype("f")
    (values, scales), rest = rounded_rows(inputs, factors, shifts + offset, np.array([1]))
    smoothed = inputs * factors + (shifts + offset)
    lows, spans = smoothed.min(axis=1, keepdims=True), np.ptp(smoothed, axis=1, keepdims=True)
    assert scales[:, None] == pytest.approx(spans / 255, rel=1e-4)
    assert abs(values[:, :width] - 255 * (smoothed - lows) / spans).max() <= 0.51
    assert rest[:, :2] == pytest.approx(np.hstack([lows + ZERO * scales[:, None], inputs[:, [1]]]), abs=1e-5)
    assert not rest[:, 2:].any()


def test_a_constant_row_has_steps_of_0():
    (values, _), rest = rounded_rows(np.full((1, 4), 3, "f"), np.ones(4, "f"), np.zeros(4, "f"), np.array([0]))
    assert (values.tolist(), rest[:, :2].tolist()) == ([[0] * 16], [[3, 3]])


@pytest.mark.parametrize("path", usable_paths())
@pytest.mark.parametrize(("columns", "kept"), [(1, 2), (300, 1 + OUTLIERS), (515, 7)])
def test_a_mixed_product_is_right_and_the_same_in_any_batch(monkeypatch, path, columns, kept):
    monkeypatch.setenv("PARSUITE_KERNELS", path)
    random = np.random.default_rng(0)
    values, weights = random.integers(0, 256, (6, 48), np.uint8), random.integers(-63, 64, (columns, 48), np.int8)
    values[0], weights[0] = 255, 63  # the largest sum that must not saturate
    rest, float_weights = (random.normal(size=shape).astype("f") for shape in [(6, 1 + OUTLIERS), (kept, columns)])
    matrix = pack(Rounded(weights, np.ones(columns, "f")), np.zeros(columns, "f"), input_bits=8)

    def product(rows):
        inputs = Activations(values[rows], np.ones(6, "f")[rows])
        return mixed_product(matrix, inputs, weights_in_blocks(float_weights), rest[rows])[:, :columns]

    expected = (values.astype(int) - ZERO) @ weights.T + rest[:, :kept] @ float_weights
    assert product(slice(6)) == pytest.approx(expected, abs=0.05)
    assert np.array_equal(product(slice(6))[-1:], product(slice(5, 6)))
