"""From a table of texts to a table of words."""

import csv
import io
import json
import os
import pickle
import re
import sys
import unicodedata

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import parsuite
from parsuite.corpus import decoding
from parsuite.corpus.reading import Reader
from parsuite.corpus.tables.texts import TextColumns
from parsuite.corpus.text.composition import composed
from parsuite.corpus.text.multiword import Expander, Expansion
from parsuite.corpus.text.rules import Rules
from parsuite.corpus.text.segmenter import AdaptedSegmenter
from tests.support import TREEBANK, assert_valid

pandas = pytest.importorskip("pandas")
parquet = pytest.importorskip("pyarrow.parquet")

TEXTS = {"007": 'Cafe\u0301, "good".\r\nWe didn\'t wait 👍🏽', "8": "", "a b": "=1+1; @ann\tleft", "=9": " NA "}
PIECES = st.sampled_from(
    ["don't", ". ", "\r\n", "\r", "\n\n", " ", "A", "e\u0301", "\u0301", "\u1100\u1161", "\u0958", '" ']
)
ANY_TEXT = st.lists(
    PIECES | st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\ufeff"), max_size=4)
).map("".join)


def as_csv(delimiter=",", top=""):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(
        [("Body", "id"), *zip(TEXTS.values(), TEXTS, strict=True)]
    )
    return top + text.getvalue()


def as_parquet():
    pandas.DataFrame({"id": list(TEXTS), "body": [each or None for each in TEXTS.values()]}).to_parquet(
        file := io.BytesIO()
    )
    return file.getvalue()


ROWS = [{"id": 8 if name == "8" else name, "body": text or None} for name, text in TEXTS.items()]
TABLES = {
    "csv": as_csv(),
    "semicolons under a title": as_csv(";", "\ufeffReviews, 2026;\r\n\r\n;\r\n"),
    "tsv": as_csv("\t"),
    "utf-16": as_csv().encode("utf-16"),
    "json lines": "".join(json.dumps(row) + "\r\n" for row in ROWS),
    "json array": json.dumps(ROWS, indent=1),
    "parquet": as_parquet(),
}
COLUMNS = ["--text-column", "body", "--id-column", "id"]


def nfc(text):
    return unicodedata.normalize("NFC", text)


def rows_in(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_every_word_comes_back_under_its_id_with_its_place(cli, model_file, write, tmp_path, table):
    run = cli("parse", model_file, write(table, "posts"), *COLUMNS, "-o", "words.jsonl")
    assert (run.code, "no words in 1 of 4 texts" in run.err) == (0, True)
    rows = rows_in(tmp_path / "words.jsonl")
    assert " ".join(rows[0]) == (
        "doc_id sent_id id form lemma upos xpos feats head deprel start end row head_form head_lemma head_upos phrase"
    )
    assert [nfc(TEXTS[row["doc_id"]][row["start"] : row["end"]]) for row in rows] == [row["form"] for row in rows]
    assert "".join(row["form"] for row in rows) == nfc("".join("".join(TEXTS.values()).split()))


def test_the_formats_hold_the_same_table(cli, model, model_file, write, tmp_path):
    for suffix in ("jsonl", "parquet", "csv", "conllu"):
        cli(
            "parse",
            model_file,
            write(as_csv(), "posts.csv"),
            *COLUMNS,
            "--confidence",
            "--offsets",
            "-o",
            f"words.{suffix}",
        )
    rows = rows_in(tmp_path / "words.jsonl")
    assert parquet.read_table(tmp_path / "words.parquet").to_pylist() == rows
    assert model.parse_texts(TEXTS.values(), ids=TEXTS, confidence=True).to_pandas().to_dict("records") == rows
    written = list(csv.DictReader((tmp_path / "words.csv").open(encoding="utf-8", newline="")))
    assert not any(cell.startswith(tuple("=+-@")) for row in written for cell in row.values())
    unescaped = [{name: re.sub(r"^'(?='*[-=+@])", "", cell) for name, cell in row.items()} for row in written]
    assert unescaped == [{name: "" if cell is None else str(cell) for name, cell in row.items()} for row in rows]
    assert_valid(tmp_path / "words.conllu")
    assert parsuite.read("words.conllu").to_pandas()["end"].tolist() == [row["end"] for row in rows]


def test_the_suffix_names_the_format_after_any_input(cli, model_file, write, tmp_path):
    text = write("Dogs bark.", "notes.txt")
    for name, start in (("words.csv", "doc_id,sent_id"), ("words.tsv", "doc_id\tsent_id"), ("words.out", "# newdoc")):
        assert cli("parse", model_file, text, "-o", name).code == 0
        assert (tmp_path / name).read_text("utf-8").startswith(start)
    for options in (["-o", "w.xls"], ["-o", "w.json"], ["-o", "w.parquet", "--output-format", "csv"]):
        assert (cli("parse", model_file, text, *options).code, list(tmp_path.glob("w.*"))) == (2, [])
    cli("vote", write(TREEBANK, "a"), write(TREEBANK, "b"), "-o", "votes.jsonl")
    assert rows_in(tmp_path / "votes.jsonl")[0]["form"] == "Dogs"
    tagged = cli("tag", model_file, write(TREEBANK), "--output-format", "csv").out.splitlines()
    assert re.fullmatch("one,news-1,1,Dogs,.*,,_,,,1,_,_,_,.*", tagged[1])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,text\n1,a\n", "posts:1: there is no column 'body'. Name one of: 'id', 'text'"),
        ("id,notes\n1,body\n2,b\n", "there is no column 'body'"),
        ("id,body,body\n1,a,b\n", "2 columns are called 'body'"),
        ("id,body\n1,a\n2,b, c\n", "posts:3: this row has 3 cells, but the header has 2. .*--skip-invalid"),
        ('id,body\n1,"a\n2,b\n', "posts:2: a quote is not closed"),
        ('{"id": 1, "body": "a"}\n{"id": 2,\n', "posts:2: this is not JSON"),
        ('{"id": 1, "body": ["a"]}\n', "posts:1: 'body' is not text"),
        (as_parquet()[:-9], "damaged Parquet"),
        (as_parquet().replace(b"body", b"b\xffdy"), "damaged Parquet"),
        ("", "there is no column"),
    ],
    ids=range(10),
)
def test_a_bad_table_is_refused_with_its_place(cli, model_file, write, table, message):
    run = cli("parse", model_file, write(table, "posts"), *COLUMNS)
    assert (run.code, bool(re.search(message, run.err))) == (1, True), run.err


@pytest.mark.parametrize("table", ['id\tbody\n1\t"Great" food, 5"\n2\t"ok\n', 'body\n"Great" food, 5"\n"ok\n'])
def test_quotes_are_text_in_a_table_that_quotes_nothing(model, table):
    model.parse_file(io.StringIO(table), output := io.StringIO(), text_column="body")
    assert re.findall("# text = (.*)", output.getvalue())[-1] == '"ok'


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("a\tbody\nx\tone\nx\tcall, body, mail\nx\tlast\n", {"1": "one", "2": "call, body, mail", "3": "last"}),
        ("body\none\ncall, body, mail\nlast\n", {"1": "one", "2": "call, body, mail", "3": "last"}),
        ('body\none\n""\n\nfour\n', {"1": "one", "4": "four"}),
        ("a,body\nx,one\n,\n\nx,y,z\nx,four\n", {"1": "one", "4": "four"}),
        ('"Your\nname",body\nx,one\n', {"1": "one"}),
        ("Body,\nid,body\n7,one\n", {"1": "one"}),
        ('a, body\nx, "one, two"\n', {"1": "one, two"}),
        ('"body"\t"note"\n"1"\t"say \\"x\\" now"\t""\n"2"\t"two"\t""\n', {"1": 'say "x" now', "2": "two"}),
        ("a\tbody\n" + "x\t\n" * 1_100 + 'x\t"Hi" he said\n', {"1101": '"Hi" he said'}),
        (",".join(f"question {'x' * 40}{at}" for at in range(300)) + ",body\n" + "," * 300 + "one\n", {"1": "one"}),
        ('{"a": 1}\n{"body": "two"}\n', {"2": "two"}),
    ],
    ids=range(11),
)
def test_each_text_gets_the_number_of_its_own_row(table, expected):
    reader = Reader("lines", skip_invalid=True, columns=TextColumns("body"))
    assert {frame.text.id: frame.comment("text") for frame in reader.read([io.StringIO(table)]).frames} == expected


def test_missing_and_repeated_ids_are_named_with_their_lines(caplog):
    reader = Reader(columns=TextColumns("body", "id"))
    reader.read([io.StringIO("id,body\n7,a\n07,b\n")])
    assert not caplog.messages
    reader.read([io.StringIO("id,body\n7,a\n,b\n8,c\n7,d\n,e\n")])
    assert [each.partition(":")[2] for each in caplog.messages] == [
        "3: this text has no id. So it is with 1 more text.",
        "5: this text has the id of an earlier one.",
    ]


def test_rows_of_several_tables_are_told_apart(write):
    files = [write("body\none\n", name) for name in ("a.csv", "b.csv")]
    assert [frame.text.id for frame in Reader(columns=TextColumns("body")).read(files).frames] == [
        "a.csv:1",
        "b.csv:1",
    ]


def test_tables_go_wherever_text_does(cli, model_file, write):
    table = write("genre;body\n" + "mail;Thanks for the note.\nfood;Stir the soup.\n" * 20, "posts.csv")
    for command in (["forecast", model_file], ["shift", "sample:dev"]):
        found = cli(*command, table, "--text-column", "body", "--domain-column", "genre", "--format", "json").json
        assert (list(found["domains"]), found["settings"]["domains_from"]) == (["food", "mail"], "the column 'genre'")
    run = cli("adapt", "sample:dev", "--target", table, "--text-column", "body", "--effort", "low", "--parser", "none")
    assert "180 of them the target's" in run.out


@given(st.lists(ANY_TEXT, max_size=4))
@example(["It was late.", '" Go', "", "(see. Ann", "b) now"])
def test_offsets_cut_each_token_from_any_text_as_if_it_stood_alone(model, texts):
    for text, parsed in zip(texts, model.iter_texts(iter(texts)), strict=True):
        words = [word for sentence in parsed for word in sentence]
        assert [nfc(text[word.start : word.end]) for word in words] == [word.form for word in words]
        assert (bounds := [each for word in words for each in (word.start, word.end)]) == sorted(bounds)
        alone = model.parse_text(text)
        assert [[(*word[:8], word.start) for word in each] for each in parsed] == [
            [(*word[:8], word.start) for word in each] for each in alone
        ]


def test_offsets_in_a_file_do_not_depend_on_its_blocks(model, monkeypatch, write):
    text = "Cafe\u0301 was shut.\r\nWe didn't wait.\r\n\r\n\ufeffThe 한국 one. " * 40
    monkeypatch.setattr(decoding, "_BLOCK_BYTES", 101)
    monkeypatch.setattr("parsuite.corpus.text.pieces._PIECE_CHARACTERS", 150)
    model.tag_file(write("\ufeff" + text, "notes.txt"), output := io.StringIO(), output_format="jsonl")
    rows = [json.loads(line) for line in output.getvalue().splitlines()]
    assert [nfc(text[row["start"] : row["end"]]) for row in rows] == [row["form"] for row in rows]
    assert (rows[-1]["doc_id"], rows[-1]["end"]) == ("notes.txt", len(text) - 1)


def test_words_that_a_token_does_not_spell_share_it():
    segmenter = AdaptedSegmenter(Rules(expander=Expander.listing({"zum": Expansion(("zu", "dem"))}, {}, {})))
    reader = Reader("text", segmenter=segmenter)
    (sentences,) = reader.segmented(reader.pieces_of_string("Geh  zum Zug"))
    assert sentences.spans.tolist() == [[0, 3], [5, 8], [5, 8], [9, 12]]


def test_the_cells_of_a_data_frame_may_be_missing_or_numbers(model):
    frame = pandas.DataFrame(
        {"id": [1.0, 2.0, None, 4.0], "body": ["Hi \ud83d", float("nan"), 42, pandas.NA]}, dtype=object
    )
    words = model.parse_texts(frame["body"], ids=frame["id"]).to_pandas()
    assert list(zip(words["doc_id"].fillna(0), words["form"], strict=True)) == [(1, "Hi"), (1, "\ufffd"), (0, "42")]
    assert model.parse_texts([]).to_pandas().shape == (0, 17)
    for texts, ids in (("One text", None), (frame, None), (["a", "b"], [1]), (["a"], [1, 2]), ([["a"]], None)):
        with pytest.raises(parsuite.InputError):
            model.parse_texts(texts, ids=ids)


def test_a_word_knows_its_sentence_and_stays_a_tuple_of_ten():
    sentence = pickle.loads(pickle.dumps(parsuite.read(io.StringIO(TREEBANK))[0]))
    dogs, do, negation, bark, stop = sentence
    assert (sentence.root, dogs.parent, bark.parent, bark.children) == (bark, bark, None, [dogs, do, negation, stop])
    assert (bark.subtree, do.subtree, dogs.morph, stop.morph) == (list(sentence), [do], {"Number": "Plur"}, {})
    assert (sentence.text, sentence.multiword_tokens, dogs.start) == (
        "Dogs don't bark.",
        [("don't", (do, negation))],
        None,
    )
    assert (len(dogs), dogs, hash(dogs)) == (10, parsuite.Word(*dogs), hash(tuple(dogs)))


def test_the_row_joins_where_an_id_is_escaped(cli, model_file, write):
    first = write("id,body\n+4917,Good.\nx,\n@bob,Slow.\n", "a.csv")
    run = cli("parse", model_file, first, write("id,body\nx1,Nice.\n", "b.csv"), *COLUMNS, "--output-format", "csv")
    assert {row["row"]: row["doc_id"] for row in csv.DictReader(io.StringIO(run.out))} == {
        "1": "'+4917",
        "3": "'@bob",
        "4": "x1",
    }
    assert "2 ids got a '" in run.err


def test_a_mapping_gives_ids_and_nothing_that_is_missing_gives_words(model):
    assert set(model.parse_texts({"r1": "Great food."}).to_pandas()["doc_id"]) == {"r1"}
    arrow = pytest.importorskip("pyarrow")
    for texts in (arrow.array(["Good", None]), arrow.chunked_array([["Good"], [None]]), ["Good", np.float32("nan")]):
        assert model.parse_texts(texts).column("form") == ["Good"]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet"])
def test_a_table_of_words_is_read_back_as_annotation(gold, tmp_path, suffix):
    gold.write(path := tmp_path / f"words.{suffix}")
    found = parsuite.read(path)
    assert [[word[:8] for word in sentence] for sentence in found] == [
        [word[:8] for word in sentence] for sentence in gold
    ]


def test_a_fault_in_a_table_of_words_has_the_line_of_its_row(write):
    table = "ID;Form;UPOS;Head\n1;Go;VERB;0\n1;We;PRON;2\n2;left;VERB;0\n1;Dogs;NOUN;2\n2;bark;VERB;9\n"
    with pytest.raises(parsuite.InputError, match=r"words\.csv:6: HEAD is 9"):
        parsuite.read(write(table, "words.csv"))


def test_a_multiword_token_has_its_range_on_its_own_line(model):
    model.parse_file(io.StringIO("We didn't wait."), output := io.StringIO(), offsets=True)
    misc = {line.split("\t")[0]: line.split("\t")[-1] for line in output.getvalue().splitlines()}
    assert (misc["2-3"], misc["2"], misc["3"]) == ("TokenRange=3:9", "_", "_")
    assert [(word.start, word.end) for word in parsuite.read(io.StringIO(output.getvalue()))[0]][1:3] == [
        (3, 6),
        (6, 9),
    ]
    on_words = TREEBANK.replace("4:aux\t_", "4:aux\tTokenRange=5:7")
    assert parsuite.read(io.StringIO(on_words))[0][1].end == 7


@given(st.text("ae\u0301\u0316\u0334\u0f73\u0344\u093f\u1161 -", max_size=30), st.integers(1, 40))
def test_long_runs_of_marks_are_composed_as_python_does(piece, times):
    assert composed("e" + piece * times) == nfc("e" + piece * times)


def test_json_lines_keep_the_types_of_ids_and_kept_columns(cli, model_file):
    pandas.DataFrame({"id": [7], "body": ["Hi"], "stars": [4.5], "note": [None]}).astype({"note": "Int64"}).to_parquet(
        "t.parquet"
    )
    options = ("--text-column", "body", "--id-column", "id", "--keep-columns", "stars,note", "--output-format", "jsonl")
    row = json.loads(cli("parse", model_file, "t.parquet", *options).out)
    assert (row["doc_id"], row["stars"], row["note"]) == (7, 4.5, None)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a name must be Unicode")
def test_a_file_whose_name_is_no_utf_8_goes_into_a_table(cli, model_file, write):
    path = write("Hi", os.fsdecode(b"caf\xe9.txt"))
    assert cli("parse", model_file, path, "--output-format", "csv").out.splitlines()[1].startswith("caf?.txt,")


def test_the_domains_of_a_later_file_are_in_the_table(cli, model_file, write):
    plain = write("1\tHi" + "\t_" * 8 + "\n\n")
    rows = list(
        csv.DictReader(io.StringIO(cli("parse", model_file, plain, "sample:test", "--output-format", "csv").out))
    )
    assert [row["domain"] for row in rows[:2]] == ["", "news"]


def test_heads_that_pandas_saved_as_decimals_are_read(write):
    table = write("id,form,upos,head,deprel\n1,Dogs,NOUN,2.0,nsubj\n2,bark,VERB,0.0,root\n1,Hi,INTJ,,\n", "words.csv")
    assert parsuite.read(table).column("head") == ["2", "0", "_"]


@pytest.mark.parametrize("above", ["Site,Leeds\n", "Respondent,Comments\n"])
def test_a_header_is_found_below_a_full_row(cli, model_file, write, above):
    table = write(above + "id,text\n1,Great\n2,Slow\n", "t.csv")
    rows = cli("parse", model_file, table, "--text-column", "text", "--output-format", "csv").out.splitlines()
    assert [row.split(",")[3] for row in rows[1:]] == ["Great", "Slow"]


@pytest.mark.parametrize(
    ("table", "message"),
    [("name,kind\nann,text\nbob,text\n", "no column"), ('"id","text"\n1,Good, slow\n2,Nice, cheap\n', "has 3 cells")],
)
def test_no_row_is_forced_under_another_header(cli, model_file, write, table, message):
    assert message in cli("parse", model_file, write(table, "t.csv"), "--text-column", "text").err


def test_words_in_tsv_are_read_back_under_ids_that_are_numbers(cli, model_file, write):
    table = write("id,body\n2023,Great food.\n", "texts.csv")
    assert cli("parse", model_file, table, "--text-column", "body", "--id-column", "id", "-o", "words.tsv").code == 0
    assert parsuite.read("words.tsv").column("form") == ["Great", "food", "."]


@pytest.mark.parametrize(("second_id", "is_shared"), [(1, True), (3, False)])
def test_an_id_of_an_earlier_file_is_named(cli, model_file, write, second_id, is_shared):
    tables = write("id,body\n1,Good.\n", "a.csv"), write(f"id,body\n2,Fine.\n{second_id},Bad.\n", "b.csv")
    run = cli("parse", model_file, *tables, "--text-column", "body", "--id-column", "id")
    assert (run.code, "b.csv:3: this text has the id of one in an earlier file" in run.err) == (0, is_shared)


def test_a_kept_column_may_have_a_comma_in_its_name(cli, model_file, write):
    table = write('id,body,"Age, years"\n7,Good,31\n', "texts.csv")
    command = "parse", model_file, table, "--text-column", "body", "--output-format", "csv", "--keep-columns"
    assert "put double quotes" in cli(*command, "Age, years").err
    (word,) = csv.DictReader(io.StringIO(cli(*command, 'id, "Age, years"').out))
    assert (word["input_id"], word["Age, years"]) == ("7", "31")


@pytest.mark.parametrize("option", ["--text-column", "--keep-columns", "-o"])
def test_an_option_that_is_given_twice_loses_no_value(cli, model_file, write, option):
    table = write("a,b\nGood,Bad\n", "texts.csv")
    run = cli("parse", model_file, table, "--text-column", "a", "--keep-columns", "a", "-o", "a.csv", option, "b")
    assert (run.code, "more than once" in run.err) == (2, True)


def test_a_data_frame_is_not_taken_for_the_names_of_files(model):
    with pytest.raises(parsuite.InputError, match="got a DataFrame"):
        parsuite.read(model.parse_texts(["Hi there"]).to_pandas())
