"""What the studies of the lectures need: their baseline, other learners, and weights that pay."""

import logging

import pytest

import parsuite
from tests.support import real_corpus, real_file

TINY = parsuite.read("sample:dev")
QUICK = {"parser": "mst1", "epochs": 1, "fast": True, "lemmas": False}


def test_few_features_make_a_weaker_tagger(gold):
    few, usual = (parsuite.train(TINY, parser="none", few_features=few, runs=1) for few in (True, False))
    assert len(few._trained.predictor.tagger.layers[0].model.templates) == 6
    assert 50 < parsuite.evaluate(gold, model=few).overall.upos < parsuite.evaluate(gold, model=usual).overall.upos


def test_saved_learners_teach_what_they_know(model, model_file, gold):
    plain = parsuite.tri_train(TINY, target=gold, **QUICK)
    taught = parsuite.tri_train(TINY, target=gold, second=model, third=model_file, **QUICK)
    assert taught.info.data["rounds"][0]["attached_words"] == gold.word_count  # the two are one model
    assert parsuite.evaluate(gold, model=taught).overall.las > parsuite.evaluate(gold, model=plain).overall.las + 2


def test_a_learner_may_be_named_by_its_parser():
    model = parsuite.tri_train(TINY, target="sample:raw", second="mst2", third="transition", ensemble=True, **QUICK)
    assert [member["parser"] for member in model.info.settings["members"]] == ["mst1", "mst2", "transition"]
    with pytest.raises(parsuite.UsageError, match="Leave out --diversity"):
        parsuite.tri_train(TINY, target="sample:raw", second="mst2", diversity="bootstrap")


def test_a_study_sets_published_figures_beside_its_own(tmp_path):
    study = """
        sources.tiny = { files = "sample:train", domain = ["email", "news"], sample = 40 }
        targets.mixed = { test = "sample:test" }
        defaults = { parser = "none", epochs = 2 }
        methods = { plain = {}, few = { few_features = true } }
        published = { plain = { mixed = 80, email = 70 }, few = { email = 71.5 } }
    """
    (file := tmp_path / "study.toml").write_text(study)
    parsuite.run_study(file, tmp_path / "out", jobs=1)
    found = parsuite.load_study(tmp_path / "out")
    (problem,), (whole, _, few) = found.problems, found.published
    assert (whole.published, whole.score) == (80, problem.mean("plain", "upos"))
    assert few.published_gain == 1.5
    assert few.gain == problem.mean("few", "upos", "email") - problem.mean("plain", "upos", "email") != 0
    assert "Beside the published figures" in (tmp_path / "out" / "report.html").read_text("utf-8")
    file.write_text(study.replace("email = 70", "emails = 70"))
    with pytest.raises(parsuite.InputError, match="no target or domain 'emails'"):
        parsuite.plan_study(file, tmp_path / "other")


@pytest.mark.slow
def test_weights_gain_where_a_part_of_the_treebank_is_like_the_target(caplog):
    web = parsuite.read(real_corpus("ewt:dev"))
    target, flights, test = (
        parsuite.read(real_file(f"atis/en_atis-ud-{part}.conllu.gz")) for part in ("train", "dev", "test")
    )
    options = {"parser": "none", "features": False, "lemmas": False, "target": target}
    caplog.set_level(logging.INFO, "parsuite")
    plain, weighted = (parsuite.train(web + flights[:100], weights=name, **options) for name in ("none", "ppl"))
    assert "of the treebank is like the target" in caplog.text
    assert (
        parsuite.evaluate(test, model=weighted).overall.upos > parsuite.evaluate(test, model=plain).overall.upos + 0.5
    )
    parsuite.train(web, weights="ppl", epochs=1, **options)
    assert "expect no gain from weights" in caplog.text


@pytest.mark.slow
def test_weights_are_even_but_ordered_where_no_part_is_like_the_target():
    weights = parsuite.weights(real_corpus("gum:train"), target=real_corpus("ewt:train")).weights
    assert 1 < max(weights) / min(weights) < 1 + 1e-7
