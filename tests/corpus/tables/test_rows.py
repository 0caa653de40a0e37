"""The one reader of tables: it gives the rows that were written, or an error with a line."""

import csv
import gzip
import io
import json
import re
import sys
import tracemalloc
import zipfile

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import parsuite
from parsuite import classify
from parsuite.corpus.tables.numbers import read_sheet
from parsuite.corpus.tables.texts import TextColumns
from tests.support import real_corpus

pandas = pytest.importorskip("pandas")

PIECES = ['"', '"', ",", ";", "\t", "|", "\n", "\r\n", "\r", " ", "\\", "body", "Good item.", '55"', "7", "é", "'"]
AWKWARD = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
# Awkward texts stand anywhere, also far below the first rows.
TEXTS = st.tuples(st.sampled_from([0, 0, 3, 150]), st.lists(AWKWARD, min_size=1, max_size=4), st.integers(0, 3)).map(
    lambda parts: ["Fine, thanks." if parts[0] == 3 else "Fine."] * parts[0] + parts[1] + ["Last one."] * parts[2]
)
COLUMNS = st.sampled_from([("id", "body"), ("body", "id"), ("id", "body", "stars")])


def read(content, quoting=None, id_column="id"):
    def refuse(name, line, message):
        raise parsuite.InputError(f"{name}:{line}: {message}")

    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    texts = TextColumns("body", id_column, quoting=quoting).texts(file, "table", None, refuse, "")
    return [(text.id, text.content) for text in texts]


def numbered(texts):
    return [(str(number), text) for number, text in enumerate(texts, 1)]


def rows_of(texts, columns):
    return [
        list(columns),
        *([{"id": n, "body": text, "stars": "5"}[name] for name in columns] for n, text in numbered(texts)),
    ]


def by_csv(rows, **options):
    csv.writer(text := io.StringIO(), **options).writerows(rows)
    return text.getvalue()


def by_pandas(rows, **options):
    return pandas.DataFrame(rows[1:], columns=rows[0]).to_csv(lineterminator="\n", **options)


def as_r_does(rows, separator, quote):
    lines = [rows[0], *([str(number), *row] for number, row in enumerate(rows[1:], 1))]
    return "".join(separator.join('"' + cell.replace('"', quote) + '"' for cell in line) + "\n" for line in lines)


def is_a_row_itself(text, separator):
    """Such a text, quoted, gives the very bytes of several rows that are not."""
    return separator in text and "\n" in text


def at_line_ends(rows):
    """White space that ends an unquoted line cannot be told from the line's end."""
    return [(name, text.rstrip("\r\n")) for name, text in rows]


@settings(max_examples=200)
@given(TEXTS, COLUMNS, st.sampled_from(",;\t|"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_what_csv_writes_is_read_exactly(texts, columns, separator, quoting):
    table = by_csv(rows_of(texts, columns), delimiter=separator, quoting=quoting)
    assume(not any(is_a_row_itself(text, separator) and "7" in text for text in texts))
    assert read(table) == numbered(texts)


@settings(max_examples=200)
@given(TEXTS, COLUMNS, st.sampled_from(",;\t"), st.booleans())
def test_what_pandas_writes_is_read_exactly(texts, columns, separator, index):
    assume(not any(is_a_row_itself(text, separator) and "7" in text for text in texts))
    assert at_line_ends(read(by_pandas(rows_of(texts, columns), sep=separator, index=index))) == at_line_ends(
        numbered(texts)
    )


def assert_exact_or_refused(table, texts):
    try:
        found = read(table)
    except parsuite.InputError as error:
        assert re.match(r"table:\d+: ", str(error))
    else:
        assert at_line_ends(found) == at_line_ends(numbered(texts))


@settings(max_examples=200)
@given(TEXTS, COLUMNS, st.sampled_from(",\t "), st.sampled_from(['""', '\\"']))
def test_what_r_writes_is_read_exactly_or_refused(texts, columns, separator, quote):
    assume(quote == '""' or not any(re.search(r'\\("|$)', text) for text in texts))  # R could not read these back
    assert_exact_or_refused(as_r_does(rows_of(texts, columns), separator, quote), texts)


@settings(max_examples=250)
@given(TEXTS, COLUMNS, st.sampled_from("\t,"))
def test_what_is_plainly_joined_is_read_exactly_or_refused(texts, columns, separator):
    table = "".join(separator.join(row) + "\n" for row in rows_of(texts, columns))
    assume(not any("\n" in text.strip("\r\n") or text.startswith(("\n", "\r\n")) for text in texts))
    assume(not any("\n" in text for text in texts) or columns[-1] == "body")
    assume(not all(text.endswith(separator) for text in texts))  # as if each row ended in a separator
    assume(not is_what_a_program_writes(table, separator))
    assert_exact_or_refused(table, texts)


def is_what_a_program_writes(table, separator):
    """If a writer that quotes gives the same bytes for other texts, no reader can know."""
    quoted = re.findall(r'(?:^|(?<=[\t,]))"((?:[^"]|"")*)"(?=[\t,\r\n])', table, re.MULTILINE)
    return bool(quoted) and (separator == "," or any(re.search('["\t]', cell) for cell in quoted) or not all(quoted))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ewt:dev", "gum:dev"])
def test_unquoted_sentences_come_back_whole_at_every_offset(name):
    texts = [sentence.text for sentence in parsuite.read(real_corpus(name))]
    for start in range(0, len(texts) - 60):
        window = texts[start : start + 60]
        assert read("id\tbody\n" + "".join(f"{n}\t{text}\n" for n, text in numbered(window))) == numbered(window)
    assert read("body\tid\n" + "".join(f"{text}\t{n}\n" for n, text in numbered(texts))) == numbered(texts)


@pytest.mark.parametrize("before", [0, 1_050, pytest.param(300_000, marks=pytest.mark.slow)])
def test_quotes_that_pair_up_by_chance_swallow_no_rows(before):
    texts = ["Good item."] * before + ['"Best TV ever, said nobody.', *["Good item."] * 99, 'I returned the 55"', "Ok"]
    assert read("id\tbody\n" + "".join(f"{n}\t{text}\n" for n, text in numbered(texts))) == numbered(texts)


def test_where_both_readings_fit_the_option_settles_it():
    table = 'body\n"Best TV ever, said nobody.\nGood item.\nI returned the 55"\nFine.\n'
    with pytest.raises(parsuite.InputError, match=r"table:2: .*--quoting minimal.*--quoting none"):
        read(table, id_column=None)
    assert [len(read(table, quoting, None)) for quoting in ("minimal", "none")] == [2, 4]


@pytest.mark.parametrize(
    ("table", "line"),
    [
        ("id,body,note\n1,Great food, slow service,\n2,Fine.,\n", 2),
        ("id,body,stars\n1,Great food\nand slow service,5\n2,Fine.,4\n", 2),
        ("id,body,note\n1,Great food, slow,\n2,Fine, thanks,\n", 2),
        ("id,body\n1,Great food, slow\n2,Fine, thanks\n", 2),
        ('id,body\n1,Ok\n2,"Best TV\n3,Good\n4,the 55"\n', 3),
        ('id\tbody\n1\t"Best TV\n2\tGood\n3\ta\tb\n4\tGood\n5\tthe 55"\n', 2),
    ],
)
def test_a_row_that_would_lose_text_is_refused(table, line):
    with pytest.raises(parsuite.InputError, match=f"table:{line}: "):
        read(table)


@pytest.mark.parametrize(
    ("table", "texts"),
    [
        (
            '"id","body"\n"1","He said \\"hi\\" ok"\n"2","C:\\temp\\new :-\\ ok"\n',
            ['He said "hi" ok', "C:\\temp\\new :-\\ ok"],
        ),
        ('id,body\n1,"Great food"\n2,"Slow"\n', ["Great food", "Slow"]),
        ("id,body\n1,a,\n2,b,\n", ["a", "b"]),
        ("id,body,\n1,a\n2,b\n", ["a", "b"]),
        ("sep=;\nid;body\n1;a, b\n", ["a, b"]),
        ("id,body\r1,a\r2,b\r", ["a", "b"]),
        ("id,body\r\r\n1,a\r\r\n", ["a"]),
        ("id,Body,body\n1,Great,Dull\n", ["Dull"]),
        ("id,body\n1,body\n2,id\n", ["body", "id"]),
        ('{"id":{"0":1,"1":2},"body":{"0":"a","1":null}}', ["a", ""]),
    ],
)
def test_ordinary_forms(table, texts):
    assert read(table) == numbered(texts)


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def test_an_archive_of_several_files_is_refused_as_that():
    with pytest.raises(parsuite.InputError, match="a zip archive of 2 files"):
        read(zipped(a="", b=""))


def test_parquet_may_store_text_as_bytes():
    assert read(pandas.DataFrame({"id": [1], "body": ["é".encode()]}).to_parquet()) == [("1", "é")]
    with pytest.raises(parsuite.InputError, match="table:1: 'body' is not text, but bytes that are not UTF-8"):
        read(pandas.DataFrame({"id": [1], "body": [b"\xff"]}).to_parquet())


def test_a_cell_that_parquet_stores_once_is_not_held_for_every_row():
    file = io.BytesIO(pandas.DataFrame({"body": pandas.Categorical(["x" * 100_000] * 2_000)}).to_parquet())
    tracemalloc.start()
    count = sum(1 for _ in TextColumns("body").texts(file, "table", None, print, ""))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, peak < 20_000_000) == (2_000, True)


def as_workbook(frame):
    frame.to_excel(file := io.BytesIO(), index=False)
    return file.getvalue()


FORMATS = {
    "csv": lambda frame: frame.to_csv(index=False),
    "bars": lambda frame: frame.to_csv(index=False, sep="|"),
    "r": lambda frame: as_r_does([list(frame), *frame.astype(str).values.tolist()], ",", '""'),
    "zip": lambda frame: zipped(table=frame.to_csv(index=False)),
    "gzip": lambda frame: gzip.compress(frame.to_csv(index=False, sep=";").encode()),
    "json": lambda frame: frame.to_json(orient="records"),
    "jsonl": lambda frame: frame.to_json(orient="records", lines=True),
    "parquet": lambda frame: frame.to_parquet(),
    "xlsx": as_workbook,
}


@pytest.mark.parametrize("written", FORMATS.values(), ids=FORMATS)
def test_every_command_takes_every_format(written, write, model):
    def table(**columns):
        return write(written(pandas.DataFrame(columns)), "table")

    documents = classify.read(table(text=["Good, very", "Bad"], label=["up", "down"]), labelled=True)
    assert [each[:2] for each in documents] == [("Good, very", "up"), ("Bad", "down")]
    assert classify.evaluate(documents, table(label=["up", "up"])).systems["system"].overall.accuracy == 50
    comparison = parsuite.compare_scores(table(dataset=["a", "b"], old=[80.5, 70], new=[82, 69]), "old")
    assert {name: each.gain for name, each in comparison.systems["new"].domains.items()} == {"a": 1.5, "b": -1}
    assert list(parsuite.meta(table(name=["a", "b"], effect=[0.1, 0.5], se=[0.1, 0.2])).studies) == ["a", "b"]
    treebank, options = parsuite.read("sample:dev")[:3], {"parser": "none", "epochs": 1}
    weighted = parsuite.train(treebank, weights=table(weight=[1, 0.5, 0]), **options)
    assert weighted.info.data == parsuite.train(treebank, weights=[1, 0.5, 0], **options).info.data
    model.tag_file(table(id=[7], body=["Good, very"]), output := io.StringIO(), text_column="body")
    assert "# text = Good, very" in output.getvalue()


@pytest.fixture
def predict(cli, write):
    classify.train([classify.Document("great", "up"), classify.Document("dull", "down")]).save("c.parsuite")

    def predict(*arguments):
        run = cli("classify", "predict", "c.parsuite", *arguments)
        return run.err if run.code else [row["label"] for row in csv.DictReader(io.StringIO(run.out))]

    return predict


@pytest.mark.parametrize(
    ("name", "content", "options", "expected"),
    [
        ("a.txt", "Great food, good\nDull food, bad\nNo, comment\nDull, read\n", [], 4),
        ("a.txt", "Hello there\nNo, comment\nDull, read\n", [], 3),
        ("a.csv", 'text\nGreat food\n""\nDull food\n\nGreat read\n', [], 5),
        ("a.txt", "id|body\n1|Great food\n2|Dull food\n", ["--text-column", "body"], ["up", "down"]),
        ("a.csv", "id,Text,text\n1,Great,Dull\n", ["--text-column", "text"], ["down"]),
        ("a.csv", "id,Text,text\n1,Great,Dull\n", ["--text-column", "Text"], ["up"]),
        ("a.csv", "n,kind,words\n1,post,Great\n2,comment,Dull\n3,post,Great\n", [], "--text-column"),
        ("a.csv", '"kind","words"\n"1","comment","Dull"\n"2","post","Great"\n', [], "--text-column"),
        ("a.csv", "url,title\nhttp://a.example/1,Great\nhttp://a.example/2,Great\n", [], "--text-column"),
        ("a.txt", "Great food\nDull food\n", ["--text-column", "body"], "no column 'body'"),
        ("a.txt", "Great\n", ["--text-column", "body", "--input-format", "lines"], "no columns"),
        ("a.csv", "text\nGreat\n", ["--domain-column", "shop"], "no column 'shop'"),
    ],
)
def test_documents_are_the_rows_that_were_meant(predict, write, name, content, options, expected):
    found = predict(write(content, name), *options)
    assert expected in found if isinstance(expected, str) else expected in (found, len(found))


def test_documents_come_from_a_pipe_and_from_a_folder_of_tables(predict, write, monkeypatch):
    table = b'n,words\n1,"Great food\nand more"\n2,Dull food\n'
    for column, expected in (("words", "'up', 'down'"), ("wrong", "no column 'wrong'")):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(table)))
        assert expected in str(predict("--text-column", column))
    write("text\ngreat\ndull\n", "folder/a.csv"), write(json.dumps({"text": "dull"}), "folder/b.jsonl")
    assert predict("folder") == ["up", "down", "down"]


def test_an_option_that_cannot_apply_is_refused(cli, model_file, write):
    scores = write("dataset,old,new\na,1,2\n", "scores.csv")
    for command in (
        ["parse", model_file, write("Dogs bark."), "--quoting", "none"],
        ["train", "sample:dev", "--text-column", "body"],
        ["train", "sample:dev", "--quoting", "none"],
        ["compare", "--scores", scores, "--baseline", "old", "--no-punct"],
    ):
        assert cli(*command).code == 2, command


def test_rows_may_be_padded_where_the_header_is_not(cli, model_file, write):
    table = write('id,text\n1, "Hi, Ann"\n2, "Bye, Bo"\n', "texts.csv")
    assert "# text = Bye, Bo\n" in cli("parse", model_file, table, "--text-column", "text").out


def test_thousands_are_never_taken_for_decimals(write):
    def scores(*numbers):
        sheet = read_sheet(write("name\tn\n" + "".join(f"a\t{each}\n" for each in numbers), "n.tsv"), None, None)
        return [sheet.number(row, 1) for row in sheet.rows[1:]]

    assert scores("950", "1,020", "1,234,567") == [950, 1020, 1234567]
    assert scores("81,234", "79,5") == [81.234, 79.5]
    with pytest.raises(parsuite.InputError, match="could be a decimal or thousands"):
        scores("950", "1,020")
