"""Every figure in r_results.jsonl was computed with R and the packages that its case names."""

import json
from pathlib import Path

import numpy as np
import pytest

import parsuite
from parsuite import stats

CASES = [json.loads(line) for line in Path(__file__).with_name("r_results.jsonl").read_text().splitlines()]


def sides(test):
    return {"p_two_sided": test.p, "p_greater": test.p_greater, "p_less": test.p_less}


def bounds(name, interval):
    return dict(zip((f"{name}_low", f"{name}_high"), interval or (None, None), strict=True))


def meta(yi, vi, method, test, level=95, **_):
    result = parsuite.meta(
        zip(map(str, range(len(yi))), yi, vi, strict=True),
        tau2="dl" if method == "FE" else method.lower(),
        interval="z" if test == "z" else "knapp-hartung",
        level=level / 100 if level > 1 else level,
    )
    fixed, q = method == "FE", result.heterogeneity
    mean, spread = (result.fixed, q) if fixed else (result.random, result.random)
    return {
        **{"estimate": mean.estimate, "se": mean.se, "statistic": mean.statistic, "p": mean.p, **bounds("ci", mean.ci)},
        **{"tau2": 0 if fixed else mean.tau2, "Q": q.q, "Q_df": q.df, "Q_p": q.p},
        **{"I2_percent": spread.i2, "H2": spread.h2},
        "weights_percent": [each.fixed_weight if fixed else each.random_weight for each in result.studies.values()],
        **bounds("pi", result.random.prediction_interval),
        **bounds("pi_t_km2", result.random.cautious_prediction_interval),
    }


def friedman(scores, **_):
    test = stats.friedman(scores)
    return {"chi2": test.statistic, "df": test.df, "p": test.p, "mean_rank_1_is_highest": [*test.mean_ranks.values()]}


def wilcoxon_exact(x, y, d, exact=True, continuity=True):
    test, sizes = stats.wilcoxon(x, y, exact=exact, continuity=continuity), [abs(each) for each in d if each]
    ties = len(set(sizes)) < len(sizes)
    return {"V": test.statistic, "n_nonzero": test.n, "n_zero": test.zeros, "has_ties": ties, **sides(test)}


def wilcoxon_normal(**given):
    return wilcoxon_exact(**given, exact=False)


def paired_t(x, y):
    test = stats.paired_t(x, y)
    figures = {"t": test.statistic, "df": test.df, "mean_diff": test.mean, "se": test.se}
    return figures | bounds("ci", test.ci) | sides(test)


def sign(x, y, **_):
    test = stats.sign_test(x, y)
    return {"wins": test.wins, "losses": test.losses, "ties": test.ties, **sides(test)}


def p_adjust(p):
    return {name: stats.adjust_p(p, name.lower()) for name in ("holm", "bonferroni", "BH")}


def pearson(x, y):
    test = stats.pearson(x, y)
    return {"r": test.r, "t": test.statistic, "df": test.n - 2, "p_two_sided": test.p, **bounds("ci", test.ci)}


def spearman(x, y):
    exact, rough = (stats.spearman(x, y, exact=each) for each in (True, False))
    return {"rho": exact.r, "p_two_sided_t_approx": rough.p, "p_two_sided_exact": exact.p}


def binomial(k, n, p):
    test = stats.binomial_test(k, n - k, chance=p)
    return bounds("clopper_pearson", test.ci) | sides(test)


def mcnemar(only_a_right, only_b_right, **_):
    test = stats.mcnemar(only_a_right, only_b_right)
    plain = test.uncorrected
    return {
        "chi2_cc": test.statistic,
        "p_cc": test.p_corrected,
        "chi2": plain.statistic,
        "p": plain.p,
        "p_exact": test.p,
    }


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_equals_r(case):
    found = globals()[case["kind"]](**case["input"])
    tolerance = 1e-6 if case["input"].get("method") == "REML" else 1e-9
    for name, expected in case["expected"].items():
        assert np.array(found[name], float) == pytest.approx(np.array(expected, float), rel=tolerance, abs=1e-12), name
