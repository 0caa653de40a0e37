import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

import parsuite
from benchmarks.weighters import shifted_texts
from parsuite.adapt.settings import WEIGHTERS as METHODS
from parsuite.adapt.settings import Shaping
from parsuite.adapt.weights import densities
from parsuite.adapt.weights import sentences as weighing
from parsuite.adapt.weights import shaping as weight_shaping
from tests.support import conllu


@pytest.mark.parametrize("method", ["classifier", "lsi", "kmm", "kliep"])
def test_a_known_density_ratio_is_recovered_from_text(method):
    source, target, log_ratios = shifted_texts(2_000)
    assert spearmanr(parsuite.weights(source, target=target, method=method).weights, log_ratios).statistic >= 0.8


@pytest.mark.parametrize("estimate", [densities.by_kernel_mean_matching, densities.by_kliep])
def test_kernel_methods_recover_a_ratio_that_no_line_can(estimate):
    random = np.random.default_rng(0)
    source, target = random.normal(0, 1, (1_500, 2)), random.normal(0, 0.6, (1_500, 2))
    assert spearmanr(estimate(source, target, 0), -(source**2).sum(axis=1)).statistic >= 0.8


@pytest.mark.parametrize("method", ["ppl", "ppl-ratio", "classifier", "ppl-tags"])
def test_the_targets_domain_comes_first(gold, method):
    source = parsuite.read("sample:train")
    target = [sentence for sentence in gold if "= recipes" in " ".join(sentence.comments)]
    found = parsuite.weights(source, target=target, method=method)
    assert roc_auc_score([name.startswith("recipes") for name in found.sent_ids], found.weights) >= 0.75


@pytest.mark.parametrize("method", METHODS)
def test_every_method_takes_tiny_input_and_ignores_the_targets_annotation(gold, method):
    for source, target in ((gold[:1], gold[1:2]), (gold[:30], gold[30:33])):
        full, bare = (
            parsuite.weights(source, target=each, method=method).weights for each in (target, [s.forms for s in target])
        )
        assert full == bare
        assert np.mean(full) == pytest.approx(1)


def test_counted_words_are_weighted_by_their_bins():
    source, target = [["wer", "?"], ["ja"], ["nein"], ["gut", ","]], [["Wer", "?"], ["wer", ",", "ich"], ["ok"]]
    found = parsuite.weights(source, target=target, method="wh", wh_words="wer,was").weights
    assert found[0] / found[1] == pytest.approx((3 / 2) / (2 / 4))
    found = parsuite.weights(source, target=target, method="commas").weights
    assert found[3] / found[0] == pytest.approx((2 / 2) / (3 / 4))


def test_a_sentence_is_drawn_towards_its_document(write, monkeypatch):
    source = write(conllu("# newdoc", "a a", "b c", "# newdoc", "d d", "b c"))
    monkeypatch.setattr(weighing, "bounded", lambda likeness, strength: likeness)
    alone, drawn = (parsuite.weights(source, target=[["a", "a"]], context=share).weights for share in (0, 0.5))
    assert alone[1] == pytest.approx(alone[3])
    assert drawn[1] / drawn[3] == pytest.approx((alone[0] / alone[2]) ** 0.25)


@pytest.mark.parametrize("power", [0.5, 1, 4])
def test_a_part_that_stands_out_counts_about_ten_times_whatever_the_scale(power):
    bulk = np.random.default_rng(0).lognormal(0, 0.3, 950)
    likeness = np.append(bulk, 50 * bulk[:50]) ** power
    weights = weight_shaping.bounded(likeness)
    assert weights[950:] == pytest.approx(10, abs=0.01)
    assert np.median(weights[:950]) < 1.1
    assert np.all(np.diff(weights[np.argsort(likeness)]) >= 0)


def test_equal_likeness_gives_equal_weights():
    assert np.ptp(weight_shaping.bounded(np.array([0.3, 0.1 + 0.2, 0.3]))) == pytest.approx(0)


@pytest.mark.parametrize("method", ["ppl", "ppl-ratio", "classifier", "lsi", "kmm", "kliep"])
def test_a_narrow_target_does_not_take_all_the_weight(method):
    flights = [["show", "me", "flights", "to", city] for city in ("Boston", "Denver", "Dallas", "Oakland")] * 3
    source = [*(sentence.forms for sentence in parsuite.read("sample:dev")), *flights]
    weights = np.array(parsuite.weights(source, target=flights * 20, method=method).weights)
    assert weights[-12:].min() > 3 * np.median(weights)
    assert weights.max() <= 10 * weights.min()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"quantiles": 2}, [1, 0, 2, 1, 2]),
        ({"clip": 1}, [1, 0, 1, 1, 1]),
        ({"clip": 2}, [1, 0, 6, 2, 3]),
        ({"keep_share": 0.5}, [0, 0, 10, 0, 3]),
        ({"keep_share": 0.75, "quantiles": 1}, [0, 0, 1, 1, 1]),
    ],
)
def test_shaping(options, expected):
    shaped = weight_shaping.shaped(np.array([1.0, 0, 10, 2, 3]), Shaping(**options))
    assert shaped == pytest.approx(np.array(expected) / np.mean([each for each in expected if each]))


def test_printed_weights_are_those_that_training_uses(cli):
    options = ["--target", "sample:raw", "--quantiles", "4", "--keep-share", "0.5"]
    run = cli("weights", "sample:dev", "--method", "classifier", *options, "-o", "weights.csv")
    assert all(
        text in run.out for text in ("Most like the target", "Least like it", "Effective sample size: 50 of 120")
    )
    cli("train", "sample:dev", "--weights", "classifier", *options, "-o", "named")
    cli("train", "sample:dev", "--weights", "weights.csv", "-o", "filed")
    named, filed = (cli("info", name, "--format", "json").json["data"] for name in ("named", "filed"))
    assert (named["fingerprint"], named["sentences"]) == (filed["fingerprint"], 60)
    assert named["effective_sample_size"] == pytest.approx(filed["effective_sample_size"])


def test_the_targets_tags_are_read_only_on_request(cli, write):
    source = write(conllu("a/ADJ/2/amod n/NOUN/0/root", "n/NOUN/0/root a/ADJ/1/amod") * 10, "source")
    target = write(conllu("x/NOUN y/ADJ") * 5, "target")
    command = ["train", source, "--target", target, "--weights", "ppl", "--keep-share", "0.5"]
    assert "--target-tags" in cli(*command, "--delexicalize").err
    assert cli(*command, "--target-tags").code == 2
    assert cli(*command, "--delexicalize", "--target-tags").code == 0
    assert parsuite.weights(
        source, target=target, method="ppl-tags", target_tags=True, keep_share=0.5
    ).weights == pytest.approx([0, 1] * 10)
