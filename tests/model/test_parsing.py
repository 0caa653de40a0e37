from concurrent.futures import ThreadPoolExecutor

import pytest

import parsuite
from tests.support import CONLLX, TREEBANK, assert_valid, conllu, is_tree


def test_output_passes_the_official_validator(parsed, tmp_path):
    parsed.write(tmp_path / "parsed.conllu")
    assert_valid(tmp_path / "parsed.conllu")


def test_gold_annotation_is_never_read(model, gold, parsed):
    bare = model.parse([sentence.forms for sentence in gold])
    for name in ("lemma", "upos", "xpos", "feats", "head", "deprel"):
        assert bare.column(name) == parsed.column(name)


def test_only_annotation_changes(model, write):
    lines = model.parse(parsuite.read(write(TREEBANK))).to_conllu().split("\n")
    before = [line for line in TREEBANK.split("\n") if not line.startswith("2.1")]
    for old, new in zip(before, lines, strict=True):
        old, new = old.split("\t"), new.split("\t")
        assert (old[:2], old[9:]) == (new[:2], new[9:])
        assert new[8:9] in ([], ["_"])


def test_what_is_not_predicted_is_blank_unless_kept(write):
    treebank = parsuite.read(write(TREEBANK))
    model = parsuite.train(write(conllu("a/X/0/root b/X/1/dep"), "small.conllu"))
    assert {*model.parse(treebank).column("lemma"), *model.parse(treebank).column("xpos")} == {"_"}
    assert set(model.tag(treebank).column("head")) == {"_"}
    for name in ("lemma", "upos", "xpos", "feats"):
        assert model.parse(treebank, keep_tags=True).column(name) == treebank.column(name)
    assert model.tag(treebank, keep_tags=True, keep=["tree"]).to_conllu() == TREEBANK


def test_kept_tags_guide_the_parser(model, gold, parsed):
    guided = model.parse(gold, keep_tags=True)
    assert parsuite.evaluate(gold, guided).overall.las > parsuite.evaluate(gold, parsed).overall.las + 3


def test_conllx_is_parsed_in_its_own_shape(write):
    treebank = parsuite.read(write(CONLLX * 3))
    rows = [line.split("\t") for line in parsuite.train(treebank).parse(treebank[:1]).to_conllu().split("\n")[:3]]
    assert [row[3] for row in rows] == ["Art", "N", "Punc"]
    assert [row[6:] for row in rows[:2]] == [["2", "det", "_", "_"], ["0", "ROOT", "_", "_"]]


def test_a_very_long_sentence_gets_one_tree(model, gold):
    sentence = model.parse([gold.column("form")])[0]
    assert len(sentence) > 800
    assert is_tree([word.head for word in sentence])
    assert [word.deprel for word in sentence].count("root") == 1


def test_token_lists_are_accepted_and_strings_are_not(model, gold, parsed):
    assert model.parse(gold.to_tokenlists()).to_conllu() == parsed.to_conllu()
    assert len(model.parse([])) == 0
    for wrong in ("Great food.", ["Great", "food"]):
        with pytest.raises(parsuite.InputError, match="lists of tokens"):
            model.parse(wrong)


def test_threads_and_batches_do_not_change_the_result(model, gold, parsed, write, tmp_path):
    model.parse_file(write(gold.to_conllu() * 60), tmp_path / "out", jobs=3)
    assert (tmp_path / "out").read_text() == parsed.to_conllu() * 60
    with ThreadPoolExecutor(4) as pool:
        assert {each.to_conllu() for each in pool.map(model.parse, [gold] * 8)} == {parsed.to_conllu()}


def test_a_late_fault_leaves_the_old_output_whole(model, gold, write, tmp_path):
    output = write("old", "out")
    with pytest.raises(parsuite.TreebankError):
        model.parse_file(write(gold.to_conllu() * 30 + "1\tcut off\n"), output)
    assert output.read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["file.conllu", "out"]
