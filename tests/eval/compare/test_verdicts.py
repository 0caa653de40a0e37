import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import parsuite
from benchmarks.calibration import verdicts
from parsuite.eval.compare.runs import Method, Runs, ScoredItems, compare_runs
from parsuite.eval.compare.verdict import conclude
from parsuite.eval.stats.pooling import Pooling
from parsuite.eval.stats.resampling import Resampling, paired_bootstrap, permutation_p

MIRRORED = {"better": "worse", "worse": "better", "unclear": "unclear", "same": "same"}
RATES = st.sampled_from([0.0, 0.05, 0.2, 0.4, 0.8])
# Each domain has its sentences, and the two systems' error rates.
DOMAINS = st.lists(st.tuples(st.sampled_from([1, 3, 12, 40, 300]), RATES, RATES), min_size=1, max_size=8)


def drawn(domains, seeds=1):
    """Return each domain's counts for both systems, with ten words a sentence."""
    random = np.random.default_rng(0)

    def counts(size, rate):
        return np.stack(np.broadcast_arrays(10 - random.binomial(10, rate, (size, seeds)), 10, 10), axis=2)

    return {f"d{at}": (counts(size, old), counts(size, new)) for at, (size, old, new) in enumerate(domains)}


def compared(counts):
    old, new = (Runs(np.concatenate(side), None) for side in zip(*counts.values(), strict=True))
    sentences, ends = np.arange(len(old.counts)), np.cumsum([len(each) for each, _ in counts.values()])
    items = ScoredItems(dict(zip(counts, np.split(sentences, ends[:-1]), strict=True)), sentences, sentences)
    method = Method(Resampling(resamples=400), Pooling())
    return conclude("old", "LAS", {"new": compare_runs(old, new, items, method)}, method.settings(), [])


def judged(counts):
    return compared(counts).systems["new"]


@settings(max_examples=40)
@given(DOMAINS, st.sampled_from([1, 3]))
def test_swapping_the_systems_mirrors_the_verdict(domains, seeds):
    counts = drawn(domains, seeds)
    one, other = judged(counts), judged({name: each[::-1] for name, each in counts.items()})
    assert other.outcome == MIRRORED[one.outcome]
    assert other.p == pytest.approx(one.p)


@settings(max_examples=40)
@given(DOMAINS, st.randoms(use_true_random=False))
def test_renaming_and_reordering_the_domains_changes_no_verdict(domains, random):
    counts = drawn(domains)
    shuffled = {f"other {at}": each for at, each in enumerate(random.sample(list(counts.values()), len(counts)))}
    assert judged(shuffled).verdict == judged(counts).verdict


@pytest.mark.parametrize("test", [permutation_p, lambda *given: paired_bootstrap(*given)[0]])
def test_a_resampled_p_depends_on_the_order_of_neither_the_sentences_nor_the_systems(test):
    old, new = (each[:, 0].astype(float) for each in drawn([(60, 0.3, 0.27)])["d0"])
    plan = Resampling(resamples=400)
    assert 0.01 < test(old, new, plan) == test(old[::-1], new[::-1], plan) == test(new, old, plan) < 0.99


@settings(max_examples=40)
@given(st.integers(5, 12), st.sampled_from([2, 15]), st.sampled_from([20, 3_000]), st.sampled_from([0.3, 0.4, 0.45]))
def test_better_never_stands_beside_an_overall_loss_without_naming_it(count, small, large, rate):
    found = judged(drawn([(large, 0.3, rate), *[(small, 0.5, 0.1)] * count]))
    if found.outcome == "better" and found.overall.gain < 0:
        assert f"LAS falls by {-found.overall.gain:.2f} points" in found.verdict


def test_a_win_in_most_domains_names_the_overall_loss():
    found = judged(drawn([(3_000, 0.3, 0.45), *[(15, 0.5, 0.1)] * 10]))
    assert found.outcome == "better"
    assert "Over all words, however, LAS falls by" in found.verdict


def test_a_table_of_scores_names_a_mean_of_the_other_sign():
    result = parsuite.compare_scores({"old": [70] * 14, "new": [10, *np.linspace(71, 72, 13)]}, "old")
    assert result.systems["new"].outcome == "better"
    assert "but its mean gain is -2.89" in result.verdict


def test_tiny_domains_cannot_decide():
    result = compared(drawn([(300, 0.25, 0.4), *[(1, 0.8, 0.2)] * 8]))
    found = result.systems["new"]
    assert found.outcome == "worse"
    assert [each.random_weight for each in found.meta.studies.values()] == pytest.approx([100, *[0] * 8])
    assert any("Too small to weigh alone" in note for note in result.notes)


def test_enough_tiny_domains_count_as_one():
    found = judged(drawn([(50, 0.4, 0.2), (50, 0.4, 0.2), *[(3, 0.4, 0.2)] * 5]))
    assert found.meta.studies["the 5 small domains together"].random_weight > 0
    assert "across the 2 larger domains and the small ones taken as one: it wins 3 and loses 0" in found.verdict


@settings(max_examples=25)
@given(st.lists(st.tuples(st.just(40), st.just(0.3), st.sampled_from([0.2, 0.25, 0.3])), min_size=2, max_size=5))
def test_with_seeds_the_gains_the_forest_and_the_sentence_agree(domains):
    found = judged(drawn(domains, seeds=3))
    for name, gain in found.domains.items():
        assert np.sign(gain.ci).tolist() == np.sign(found.meta.studies[name].ci).tolist()
    assert (found.outcome == "unclear") == (math.prod(found.meta.random.ci) < 0)


def test_effects_that_agree_by_chance_are_never_surer_than_z(cli, write):
    table = write("name,effect,se\nnews,0.10,0.5\nmail,0.11,0.5\nblog,0.12,0.5\n", "effects.csv")
    usual, asked = (
        cli("meta", table, "--format", "json", *more).json for more in ([], ["--interval", "knapp-hartung"])
    )
    assert usual["random"]["p"] == usual["random"]["z"]["p"] == pytest.approx(0.703, abs=0.001)
    assert usual["random"]["ci"] == usual["gumbel"]["interval"] == usual["random"]["z"]["ci"]
    assert not usual["notes"]
    assert asked["random"]["p"] == pytest.approx(0.00274, abs=1e-5)
    assert "too sure" in asked["notes"][0]


@pytest.mark.slow
def test_one_large_domain_does_not_pass_for_all():
    found = verdicts([1_000, 30, 20], spread=0.15, agreeing=False, reduction=0, trials=150)
    assert found["verdict"] <= 6 < found["rival"]
    assert found["coverage"] >= 93
