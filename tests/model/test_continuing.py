import pytest

import parsuite
from tests.support import conllu


def test_new_labels_are_learnt_and_old_skill_is_kept(cli, model, model_file, gold, write, tmp_path):
    new = write(conllu("lol/SLANG/3/discourse:laugh we/PRON/3/nsubj won/VERB/0/root") * 10)
    data = cli("train", new, "--from", model_file, "--dev", new, "-o", "next.parsuite", "--format", "json").json["data"]
    assert data["dev_upos_before"] < data["dev_upos"] == 100
    assert data["continued_from"] == model.info.data["fingerprint"]
    continued = parsuite.load(tmp_path / "next.parsuite")
    word = continued.parse([["lol", "we", "won"]])[0][0]
    assert (word.upos, word.head, word.deprel) == ("SLANG", 3, "discourse:laugh")
    before, after = (parsuite.evaluate(gold, model=each).overall for each in (model, continued))
    assert after.las > before.las - 3
    assert after.lemmas > before.lemmas - 3


def test_more_data_helps(gold):
    first = parsuite.train(parsuite.read("sample:train")[:60])
    second = parsuite.train("sample:dev", from_model=first)
    assert parsuite.evaluate(gold, model=second).overall.las > parsuite.evaluate(gold, model=first).overall.las + 3


def test_the_kind_of_parser_cannot_change(model):
    with pytest.raises(parsuite.UsageError, match="has the parser mst2"):
        parsuite.train("sample:dev", from_model=model, parser="mst1")
