"""Texts in Excel workbooks."""

import io
import re
import zipfile

import pytest

import parsuite
from parsuite.corpus.reading import Reader
from parsuite.corpus.tables import workbooks
from parsuite.corpus.tables.texts import TextColumns

openpyxl = pytest.importorskip("openpyxl")

REVIEWS = [["id", "Body "], ["007", "Great food."], [8, 42]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def edited(content, pattern, replacement):
    """Write what other programs than openpyxl do, in the XML of the sheets and their texts."""
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        members = {name: old.read(name) for name in old.namelist()}
        assert any(re.search(pattern, each) for each in members.values())
        for name, member in members.items():
            new.writestr(name, re.sub(pattern, replacement, member))
    return file.getvalue()


def texts_in(content, id_column=None):
    frames = Reader("lines", columns=TextColumns("body", id_column)).read([io.BytesIO(content)]).frames
    return [(frame.text.id, frame.comment("text")) for frame in frames]


@pytest.mark.parametrize(
    "content",
    [
        workbook(Reviews=REVIEWS),
        workbook(Reviews=[["Body"], [], *([None, *row] for row in REVIEWS)]),
        workbook(Notes=[["Collected in May"]], Empty=[], Reviews=REVIEWS),
        edited(workbook(Reviews=REVIEWS), rb'<dimension ref="\w+:\w+"', b'<dimension ref="A1"'),
        edited(workbook(Reviews=REVIEWS), rb"<v>42</v>", b"<f>6*7</f><v>42</v>"),
    ],
    ids=["plain", "under a title", "on a later sheet", "with a wrong size", "with a formula"],
)
def test_the_texts_come_with_their_ids(content):
    assert texts_in(content, "id") == [("007", "Great food."), ("8", "42")]


def test_a_carriage_return_is_no_word():
    assert texts_in(workbook(Reviews=[["body"], ["one_x000D_\ntwo"]])) == [("1", "one"), ("1", "two")]


def test_empty_rows_are_counted_only_between_texts(caplog):
    assert texts_in(workbook(Reviews=[["body"], ["one"], [], ["three"], [""], [""]])) == [("1", "one"), ("3", "three")]
    assert "no words in 1 of 3 texts" in caplog.text


def test_every_sheet_with_the_column_is_read():
    found = texts_in(workbook(May=REVIEWS, Notes=[["none"]], June=[["body"], ["Late."]]))
    assert found == [("1", "Great food."), ("2", "42"), ("3", "Late.")]


def test_a_hidden_sheet_and_a_codebook_are_not_read():
    codebook = [["variable", "meaning"], ["id", "Row number"], ["body", "The review"], ["stars", "The rating"]]
    content = workbook(Old=[["body"], ["Draft."]], Codebook=codebook, Data=[["id", "body"], [1, "New text."]])
    assert texts_in(edited(content, rb'(name="Old".*?state=")visible', rb"\1hidden")) == [("1", "New text.")]


def test_a_fuller_row_of_data_is_not_the_header():
    rows = [[None, "kind", "body"], [0, "post", "One"], [1, "body", "Two"], [2, "post", "Three"]]
    assert [text for _, text in texts_in(workbook(Sheet=rows))] == ["One", "Two", "Three"]


@pytest.mark.parametrize("value", [b"<v />", b"<v>0</v>"])
def test_a_text_that_was_stored_as_a_formula_is_named(value):
    content = edited(
        workbook(Sheet=[["id", "body"], ["=A9", "Fine."], [2, "=) great food"]]), rb"<v ?/>|<v></v>", value
    )
    with pytest.raises(parsuite.InputError, match=r":3: 'body' is not text, but a formula .*'=\) great food' in B3"):
        texts_in(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (workbook(Reviews=[["Title"], ["id", "text"], [1, "a"]]), ":2: there is no column 'body'.*'id', 'text'"),
        (workbook(Empty=[]), "there is no column 'body'"),
        (workbook(Reviews=REVIEWS)[:-40], "damaged"),
        (edited(workbook(Reviews=REVIEWS), b"</sheetData>", b""), "damaged"),
        (edited(workbook(Reviews=REVIEWS), b'fontId="0"', b'fontId="99999999999"'), "damaged"),
    ],
    ids=range(5),
)
def test_a_bad_workbook_is_refused(content, message):
    with pytest.raises(parsuite.InputError, match=message):
        texts_in(content)


@pytest.mark.parametrize(("limit", "message"), [("_LARGEST_BYTES", "when unpacked"), ("_MOST_ROWS", "over 2 rows")])
def test_too_large_a_workbook_is_refused(monkeypatch, limit, message):
    monkeypatch.setattr(workbooks, limit, 2)
    with pytest.raises(parsuite.InputError, match=message):
        texts_in(workbook(Reviews=REVIEWS))


def test_the_command_asks_for_the_column_and_then_parses(cli, model_file, write):
    path = write(workbook(Reviews=REVIEWS), "reviews.xlsx")
    assert "Name its texts with --text-column, one of: 'id', 'Body'" in cli("parse", model_file, path).err
    assert "# text = Great food." in cli("parse", model_file, path, "--text-column", "body").out


def test_an_empty_row_keeps_the_numbers_of_those_below():
    rows = [["party", "body"], ["left", "Wages"], [], ["green", "Climate"], []]
    assert texts_in(workbook(Answers=rows)) == [("1", "Wages"), ("3", "Climate")]
