"""Whatever a program may pass in place of a path."""

import gzip
import io
import pickle
from dataclasses import replace

import pytest

import parsuite
from tests.support import CONLLX, TREEBANK


@pytest.mark.parametrize("text", [TREEBANK, CONLLX, "# global.columns = ID FORM NE\n1\tOslo\tB-LOC\n\n"])
def test_a_list_of_sentences_is_as_good_as_a_selection(text):
    corpus = parsuite.read(io.StringIO(text))
    assert parsuite.read(pickle.loads(pickle.dumps(list(corpus)))).to_conllu() == text


def test_a_list_of_sentences_keeps_its_multiword_tokens_through_a_model(model):
    corpus = parsuite.read(io.StringIO(TREEBANK))
    assert model.parse([corpus[1], corpus[0]]).to_conllu() == model.parse(corpus[1:2] + corpus[:1]).to_conllu()


def test_a_changed_sentence_is_taken_as_it_now_is():
    first, second = parsuite.read(io.StringIO(TREEBANK))
    changed = replace(first, words=(first[0]._replace(head=0),))
    assert [each.forms for each in parsuite.read([changed, second])] == [["Dogs"], second.forms]


@pytest.mark.parametrize(
    "opened",
    [
        lambda: io.StringIO("\ufeff" + TREEBANK.replace("\n", "\r\n")),
        lambda: io.BytesIO(TREEBANK.encode("utf-16")),
        lambda: io.BytesIO(gzip.compress(TREEBANK.encode())),
    ],
)
def test_an_open_file_is_read_like_its_path(opened):
    assert parsuite.read(opened()).to_conllu() == TREEBANK
    assert parsuite.read([opened(), opened()]).to_conllu() == 2 * TREEBANK
    assert len({frame.file for frame in parsuite.read([opened(), opened()])._sentences.frames}) == 2
    assert parsuite.check(opened()).files[0].sentences == 2


def test_models_and_parses_go_through_open_files(model):
    model.save(saved := io.BytesIO())
    saved.seek(0)
    parsuite.load(saved).parse_file(io.StringIO("Great food."), output := io.StringIO())
    assert output.getvalue() == model.parse_text("Great food.").to_conllu()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: parsuite.read(TREEBANK * 20), "io.StringIO"),
        (lambda model: parsuite.read("x" * 5_000), "no such file"),
        (lambda model: parsuite.read(TREEBANK.encode()), "Expected sentences"),
        (lambda model: parsuite.load(io.StringIO("")), "'rb'"),
        (lambda model: parsuite.check([["a"]]), "Expected a path"),
        (lambda model: parsuite.evaluate("sample:dev", model="model.parsuite"), "parsuite.load"),
        (lambda model: model.segment("λ").write(io.TextIOWrapper(io.BytesIO(), "cp1252")), "utf-8"),
        (lambda model: parsuite.load(3), "Expected a path"),
        (lambda model: model.save(io.StringIO()), "'wb'"),
        (lambda model: model.parse(io.StringIO("A b.")), "parse_file"),
        (lambda model: model.parse_file("sample:dev", None), "Expected a path"),
        (lambda model: parsuite.compare_scores({"a": [1, 2], "b": [1]}, "a"), "one for each dataset"),
        (lambda model: parsuite.compare_scores({"a": 1, "b": 2}, "a"), "Give the scores as"),
    ],
)
def test_anything_else_is_told_what_to_pass(model, call, message):
    with pytest.raises(parsuite.ParsuiteError, match=message):
        call(model)


def test_scores_may_be_lists():
    lists = {"old": [80, 81, 79.5], "new": [81, 83, 80]}
    named = {system: {f"dataset {at}": each for at, each in enumerate(some, 1)} for system, some in lists.items()}
    assert parsuite.compare_scores(lists, "old").to_dict() == parsuite.compare_scores(named, "old").to_dict()


def test_the_paperwork_and_system_files_of_a_folder_are_no_text(write):
    for name in ("README.zh-CN.md", "LICENSE.md.txt", "desktop.ini", "Thumbs.db", "~$a.xlsx", "_SUCCESS"):
        write("Nothing", f"texts/{name}")
    folder = write("Renew", "texts/license.renewal.txt").parent
    assert parsuite.read(folder).column("form") == ["Renew"]
