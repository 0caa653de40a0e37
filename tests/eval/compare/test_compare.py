import json

import numpy as np
import pytest

import parsuite
from tests.support import conllu

DOMAINS = "abcdef"


def treebank(error_rate=0.0, seed=0, domains=DOMAINS):
    """Thirty sentences a domain, each with nine dependents of its first word."""
    random, lines = np.random.default_rng(seed), []
    for domain in domains:
        for number in range(30):
            lines += [f"# newdoc id = {domain}{number}", f"# domain = {domain}"] * (number % 10 == 0)
            labels = np.where(random.random(9) < error_rate, "obj", "nsubj")
            lines.append(" ".join(["w/X/0/root", *(f"w/X/1/{label}" for label in labels)]))
    return conllu(*lines)


@pytest.fixture
def files(write):
    rates = {"gold": 0, "weak": 0.4, "strong": 0.2, "weak2": 0.4, "strong2": 0.2}
    return [write(treebank(rate, seed), f"{name}.conllu") for seed, (name, rate) in enumerate(rates.items())]


def test_a_clear_gain(cli, files):
    gold, weak, strong, *_ = files
    result = cli("compare", gold, weak, strong, "--domains", "--format", "json").json
    found = result["systems"]["strong"]
    scores = [parsuite.evaluate(gold, each, domains=True).domains["c"].las for each in (weak, strong)]
    assert result["baseline"] == "weak"
    assert [found["domains"]["c"][key] for key in ("baseline", "system")] == pytest.approx(scores)
    assert found["domains"]["c"]["error_reduction"] == pytest.approx(100 * (1 - (100 - scores[1]) / (100 - scores[0])))
    assert found["across"]["wilcoxon"]["p"] == found["across"]["sign"]["p"] == 2 / 2**6
    assert found["meta"]["random"]["ci"][0] < 50 < found["meta"]["random"]["ci"][1]
    assert found["meta"]["effect"]["unit"] == "percent"
    assert found["outcome"] == "better"
    assert "two models, not two methods" in result["verdict"]
    assert cli("compare", gold, weak, strong, "--domains").out.endswith(result["verdict"] + "\n")


@pytest.mark.parametrize("domains", [False, True])
def test_swapping_reverses_the_verdict(files, domains):
    gold, weak, strong, *_ = files
    one = parsuite.compare(gold, weak, strong, domains=domains).systems["strong"]
    other = parsuite.compare(gold, strong, weak, domains=domains).systems["weak"]
    assert (one.outcome, other.outcome) == ("better", "worse")
    assert one.p == pytest.approx(other.p)
    assert (1 - one.meta.random.estimate / 100) * (1 - other.meta.random.estimate / 100) == pytest.approx(1)


@pytest.mark.parametrize("which", [0, 1])
def test_a_system_against_itself(files, which):
    (found,) = parsuite.compare(files[0], files[which], files[which], domains=True).systems.values()
    tests = [*found.overall.tests.values(), *vars(found.across).values(), found.meta.fixed, found.meta.random]
    assert [test.p for test in tests] == [1] * 10
    assert (found.meta.random.estimate, found.overall.error_reduction, found.outcome) == (0, 0, "same")


def test_a_perfect_baseline(files):
    result = parsuite.compare(files[0], files[0], files[1], domains=True)
    assert result.systems["weak"].outcome == "worse"
    assert json.loads(result.render("json"))["systems"]["weak"]["overall"]["error_reduction"] is None


def test_five_domains_are_too_few_for_wilcoxon(write):
    gold, *systems = (write(treebank(rate, domains="abcde"), f"{rate}.conllu") for rate in (0, 0.4, 0.2))
    assert "0.0625" in " ".join(parsuite.compare(gold, *systems, domains=True).notes)


def test_seeds_are_given_together(cli, files):
    gold, weak, strong, weak2, strong2 = files
    result = cli(
        "compare", gold, f"old={weak},{weak2}", f"new={strong},{strong2}", "--domains", "--format", "json"
    ).json
    found = result["systems"]["new"]
    assert found["seeds"] == pytest.approx([parsuite.evaluate(gold, each).overall.las for each in (strong, strong2)])
    assert found["overall"]["system"] == pytest.approx(np.mean(found["seeds"]))
    assert "compares the methods" in result["verdict"]
    assert cli("compare", gold, weak, f"new={strong},{strong}").code == 2


def test_the_spread_of_seeds_can_outweigh_a_gain_in_every_domain(write, files):
    def runs(*rates):
        return [write(treebank(rate, seed=int(100 * rate)), f"{rate}.conllu") for rate in rates]

    result = parsuite.compare(files[0], {"a": runs(0.25, 0.4, 0.55)}, {"b": runs(0.15, 0.3, 0.45)}, domains=True)
    assert (result.systems["b"].across.sign.wins, result.systems["b"].outcome) == (6, "unclear")


def test_many_systems_get_ranks_and_holms_correction(files):
    result = parsuite.compare(*files[:4], domains=True)
    assert min(result.friedman.mean_ranks.items(), key=lambda each: each[1]) == ("strong", 1)
    assert result.systems["strong"].p_holm == pytest.approx(2 * result.systems["strong"].p)
    assert result.systems["weak2"].outcome == "unclear"


def test_documents_as_units(files, write):
    found = parsuite.compare(*files[:3], domains=True, unit="document").systems["strong"].domains["a"]
    assert found.tests["permutation"].p == found.tests["sign"].p == 2 / 2**3
    plain = write(conllu("a/X/0/root", "b/X/0/root"))
    with pytest.raises(parsuite.InputError, match="newdoc"):
        parsuite.compare(plain, plain, plain, unit="document")


def test_folders_are_paired_by_name(write, tmp_path):
    for folder, rate in (("gold", 0), ("one/out", 0.4), ("two/out", 0.2)):
        for domain in "ab":
            write(treebank(rate, domains=domain), f"{folder}/{domain}.conllu")
    result = parsuite.compare(*(tmp_path / name for name in ("gold", "one/out", "two/out")), domains=True)
    assert list(result.systems[str(tmp_path / "two/out")].domains) == ["a", "b"]


def test_a_metric_that_the_files_lack(cli, files):
    run = cli("compare", *files[:3], "--metric", "Lemmas")
    assert (run.code, "Choose --metric from" in run.err) == (1, True)


def test_the_test_set_that_a_gain_needs(cli, files):
    found = cli("sample-size", *files[:3], "--gain", "1", "--format", "json").json
    # Nine words a sentence, wrong independently with chances 0.4 and 0.2, out of ten.
    assert found["n"] == pytest.approx(2.8**2 * 100 * 9 * (0.24 + 0.16), rel=0.25)
    assert parsuite.gain_sample_size(*files[:3], gain=2).n == pytest.approx(found["n"] / 4, abs=1)


def test_intervals_of_scores(files):
    result = parsuite.evaluate(files[0], files[1], domains=True, intervals=True)
    low, high = result.overall.intervals["las"]
    assert low < result.overall.las < high
    assert high - low == pytest.approx(2 * 1.96 * 10 * (9 * 0.24 / 180) ** 0.5, rel=0.2)
    assert result.domains["a"].intervals["upos"] == (100, 100)
    assert np.diff(result.macro.intervals["las"]) < np.diff(result.domains["a"].intervals["las"])


def test_breakdowns(write):
    gold = write(conllu("a/DET/2/det b/NOUN/3/nsubj c/VERB/0/root d/NOUN/3/obj"), "gold")
    system = write(conllu("a/DET/3/det b/NOUN/3/obj c/VERB/0/root d/ADJ/3/obj"), "system")
    found = parsuite.evaluate(gold, system, train=[["a", "b", "c"]]).breakdown.to_dict()
    assert found["relations"]["obj"] == {"gold": 1, "system": 2, "precision": 50, "recall": 100, "f1": 200 / 3}
    assert found["arc_lengths"]["1"] == {"gold": 3, "system": 2, "precision": 50, "recall": 100 / 3, "f1": 40}
    assert found["sentence_lengths"] == {"1-10": {"words": 4, "upos": 75, "uas": 75, "las": 50}}
    assert found["vocabulary"]["unknown"] == {"words": 1, "upos": 0, "uas": 100, "las": 100}
    assert found["confusions"]["deprel"] == [{"gold": "nsubj", "system": "obj", "count": 1}]


def test_a_model_knows_its_training_words(model):
    assert list(parsuite.evaluate("sample:train", model=model, breakdown=True).breakdown.vocabulary) == ["known"]


def test_an_unchanged_domain_does_not_hide_a_gain_in_the_others(write):
    gold, same = write(treebank(domains="abcdefghijk"), "gold"), treebank(0.4, domains="k")
    old, new = (write(treebank(rate, domains="abcdefghij") + same, str(rate)) for rate in (0.4, 0.3))
    (found,) = parsuite.compare(gold, old, new, domains=True).systems.values()
    assert found.outcome == "better"
    assert found.meta.studies["k"].fixed_weight < 10


def test_a_models_output_equals_itself(parsed):
    assert parsuite.evaluate(parsed, parsed).overall.blex == 100


def test_sentences_that_agree_are_ties_though_the_tokens_differ_elsewhere(write):
    gold, output = (conllu("a/X/0/root b/X/1/x") + treebank(rate) for rate in (0, 0.3))
    other = output.replace(conllu("a/X/0/root b/X/1/x"), conllu("ab/X/0/root"))
    result = parsuite.compare(write(gold, "gold"), write(output, "one"), write(other, "other"))
    assert result.systems["other"].overall.tests["sign"].ties == 180


def test_another_label_for_the_root_is_pointed_out(cli, write):
    assert "'ROOT'" in cli("eval", write(conllu("a/X/0/root"), "gold"), write(conllu("a/X/0/ROOT"))).err


@pytest.mark.parametrize("order", [1, -1])
def test_a_metric_that_only_one_side_has_is_left_out(model, gold, parsed, caplog, order):
    result = parsuite.compare(gold, *[parsed, model.tag(gold)][::order], metric="upos", metrics="upos,las")
    assert result.paper_table is not None
    assert "LAS is left out" in caplog.text


def test_a_system_may_have_more_seeds_than_one_name_could_hold(cli, parsed):
    names = [f"roberta-adapted-test-seed-{seed}.conllu" for seed in range(10)]
    for name in names:
        parsed.write(name)
    assert cli("compare", "sample:test", names[0], "new=" + ",".join(names), "--resamples", 100).code == 0
