import bz2
import gzip
import io
import lzma
import sys

import conllu as conllu_package
import pytest

import parsuite
from tests.support import CONLLX, SAMPLE, TREEBANK, conllu, real_corpus, real_file

FIRST, SECOND = (sentence + "\n\n" for sentence in TREEBANK.strip().split("\n\n"))
SAME_AS_CLEAN = {
    "clean": TREEBANK,
    "crlf": TREEBANK.replace("\n", "\r\n"),
    "cr": TREEBANK.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + TREEBANK,
    "joined with marks": "\ufeff" + FIRST + "\ufeff" + SECOND,
    "utf-16": TREEBANK.encode("utf-16"),
    "utf-16, big end first": ("\ufeff" + TREEBANK).encode("utf-16-be"),
    "no final newline": TREEBANK.rstrip(),
    "many blank lines": "\n\n" + TREEBANK.replace("\n\n", "\n \t\n\n\n"),
    "gzip": gzip.compress(TREEBANK.encode()),
    "bzip2": bz2.compress(TREEBANK.encode()),
    "xz": lzma.compress(TREEBANK.encode()),
    "spaces for tabs": TREEBANK.replace("\t", "   "),
    "trailing tabs": TREEBANK.replace("\t_\n", "\t_\t\n"),
    "empty cells": TREEBANK.replace("RB\t_", "RB\t"),
}


@pytest.mark.parametrize("content", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_ordinary_forms_read_like_the_clean_file(write, content):
    assert parsuite.read(write(content, "misleading.txt")).to_conllu() == TREEBANK


def test_standard_input_may_be_compressed(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(TREEBANK.encode()))))
    assert parsuite.read("-").to_conllu() == TREEBANK


def test_another_encoding_is_never_guessed(write):
    path = write(TREEBANK.encode("latin-1"))
    with pytest.raises(parsuite.InputError, match=r"file\.conllu:13: .*--encoding"):
        parsuite.read(path)
    assert parsuite.read(path, encoding="latin-1").to_conllu() == TREEBANK


@pytest.mark.parametrize("form", ["_", "#tag", "10 000", "a  b", "a\u2028b", "a\x85b", "a\x0cb", "x" * 500])
def test_odd_forms_are_ordinary_words(write, form):
    text = conllu("a/X/0/root ?/X/1/dep").replace("?", form)
    corpus = parsuite.read(write(text))
    assert corpus[0].forms == ["a", form]
    assert corpus.to_conllu() == text


def test_a_blank_head_is_not_the_root(write):
    assert [word.head for word in parsuite.read(write(conllu("a/X/0/root b/X")))[0]] == [0, None]


@pytest.mark.parametrize(
    "text",
    [
        CONLLX,
        "1\tA\ta\tX\tX\t_\t0\troot\n\n",
        "1\tA\ta\tX\tX\t_\t0\troot\t_\t_\tmore\tand more\n\n",
        "# global.columns = ID FORM HEAD UPOS PARSEME:MWE\n1\tA\t0\tX\t*\n\n",
    ],
)
def test_other_layouts_come_back_in_their_own_shape(write, text):
    corpus = parsuite.read(write(text))
    assert corpus.to_conllu() == text
    assert 0 in [word.head for word in corpus[0]]
    assert corpus[0][-1].upos in ("X", "Punc")


@pytest.mark.parametrize("text", ["ID FORM\n1 a\n", "ID UPOS FORM\n1\tX a\n", "ID UPOS FORM\n1 X a\n"])
def test_spaces_stand_for_tabs_in_a_narrow_file_too(write, text):
    assert parsuite.read(write("# global.columns = " + text)).column("form") == ["a"]


def test_every_fault_is_listed_with_its_line(write):
    gap = conllu("a/X/0/root b/X/1/dep").replace("2\tb", "3\tb")
    joined = conllu("a/X/0/root").rstrip() + "\n" + conllu("b/X/0/root")
    path = write(conllu("a/X/2/dep b/X/1/dep", "a/X/14/dep", "fine/X/0/root") + gap + joined)
    with pytest.raises(parsuite.TreebankError, match="--skip-invalid") as caught:
        parsuite.read(path)
    expected = {1: "cycle", 4: "HEAD is 14, but the sentence has 1 word", 9: "ID is 3", 12: "blank line"}
    assert [problem.line for problem in caught.value.problems] == list(expected)
    assert all(expected[problem.line] in problem.message for problem in caught.value.problems)
    assert parsuite.read(path, skip_invalid=True).column("form") == ["fine"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (bytes(range(256)) * 8, "binary"),
        (gzip.compress(TREEBANK.encode(), mtime=0)[:-20], "cut short"),
        (TREEBANK + "1\t" + "x" * 1_400_000, r":\d+: this line is over 1 MB"),
        ("# sent_id = 1\n" + conllu("a " * 100_001), ":2: this sentence has more than 100,000 words"),
    ],
    ids=["binary", "cut archive", "long line", "long sentence"],
)
def test_unusable_files_get_one_clear_error(write, content, message):
    with pytest.raises(parsuite.InputError, match=message):
        parsuite.read(write(content))


def test_tokenised_text_has_a_sentence_a_line(write):
    corpus = parsuite.read(write("# is  a\tword\n\n2 cats\n"), input_format="tokens")
    assert [sentence.forms for sentence in corpus] == [["#", "is", "a", "word"], ["2", "cats"]]


def test_a_folder_stands_for_its_treebanks(write, tmp_path):
    write(FIRST, "a.conllu"), write(SECOND, "deeper/b.conllu"), write("About this.", "README.md")
    assert parsuite.read(tmp_path).to_conllu() == TREEBANK


def test_token_lists_agree_with_the_conllu_package():
    expected = conllu_package.parse((SAMPLE / "train.conllu").read_text())
    corpus = parsuite.read("sample:train")
    assert corpus.column("form") == [t["form"] for sentence in expected for t in sentence if isinstance(t["id"], int)]
    assert corpus.to_tokenlists() == list(expected)
    assert parsuite.read(expected).to_conllu() == corpus.to_conllu()


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz"])
def test_what_is_written_reads_back(tmp_path, gold, suffix):
    gold.write(tmp_path / f"out{suffix}")
    assert parsuite.read(tmp_path / f"out{suffix}").to_conllu() == (SAMPLE / "test.conllu").read_text()


@pytest.mark.parametrize("name", ["ewt:dev", "gum:dev"])
def test_real_treebanks_come_back_byte_for_byte(name):
    data = real_corpus(name).read_bytes()
    assert parsuite.read(name).to_conllu().encode() == (gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data)


def test_the_valid_cases_of_the_official_tools_come_back_byte_for_byte():
    for path in real_file("../reference/conllu-cases/valid").iterdir():
        assert parsuite.read(path).to_conllu().encode() == path.read_bytes(), path.name


@pytest.mark.parametrize("level", [1, 2])
def test_the_invalid_cases_are_refused_with_a_line_or_lose_no_word(level):
    for path in real_file(f"../reference/conllu-cases/invalid-level{level}").iterdir():
        rows = [line.split("\t") for line in path.read_text("utf-8").split("\n")]
        if problems := parsuite.check(path).problems:
            assert all(rows[each.line - 1][0][:1] not in ("", "#") for each in problems), path.name
        else:
            assert parsuite.read(path).column("form") == [row[1] for row in rows if row[0].isdecimal()], path.name


def test_a_table_is_running_text_only_on_request(write):
    table = write("text,label\nGood food,pos\n", "reviews.csv")
    assert "".join(parsuite.read(table, input_format="text").column("form")) == "text,labelGoodfood,pos"
    with pytest.raises(parsuite.InputError, match="--text-column, one of: 'text', 'label'"):
        parsuite.read(table)


def test_utf_16_without_its_mark_needs_its_name(write):
    path = write(TREEBANK.encode("utf-16-le"))
    with pytest.raises(parsuite.InputError, match="--encoding utf-16-le"):
        parsuite.read(path)
    assert parsuite.read(path, encoding="utf-16-le").to_conllu() == TREEBANK


def test_a_suffix_does_not_make_a_file_compressed(write):
    assert parsuite.read(write(TREEBANK, "plain.conllu.gz")).to_conllu() == TREEBANK
    with gzip.open(write(gzip.compress(TREEBANK.encode()), "packed.gz")) as unpacked:
        assert parsuite.read(unpacked).to_conllu() == TREEBANK
