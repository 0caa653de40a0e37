"""Studies of ready outputs and saved models, which train nothing."""

import json

import pytest

import parsuite
from tests.eval.compare.test_compare import treebank
from tests.support import conllu

STUDY = """
metrics = ["uas", "las"]
targets.one.test = "one.conllu"
targets.two.test = "two.conllu"
methods.old.outputs = { one = ["one-0.conllu", "one-1.conllu"], two = ["two-0.conllu", "two-1.conllu"] }
methods.new.outputs = { one = "one-2.conllu", two = "two-2.conllu" }
"""


def distinct(text):
    """Give each domain words of its own."""
    return "# newdoc id = ".join(each.replace("\tw\t", f"\t{each[:1]}\t") for each in text.split("# newdoc id = "))


@pytest.fixture
def study(write):
    for name, domains in (("one", "abc"), ("two", "defg")):
        write(distinct(treebank(domains=domains)), f"{name}.conllu")
        for seed, rate in enumerate([0.2, 0.2, 0.4]):
            write(distinct(treebank(rate, seed, domains)), f"{name}-{seed}.conllu")
    return write(STUDY, "study.toml")


def run(study, **options):
    return parsuite.run_study(study, study.parent / "out", jobs=1, **options)


@pytest.mark.slow
def test_the_first_verdict_is_over_the_domains_and_says_so(study):
    result, tables = run(study), study.parent / "out/tables"
    found = result.across.systems["new"]
    assert "new is worse than old across the 7 domains: it wins 0 and loses 7" in found.verdict
    assert found.domains["e"].ci == result.problems[1].comparison.systems["new"].domains["e"].ci
    assert [each.name for each in result.problems] == ["one", "two"]
    assert (tables / "paper.md").read_text().startswith("| system | a UAS | a LAS | b UAS")
    assert (tables / "paper-2.tex").read_text() == result.problems[1].comparison.paper_table.render("latex")


@pytest.mark.slow
def test_a_domain_that_two_targets_share_counts_once_and_is_cut_from_the_whole_output(study):
    text = 'targets.one.test = "one.conllu"\ntargets.b.test = { files = "one.conllu", domain = "b" }\n'
    study.write_text(text + 'methods.old.outputs = "one-0.conllu"\nmethods.new.outputs = "one-2.conllu"')
    whole, part = (result := run(study)).problems
    assert list(result.across.systems["new"].domains) == ["a", "b", "c"]
    assert part.mean("new", "las") == whole.mean("new", "las", "b")


def test_an_output_with_its_own_tokens_is_scored_as_eval_does_beside_a_saved_model(write, model_file):
    gold = write(conllu("Dogs/NOUN/3/nsubj do/AUX/3/aux bark/VERB/0/root", "Go/VERB/0/root"), "gold.conllu")
    theirs = write(conllu("Dogsdo/NOUN/2/nsubj bark/VERB/0/root Go/VERB/2/conj"), "theirs.conllu")
    text = f'seeds = [0, 1]\ntargets.t.test = "gold.conllu"\nmethods.ours.model = {json.dumps(str(model_file))}\n'
    (problem,) = run(write(text + 'methods.theirs.outputs = "theirs.conllu"', "study.toml")).problems
    assert problem.scores["theirs"][0].overall == parsuite.evaluate(gold, theirs).overall
    assert problem.scores["ours"][0].overall == parsuite.evaluate(gold, model=parsuite.load(model_file)).overall
    assert list(problem.scores["ours"]) == [0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"two-2.conllu"', '"one-2.conllu"', "methods.new.outputs: "),
        ('"one-1.conllu"', '"one-0.conllu"', "one file twice"),
        ('two = "two-2', 'tow = "two-2', "there is no target 'tow'"),
        ("methods.new.outputs", "methods.new.seeds = [3, 4]\nmethods.new.outputs", "one for each seed"),
        ("metrics =", "methods.plain = {}\nmetrics =", "`sources` is missing"),
        ("metrics =", 'methods.saved.model = "one.conllu"\nmetrics =', "methods.saved.model: "),
        ('"uas"', '"usa"', "metrics: "),
    ],
)
def test_a_fault_is_named_before_any_work(study, old, new, message):
    study.write_text(STUDY.replace(old, new))
    with pytest.raises(parsuite.InputError, match=message):
        run(study)
    assert not (study.parent / "out").exists()


@pytest.mark.slow
def test_results_of_other_code_are_named_and_kept(study, cli):
    assert not any(each.outdated for each in run(study).jobs)
    record = next((study.parent / "out/jobs").glob("*/job.json"))
    record.write_text(json.dumps(json.loads(record.read_text()) | {"code": ["other"]}))
    assert "Another build of parsuite computed 1 job" in cli("run", study, "-o", "out").out
    assert "1 to run" in cli("run", study, "-o", "out", "--refresh", "--dry-run").out
    assert not any(each.outdated for each in run(study, refresh=True).jobs)
    assert [each.parent.name for each in (study.parent / "out/superseded").glob("*/*.conllu")] == [
        f"{record.parent.name}-1"
    ]
