import itertools

import numpy as np
import pytest
import scipy.stats
from scipy import sparse

import parsuite
from benchmarks.calibration import coverage, false_alarms
from parsuite import stats
from parsuite.eval import divergence
from parsuite.eval.counts import f1
from parsuite.eval.stats.distributions import fit_distributions, gumbel_interval
from parsuite.eval.stats.effects import pool_error_reductions
from parsuite.eval.stats.pooling import Pooling
from parsuite.eval.stats.resampling import Resampling, paired_bootstrap, permutation_p


def counts(right, size):
    return np.stack(np.broadcast_arrays(right, size, size), axis=1).astype(float)


@pytest.mark.parametrize("domains", [5, 15])
@pytest.mark.parametrize("i2", [0, 50, 75])
def test_knapp_hartung_keeps_its_level_and_the_default_is_no_bolder(domains, i2):
    found = coverage(domains, i2, 1_000, [("reml", "knapp-hartung"), (Pooling().tau2, Pooling().interval)])
    assert 93 <= found["reml knapp-hartung"] <= 97
    assert found["reml widest"] >= found["reml knapp-hartung"]


def test_no_test_rejects_too_often_under_the_null():
    alarms = false_alarms(1, 60, seeds=1, luck=0, trials=400)
    assert len(alarms) == 6
    assert max(alarms.values()) <= 5 + 2.2  # two standard errors


def test_lucky_seeds_are_not_taken_for_a_better_method():
    assert false_alarms(5, 100, seeds=3, luck=0.15, trials=100)["verdict"] <= 5 + 4.4
    assert false_alarms(5, 100, seeds=1, luck=0.15, trials=30)["verdict"] > 20  # two models do differ


def test_the_permutation_test_equals_enumeration():
    random = np.random.default_rng(0)
    sizes = random.integers(5, 20, 10)
    first, second = (counts(random.binomial(sizes, rate), sizes) for rate in (0.7, 0.85))
    second[:, 2] += random.integers(2, size=10)  # other tokens
    gains = []
    for swaps in itertools.product([False, True], repeat=10):
        one, other = (np.where(np.array(swaps)[:, None], *pair) for pair in ((second, first), (first, second)))
        gains.append(abs(f1(other.sum(axis=0)) - f1(one.sum(axis=0))))
    expected = np.mean(np.array(gains) >= gains[0] - 1e-9)
    assert permutation_p(first, second, Resampling()) == expected
    assert permutation_p(first, second, Resampling(resamples=400)) == pytest.approx(expected, abs=0.04)


def test_the_bootstrap_interval_agrees_with_scipys():
    random = np.random.default_rng(1)
    sizes = random.integers(5, 20, 400)
    before, after = (random.binomial(sizes, rate) for rate in (0.8, 0.81))
    expected = scipy.stats.bootstrap(
        (after - before, sizes),
        lambda gain, size, axis: 100 * gain.sum(axis) / size.sum(axis),
        paired=True,
        method="percentile",
        random_state=random,
    ).confidence_interval
    p, interval = paired_bootstrap(counts(before, sizes), counts(after, sizes), Resampling())
    assert interval == pytest.approx(expected, abs=0.1)
    assert (p < 0.05) == (interval[0] > 0)


def test_two_sentences_are_never_significant():
    assert paired_bootstrap(counts([3, 3], 5), counts([5, 5], 5), Resampling())[0] == 0.5


def test_the_variance_of_an_error_reduction():
    before, after = np.array([3.0, 0, 4, 2, 1]), np.array([1.0, 1, 3, 0, 1])
    errors, ratio = {"a": (before[:, None], after[:, None])}, 0.6
    variance = 5 / 4 * ((after - ratio * before) ** 2).sum() / 10**2
    for scale, expected in (("reduction", variance), ("log-ratio", variance / ratio**2)):
        study = pool_error_reductions(errors, scale, Pooling()).studies["a"]
        assert (study.estimate, study.variance) == pytest.approx((40, expected))
    too_few = {"a": (before[:4, None], after[:4, None])}
    assert pool_error_reductions(too_few, "log-ratio", Pooling()).studies["a"].variance == pytest.approx(1 / 9 + 1 / 5)


def test_equal_effects_do_not_make_their_mean_certain():
    result = parsuite.meta([(name, 0.1, 1.0) for name in "abc"])
    assert result.random.se == pytest.approx(3**-0.5)
    assert not result.distributions


@pytest.mark.parametrize(("name", "family"), [("normal", "norm"), ("logistic", "logistic"), ("gumbel", "gumbel_l")])
def test_anderson_darling_equals_scipys(name, family):
    effects = np.random.default_rng(2).gumbel(size=25) * -3 + 10
    expected = scipy.stats.goodness_of_fit(getattr(scipy.stats, family), effects, n_mc_samples=300, random_state=0)
    fit = fit_distributions(effects)[name]
    assert (fit.location, fit.scale) == pytest.approx(tuple(expected.fit_result.params), rel=1e-4)
    assert fit.statistic == pytest.approx(expected.statistic, rel=1e-4)
    assert fit.p == pytest.approx(expected.pvalue, abs=0.08)


def test_the_gumbel_interval_is_skewed_to_the_left():
    fit = fit_distributions(np.array([1.0, 5, 6, 6.5, 7]))["gumbel"]
    found = gumbel_interval(fit, 0.95)
    assert found.interval == pytest.approx([fit.location + fit.scale * np.log(-np.log(1 - q)) for q in (0.025, 0.975)])
    assert found.mean == pytest.approx(fit.location - 0.5772 * fit.scale, abs=1e-3)


@pytest.mark.parametrize(("wins", "losses"), [(0, 4), (4, 0), (1, 1), (3, 9), (520, 480)])
def test_the_binomial_test_is_scipys(wins, losses):
    found = stats.binomial_test(wins, losses, chance=0.3)
    both, greater, less = (
        scipy.stats.binomtest(wins, wins + losses, 0.3, side) for side in ("two-sided", "greater", "less")
    )
    assert [found.p, found.p_greater, found.p_less] == pytest.approx(
        [both.pvalue, greater.pvalue, less.pvalue], 1e-9, 0
    )
    assert found.ci == pytest.approx(both.proportion_ci())


@pytest.mark.parametrize("differences", [[1, 2], [-3, -1, 0.5], [9, 9.1] * 20])
def test_the_t_test_is_scipys(differences):
    found = stats.paired_t(differences, level=0.8)
    both, greater, less = (
        scipy.stats.ttest_1samp(differences, 0, alternative=side) for side in ("two-sided", "greater", "less")
    )
    assert [found.p, found.p_greater, found.p_less] == pytest.approx(
        [both.pvalue, greater.pvalue, less.pvalue], 1e-9, 0
    )
    assert found.ci == pytest.approx(both.confidence_interval(0.8))
    with pytest.raises(parsuite.UsageError, match="between 0 and 1"):
        stats.paired_t(differences, level=95)


@pytest.mark.parametrize("scale", ["log-ratio", "reduction"])
def test_no_interval_removes_more_than_all_errors(scale):
    errors = {
        str(left): (np.ones((100, 1)), np.arange(100)[:, None] < np.array([left], float)) for left in (1, 2, 4, 30, 70)
    }
    found = pool_error_reductions(errors, scale, Pooling())
    intervals = [found.gumbel.interval, found.random.ci, found.random.prediction_interval]
    assert max(high for _, high in [*intervals, *(each.ci for each in found.studies.values())]) == 100


def test_degenerate_samples_give_no_nan_and_no_win():
    assert stats.paired_t([1, 2], [0, 1]).p is None
    assert stats.friedman([[1, 1, 1], [2, 2, 2]]).p == stats.wilcoxon([0, 0]).p == stats.mcnemar(0, 0).p == 1
    assert stats.spearman([1, 2, 3], [4, 4, 4]).r is None
    with pytest.raises(parsuite.InputError, match="missing"):
        stats.wilcoxon([1, np.nan])
    with pytest.raises(parsuite.InputError, match="2 and 3"):
        stats.sign_test([1, 2], [1, 2, 3])


def test_divergences():
    target, source = np.array([1, 1, 0]), np.array([1, 2, 1])
    assert divergence.kullback_leibler(target, source) == pytest.approx(0.5)
    assert divergence.renyi(target, source, 2) == pytest.approx(np.log2(1.5))
    assert divergence.renyi(target, source, 0.9999) == pytest.approx(0.5, abs=1e-3)
    assert divergence.jensen_shannon(np.array([1, 0]), np.array([0, 5])) == pytest.approx(1)
    assert divergence.kullback_leibler(np.array([1, 0]), np.array([0, 1.5])) == pytest.approx(2)


def test_scatter_splits_the_total():
    points, classes = np.random.default_rng(3).random((9, 4)), np.array([0, 0, 0, 0, 0, 0, 1, 1, 2])
    within, between = divergence.scatter(sparse.csr_array(points), classes)
    assert within == pytest.approx(sum(len(x) * x.var(axis=0).sum() for x in np.split(points, [6, 8])))
    assert within + between == pytest.approx(9 * points.var(axis=0).sum())


def test_hoeffdings_bound():
    assert [parsuite.sample_size(epsilon=epsilon, delta=0.05).n for epsilon in (0.1, 0.01)] == [185, 18_445]
    epsilon = parsuite.sample_size(n=500, delta=0.05).epsilon
    assert parsuite.sample_size(n=500, epsilon=epsilon).delta == pytest.approx(0.05)
    for wrong in ({"n": 5}, {"n": 5, "epsilon": 0.1, "delta": 0.1}, {"epsilon": 5, "delta": 0.05}):
        with pytest.raises(parsuite.UsageError):
            parsuite.sample_size(**wrong)


def test_the_tests_take_numpys_values_and_refuse_what_is_no_p():
    assert list(parsuite.stats.friedman([[1, 2], [3, 4]], np.array(["a", "b"])).mean_ranks) == ["a", "b"]
    assert parsuite.stats.mcnemar(np.int64(3), np.int64(9)).render("json") == parsuite.stats.mcnemar(3, 9).render(
        "json"
    )
    for values in ([-0.1, 0.2], [[0.1, 0.2], [0.3, 0.4]]):
        with pytest.raises(parsuite.InputError, match="from 0 to 1"):
            parsuite.stats.adjust_p(values)
