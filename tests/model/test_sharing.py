"""A saved model or classifier holds no word of the user's files."""

import io
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import parsuite
from parsuite import classify
from parsuite.corpus.text.word_keys import Rewrite

SECRETS = ["zelphira", "quornb", "zq1987", "clinic", "078-05", "vrx.", "xanthip"]
TEXT = "Xanthipa Zelphira Quornby wrote from zq1987@clinic.example today.\n"
ROWS = [
    ("1", "Xanthipa", "Xanthipa", "ADV", "2", "advmod"),
    ("2-3", "Quornby's", "_", "_", "_", "_"),
    ("2", "Quornby", "Quornby", "PROPN", "0", "root"),
    ("3", "'s", "'s", "PART", "2", "case"),
    ("4", "ZELPHIRAS", "Zelphira", "PROPN", "2", "flat"),
    ("5", "vrx.", "vrx.", "NOUN", "2", "nmod"),
    ("6", "078-05-1120", "078051120", "NUM", "5", "nummod"),
    ("7", "zq1987@clinic.example", "zq1987@clinic.example", "X", "2", "list"),
]
PRIVATE = "".join(
    f"{n}\t{form}\t{lemma}\t{tag}\t_\t_\t{head}\t{label}\t_\t_\n" for n, form, lemma, tag, head, label in ROWS
)


def secrets_in(saved, tmp_path):
    saved.save(tmp_path / "saved")
    with zipfile.ZipFile(tmp_path / "saved") as archive:
        content = b"".join(map(archive.read, archive.namelist())).lower()
    return [word for word in [*SECRETS, "078051"] if any(each.encode() in content for each in (word, word[::-1]))]


@pytest.mark.parametrize("route", ["treebank", "from", "annotated"])
def test_a_model_knows_private_words_without_holding_them(model, tmp_path, route):
    private = parsuite.read(io.StringIO((PRIVATE + "\n") * 3))
    if route == "treebank":
        trained = parsuite.train(parsuite.read("sample:dev") + private, abbreviations=["clinic."])
    elif route == "from":
        trained = parsuite.train(private, from_model=model)
    else:
        trained = parsuite.adapt("sample:dev", target=io.StringIO(TEXT * 9), annotated=private, effort="low")
    assert secrets_in(trained, tmp_path) == []
    found = parsuite.load(tmp_path / "saved").parse(private, keep=["upos", "xpos", "feats"])
    assert found.column("lemma")[3:6] == ["Zelphira", "vrx.", "078051120"]


def test_a_classifier_holds_no_term(tmp_path):
    documents = [classify.Document("Zelphira is well", "up"), classify.Document("Quornby is ill", "down")]
    for learner in ("l2-svm", "nn"):
        trained = classify.train(documents, target=[classify.Document(TEXT)], method="self-training", learner=learner)
        assert secrets_in(trained, tmp_path) == []
        assert classify.load(tmp_path / "saved").predict(["zelphira well", "quornby ill"]) == ["up", "down"]


def test_an_older_model_loses_its_words_when_it_is_saved_again(tmp_path):
    old = Path(__file__).parents[1] / "released" / "format-2" / "mst2.parsuite"
    parsuite.load(old).save(tmp_path / "new")
    holds = [b"council" in zipfile.ZipFile(path).read("content.json") for path in (old, tmp_path / "new")]
    parses = [
        parsuite.load(path).parse_text("The council didn't hire workers.").to_conllu()
        for path in (old, tmp_path / "new")
    ]
    assert (holds, parses[0]) == ([True, False], parses[1])


@given(*[st.text("abAB İıßΣς-", max_size=8)] * 2)
def test_a_rewrite_gives_its_result(word, result):
    assert Rewrite.between(word, result).apply(word) == result
