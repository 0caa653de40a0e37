import numpy as np
import pytest

from parsuite.neural.transformer.rounding import add_float_part, rounded_rows


@pytest.mark.parametrize("offset", [0, -50, 50])
@pytest.mark.parametrize("width", [2, 37, 768])
def test_rows_are_rounded_between_their_own_extremes(width, offset):
    random = np.random.default_rng(0)
    inputs, (scales, shifts) = random.normal(size=(5, width)).astype("f"), random.normal(size=(2, width)).astype("f")
    steps, units, rest = rounded_rows(inputs, scales, shifts + offset, np.array([1]))
    smoothed = inputs * scales + (shifts + offset)
    lows, spans = smoothed.min(axis=1, keepdims=True), np.ptp(smoothed, axis=1, keepdims=True)
    assert units == pytest.approx(spans / 255, rel=1e-4)
    assert abs(steps - 255 * (smoothed - lows) / spans).max() <= 0.51
    assert rest == pytest.approx(np.hstack([inputs[:, [1]], lows, np.ones((5, 1))]))


def test_a_constant_row_has_steps_of_0():
    steps, _, rest = rounded_rows(np.full((1, 4), 3, "f"), np.ones(4, "f"), np.zeros(4, "f"), np.array([0]))
    assert (steps.tolist(), rest.tolist()) == ([[0] * 4], [[3, 3, 1]])


@pytest.mark.parametrize(("columns", "kept"), [(1, 2), (300, 18), (515, 7)])
def test_the_float_part_is_added_alike_in_any_batch(columns, kept):
    random, shapes = np.random.default_rng(0), [(6, columns), (6, 1), (6, kept), (kept, columns)]
    products, units, rest, weights = (random.normal(size=shape).astype("f") for shape in shapes)
    together, alone = products.copy(), products[-1:].copy()
    add_float_part(together, units, rest, weights)
    add_float_part(alone, units[-1:], rest[-1:], weights)
    assert together == pytest.approx(products * units + rest @ weights, abs=1e-5)
    assert np.array_equal(together[-1:], alone)
