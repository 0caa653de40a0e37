from dataclasses import replace

import numpy as np
import pytest

import parsuite
from tests.support import SAMPLE, conllu, crossing_pairs, is_tree


def learnt(model, tmp_path):
    """Everything that a model has learnt, as bytes."""
    replace(model._trained, settings={}, data={}).save(tmp_path / "learnt")
    return (tmp_path / "learnt").read_bytes()


def heads(sentence):
    return [word.head for word in sentence]


@pytest.mark.parametrize(
    ("parser", "update"),
    [("mst2", "pa"), ("mst2", "mira"), ("mst1", "perceptron"), ("transition", "pa"), ("stacked", "pa")],
)
def test_each_parser_and_rule_learns_the_sample(parser, update):
    model = parsuite.train("sample:train", parser=parser, update=update)
    scores = parsuite.evaluate("sample:dev", model=model).overall
    assert scores.upos > 84
    assert scores.las > 70


def weights_in_use(model):
    """Count those of the tagger and the parser. The other parts are the same in a fast model."""

    def count(state):
        if isinstance(state, dict | list | tuple):
            return sum(map(count, state.values() if isinstance(state, dict) else state))
        return np.count_nonzero(state) if isinstance(state, np.ndarray) else 0

    state = model._trained.predictor.state()
    return count([state["tagger"], state["parser"]])


def test_a_fast_model_is_smaller_and_stays_fast_when_it_goes_on(model, gold, tmp_path):
    fast = parsuite.train("sample:train", fast=True)
    assert weights_in_use(fast) < 0.7 * weights_in_use(model)
    assert len(learnt(fast, tmp_path)) < len(learnt(model, tmp_path))
    assert parsuite.evaluate("sample:dev", model=fast).overall.las > 70
    assert parsuite.train(gold[:10], from_model=fast).info.settings["fast"]
    with pytest.raises(parsuite.UsageError, match="Leave out --fast"):
        parsuite.train(gold[:10], from_model=model, fast=True)


@pytest.mark.parametrize("options", [{}, {"parser": "stacked", "rlrs": 4, "epochs": 2}])
def test_one_seed_gives_one_model_for_any_jobs(tmp_path, options):
    one, three, other = (parsuite.train("sample:dev", seed=s, jobs=j, **options) for s, j in [(5, 1), (5, 3), (6, 1)])
    assert learnt(one, tmp_path) == learnt(three, tmp_path) != learnt(other, tmp_path)


def test_unit_weights_equal_no_weights(model, tmp_path):
    assert learnt(parsuite.train("sample:train", weights=[1] * 360), tmp_path) == learnt(model, tmp_path)


def test_a_zero_weight_equals_leaving_the_sentence_out(gold, tmp_path):
    weights = np.arange(len(gold)) % 3
    without = parsuite.train(gold.select(np.flatnonzero(weights)), weights=weights[weights > 0])
    assert learnt(parsuite.train(gold, weights=weights), tmp_path) == learnt(without, tmp_path)


@pytest.mark.parametrize(
    ("update", "parser"), [("perceptron", "mst2"), ("pa", "mst2"), ("mira", "mst2"), ("pa", "transition")]
)
@pytest.mark.parametrize("winner", [0, 1])
def test_weights_decide_tags_heads_and_labels(write, update, parser, winner):
    rivals = ["a/X/2/one b/Y/0/root", "a/P/0/root b/Q/1/two"]
    weights = np.repeat([1, 0.02] if winner == 0 else [0.02, 1], 20)
    model = parsuite.train(write(conllu(*np.repeat(rivals, 20))), weights=weights, update=update, parser=parser)
    assert model.parse([["a", "b"]])[0].words == parsuite.read(write(conllu(rivals[winner])))[0].words


def test_the_targets_annotation_is_never_read(gold, model, tmp_path):
    blank = parsuite.read([sentence.forms for sentence in gold])
    full, bare = (parsuite.train("sample:train", target=target, weights="ppl") for target in (gold, blank))
    assert learnt(full, tmp_path) == learnt(bare, tmp_path) != learnt(model, tmp_path)


@pytest.mark.parametrize("parser", ["mst1", "mst2", "transition", "stacked"])
def test_crossing_arcs_are_learnt(write, parser):
    treebank = parsuite.read(write(conllu("a/A/3/x b/B/4/y c/C/0/root d/D/3/z") * 20))
    found = heads(parsuite.train(treebank, parser=parser).parse(treebank)[0])
    assert found == [3, 4, 0, 3]
    assert crossing_pairs(found)


@pytest.mark.parametrize("parser", ["mst2", "transition"])
def test_partly_annotated_sentences_teach_what_they_have(write, parser):
    rows = [line.split("\t") for line in (SAMPLE / "train.conllu").read_text().split("\n")]
    for number, row in enumerate(rows):
        for column in [(3,), (4,), (6, 7), (7,), ()][number % 5] if len(row) == 10 else ():
            row[column] = "_"
    model = parsuite.train(write("\n".join(map("\t".join, rows))), parser=parser)
    output = model.parse(parsuite.read("sample:dev"))
    assert "_" not in output.column("upos") + output.column("deprel")
    assert parsuite.evaluate("sample:dev", output).overall.las > 62


@pytest.mark.parametrize(
    ("sentence", "predicts"),
    [
        ("a/X/0/root", ["upos", "head", "deprel"]),
        ("a/X b/Y", ["upos"]),
        ("a/_/2 b/_/0", ["head"]),
        ("a/X/0/ROOT b/X/0/ROOT c/X/2/ROOT", ["upos", "head", "deprel"]),
    ],
)
def test_a_single_sentence_is_enough(write, sentence, predicts):
    model = parsuite.train(write(conllu(sentence)))
    assert model.info.predicts == predicts
    found = heads(model.parse([["new", "words", "here"]])[0])
    assert is_tree(found) if "head" in predicts else found == [None] * 3


@pytest.mark.parametrize(("content", "message"), [("", "no sentences"), (conllu("a b"), "no tags or heads")])
def test_nothing_to_learn_is_said(write, content, message):
    with pytest.raises(parsuite.InputError, match=message):
        parsuite.train(write(content))


def test_the_fingerprint_follows_the_data_and_not_the_file(gold, write):
    def fingerprint(source):
        return parsuite.train(source, parser="none", epochs=1).info.data["fingerprint"]

    assert fingerprint(gold) == fingerprint(write(gold.to_conllu().replace("\n", "\r\n"))) != fingerprint(gold[1:])
