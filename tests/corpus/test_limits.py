"""Inputs far larger than any real one are refused with their cause, without being read to the end."""

import itertools

import pytest

import parsuite
from parsuite.base.files import format_suffix
from parsuite.corpus.limits import whole_text, with_short_lines
from parsuite.corpus.text.pieces import TextPiece, cut_into_pieces
from parsuite.corpus.text.segmenter import AdaptedSegmenter
from parsuite.segment.listed import given_abbreviations
from parsuite.words.word_files import read_vectors


def test_an_endless_line_is_refused_with_its_number():
    assert list(with_short_lines(["ab\nc", "d\r", "ef"], "f", 2, "")) == ["ab\nc", "d\r", "ef"]
    with pytest.raises(parsuite.InputError, match="f:3: this line has over 5 characters"):
        list(with_short_lines(itertools.chain(["a\nb\n"], itertools.repeat("xx")), "f", 5, ""))


def test_an_endless_file_and_an_endless_token_are_refused():
    with pytest.raises(parsuite.InputError, match="f has over 5 characters"):
        whole_text(itertools.repeat("x\n"), "f", "", 5)
    with pytest.raises(parsuite.InputError, match="f:1: a token has over"):
        list(cut_into_pieces(TextPiece(file="f", format="tokens"), itertools.repeat("x" * 100_000), AdaptedSegmenter()))


@pytest.mark.parametrize("row", ["body\n{}", '{{"body": "{}"}}', '[{{"body": "{}"}}]'])
def test_tables_of_texts_have_limits(row, cli, write, model_file, monkeypatch):
    monkeypatch.setattr("parsuite.corpus.tables.reader.LONGEST_ROW", 50)
    monkeypatch.setattr("parsuite.corpus.limits.LARGEST_WHOLE_FILE", 50)
    assert not cli("parse", model_file, write(row.format("a b")), "--text-column", "body").code
    assert "over 50 characters" in cli("parse", model_file, write(row.format("a " * 50)), "--text-column", "body").err


def test_vectors_and_abbreviations_have_limits(write):
    with pytest.raises(parsuite.InputError, match="limit is 4,096"):
        read_vectors(write("a" + " 1" * 5_000), None)
    with pytest.raises(parsuite.InputError, match="over 200,000 characters"):
        given_abbreviations(write("word\n" * 50_000), None)


def test_only_the_last_suffix_before_compression_names_a_format(write):
    assert [format_suffix(each) for each in ("a.CSV.GZ", "a.model.txt", "a.gz")] == [".csv", ".txt", ""]
    with pytest.raises(parsuite.InputError, match=r"w2v\.model\.txt:3"):
        read_vectors(write("2 2\na 1 2\nb 1 x\n", "w2v.model.txt"), None)
