import numpy as np
import pytest

import parsuite
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.online import add_noise, corrupt, remove_noise
from parsuite.learn.table import MASKED, new_table
from parsuite.learn.templates import PartKind, compile_templates
from parsuite.learn.training import _noise
from tests.support import conllu, is_tree, learner_for


def learner_with(corruption, subspace=0.0):
    table = new_table(16)._replace(weights=np.random.default_rng(0).normal(size=2**16 + 18).astype(np.float32))
    noise = _noise(Hyperparameters(epochs=1, rate=1, corruption=corruption, dropout=0.3), table.weights)
    return learner_for(table, subspace=subspace, noise=noise)


def strengths(corruption, step=0):
    learner = learner_with(corruption)
    weights, features = learner.table.weights, np.tile(np.arange(2**16, dtype=np.uint32), (2, 1))
    before = weights.copy()
    add_noise(learner, features, step)
    found = weights / before
    remove_noise(learner, features)
    assert (weights == before).all()
    assert not learner.scratch.any()
    return found[: 2**16], before[: 2**16]


def test_the_adversary_removes_only_large_weights():
    found, weights = strengths("antagonistic")
    assert (found[abs(weights) < 0.98] == 1).all()
    assert (found[abs(weights) > 1.02] == 0).mean() == pytest.approx(0.3, abs=0.02)
    assert (found != strengths("antagonistic", step=1)[0]).any()


def test_zipfian_corruption_divides_by_zipfs_law():
    divisors = np.rint(1 / strengths("zipfian")[0])
    assert [(divisors == z).mean() for z in (1, 2, 3)] == pytest.approx([z**-3 / 1.202 for z in (1, 2, 3)], abs=0.005)


def test_a_subspace_lasts_and_keeps_the_bias():
    templates = compile_templates(["bias", "word.form"], PartKind("word", ("word",)), ["form"], new_table(16))
    features = np.tile(np.arange(1, 10_001, dtype=np.uint32), (2, 1))
    first, later = (corrupt(learner_with("none", 0.25), templates, features.copy(), step) for step in (0, 99))
    assert (first == later).all()
    assert (first == MASKED).mean(axis=1) == pytest.approx([0, 0.25], abs=0.02)


@pytest.mark.parametrize("parser", ["mst2", "transition"])
@pytest.mark.parametrize(
    "options", [{"rlrs": 4, "rlrs_share": 0.25}, {"corruption": "antagonistic"}, {"corruption": "zipfian"}]
)
def test_robust_learning_changes_the_model_but_not_its_size(parser, options):
    plain, robust = (
        parsuite.train("sample:dev", parser=parser, epochs=4, features=False, **each) for each in ({}, options)
    )
    for tables in zip(*map(weight_tables, (plain, robust)), strict=True):
        assert tables[0].shape == tables[1].shape
        assert (tables[0] != tables[1]).any()
    assert parsuite.evaluate("sample:test", model=robust).overall.las > 55


def weight_tables(model):
    parser = model._trained.predictor.parser
    return [
        part.table.weights
        for part in (
            model._trained.predictor.tagger.layers[0].model,
            parser.search or parser.transitions,
            parser.labeller.model,
        )
    ]


@pytest.mark.parametrize("parser", ["transition", "stacked"])
def test_the_other_parsers_save_continue_and_take_any_length(parser, gold, tmp_path):
    model = parsuite.train("sample:dev", parser=parser, epochs=3)
    model.save(tmp_path / "model")
    assert (
        parsuite.load(tmp_path / "model").parse(gold, confidence=True).to_conllu()
        == model.parse(gold, confidence=True).to_conllu()
    )
    continued = parsuite.train(gold[:40], from_model=model)
    for sentence in continued.parse([gold.column("form"), ["one"]]):
        assert is_tree([word.head for word in sentence])


def test_a_delexicalised_parser_reads_tags_alone_and_only_on_request(cli, gold, write, tmp_path):
    assert cli("train", "sample:train", "sample:dev", "--delexicalize").code == 0
    model = parsuite.load(tmp_path / "model.parsuite")
    foreign = parsuite.read(write(conllu(*(" ".join(f"zz/{word.upos}" for word in sentence) for sentence in gold))))
    assert model.parse(foreign, keep_tags=True).column("head") == model.parse(gold, keep_tags=True).column("head")
    scores = cli("eval", "sample:test", "--model", "model.parsuite", "--keep-tags", "--format", "json").json["overall"]
    assert (scores["upos"], scores["las"] > 70) == (None, True)
    assert "--keep-tags" in cli("parse", "model.parsuite", "sample:test").err
