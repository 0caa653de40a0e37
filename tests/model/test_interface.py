"""A new kind is one row in the table of kinds, and then works wherever a model does."""

import numpy as np
import pytest

import parsuite
from parsuite.adapt.teacher import text as teaching_text
from parsuite.model.registry import KINDS
from tests.model import baseline_kind
from tests.support import is_tree

TREEBANK = parsuite.read("sample:train")[::4]


@pytest.fixture
def baseline(monkeypatch):
    monkeypatch.setitem(KINDS, "baseline", baseline_kind.ROW)
    return parsuite.train(TREEBANK, kind="baseline")


def test_it_is_saved_and_loaded_and_parses_with_confidences(baseline, cli, monkeypatch):
    baseline.save("saved")
    [sentence] = parsuite.load("saved").parse_text("the xyzzy.", confidence=True)
    assert [(word.upos, word.head, word.confidence["upos"]) for word in sentence] == [
        ("DET", 2, 0.9),
        ("UNSEEN", 3, 0.1),
        ("PUNCT", 0, 0.9),
    ]
    assert cli("info", "saved", "--format", "json").json["settings"]["kind"] == "baseline"
    monkeypatch.delitem(KINDS, "baseline")
    assert "Upgrade parsuite" in cli("parse", "saved", "sample:test").err


def test_it_votes_beside_another_kind(baseline, model, gold, tmp_path):
    for weights, winner in (([5, 1], baseline), ([1, 5], model)):
        parsuite.ensemble([baseline, model], weights=weights).save(tmp_path / "vote")
        voted = parsuite.load(tmp_path / "vote").parse(gold, confidence=True)
        assert all(voted.column(name) == winner.parse(gold).column(name) for name in ("upos", "head"))


def test_it_teaches_another_kind_as_a_trained_model(baseline, gold, monkeypatch):
    for copies in ("_MOST_TARGET_COPIES", "_MOST_TREEBANK_COPIES"):
        monkeypatch.setattr(teaching_text, copies, 0)
    student = parsuite.adapt(TREEBANK, target=gold, teacher=baseline, kind="perceptron", effort="low", epochs=2)
    assert parsuite.evaluate(baseline.parse(gold), model=student).overall.uas > 80
    assert "UNSEEN" in student.parse(gold).column("upos")  # a label that the treebank lacks
    assert student.info.data["pseudo_labels_from"] == "a trained baseline"
    profile = student._trained.predictor.profile
    assert profile.counts.sum() == TREEBANK.word_count
    assert len(profile.pseudo_labelled) == len({tuple(each.forms) for each in gold})


def test_it_is_forecast_and_broken_down_by_known_words(baseline, gold):
    expected = parsuite.forecast(baseline, gold).overall
    known = np.isin(gold.column("form"), TREEBANK.column("form"))
    assert expected.confidences["upos"] == pytest.approx(100 * np.where(known, 0.9, 0.1).mean())
    assert expected.las < 5 < expected.uas < expected.upos
    by_model, by_treebank = (
        parsuite.evaluate(gold, model=baseline, **each).breakdown for each in ({"breakdown": True}, {"train": TREEBANK})
    )
    assert by_model.to_dict() == by_treebank.to_dict()


@pytest.mark.parametrize("method", [parsuite.self_train, parsuite.tri_train, parsuite.stack])
def test_the_methods_train_it(baseline, method, gold):
    parsed = method(TREEBANK, target="sample:raw", kind="baseline").parse(gold)
    assert all(is_tree([word.head for word in each]) for each in parsed)
    assert "UNSEEN" in parsed.column("upos")


def test_it_goes_on_training(baseline, gold):
    continued = parsuite.train(gold, from_model=baseline)
    assert "UNSEEN" not in continued.parse(gold + TREEBANK).column("upos")


def test_a_study_takes_it(baseline, tmp_path):
    study = tmp_path / "study.toml"
    study.write_text('sources.a = "sample:dev"\ntargets.b.test = "sample:test"\nmethods.c = { kind = "baseline" }')
    assert "train c, seed 0, from a" in [job.title for job in parsuite.plan_study(study).jobs]


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        (parsuite.adapt, {"target": "missing"}, "adapt does not work with a model of the kind baseline. Use another"),
        (parsuite.train, {"parser": "mst1"}, "--parser does not apply to a model of the kind baseline"),
    ],
)
def test_what_it_cannot_do_is_refused_before_anything_is_read(baseline, method, options, message):
    with pytest.raises(parsuite.UsageError, match=message):
        method("missing", kind="baseline", **options)
