"""The columns that tie a word to its head and to its row, and the formats in which cells have types."""

import datetime
import json

import pytest

import parsuite
from parsuite.corpus.tables import typed_files

pandas, openpyxl, arrow = map(pytest.importorskip, ("pandas", "openpyxl", "pyarrow"))
parquet = pytest.importorskip("pyarrow.parquet")

REVIEWS = "id,product,body,=stars%\n1,Dot,Great sound.,5\n2,Show,The screen was bad.,1\n"


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_a_word_has_its_head_its_domain_and_the_kept_columns(model, write, tmp_path, suffix):
    output = tmp_path / f"words.{suffix}"
    model.parse_file(
        write(REVIEWS, "reviews.csv"), output, text_column="body", domain_column="product", keep_columns="=stars%, id"
    )
    readers = {"csv": pandas.read_csv, "parquet": pandas.read_parquet, "xlsx": pandas.read_excel}
    words = readers[suffix](output) if suffix in readers else pandas.read_json(output, lines=True)
    stars = "'=stars%" if suffix == "csv" else "=stars%"
    assert list(words)[-8:] == ["row", "head_form", "head_lemma", "head_upos", "phrase", "domain", stars, "input_id"]
    assert list(words["domain"]) == ["Dot"] * 3 + ["Show"] * 5
    assert list(words[stars].astype(int)) == [5] * 3 + [1] * 5
    parsed = [word for sentence in model.parse_texts(["Great sound.", "The screen was bad."]) for word in sentence]
    assert list(words["head_lemma"]) == [word.parent.lemma if word.parent else "_" for word in parsed]


def test_kept_columns_need_a_table_on_both_sides(model, write, tmp_path):
    with pytest.raises(parsuite.UsageError, match="no place for --keep-columns"):
        model.parse_file(
            write(REVIEWS, "reviews.csv"), tmp_path / "out.conllu", text_column="body", keep_columns=["id"]
        )
    with pytest.raises(parsuite.UsageError, match="--text-column"):
        model.parse_file(write("Hello."), tmp_path / "out.csv", keep_columns=["id"])


def test_a_treebanks_domains_get_their_column(model, write, tmp_path):
    rows = "# domain = news\n1\tHi" + "\t_" * 8 + "\n\n1\tHo" + "\t_" * 8 + "\n\n"
    model.parse_file(write(rows), tmp_path / "words.csv")
    assert list(pandas.read_csv(tmp_path / "words.csv")["domain"]) == ["news", "news"]
    assert "domain" not in model.parse_text("Hi.").to_pandas()


@pytest.mark.parametrize(
    "ids", [[7, 8], [0.5, 2.0], [datetime.date(2020, 1, 2), datetime.date(2020, 1, 3)], ["07", "8"]]
)
def test_given_ids_keep_their_type(model, ids, tmp_path):
    frame = pandas.DataFrame({"id": ids, "text": ["Good soup.", "Cold tea."]})
    parsed = model.parse_texts(frame["text"], ids=frame["id"])
    parsed.write(tmp_path / "words.parquet")
    for words in (parsed.to_pandas(), pandas.read_parquet(tmp_path / "words.parquet")):
        assert words["doc_id"].tolist() == [ids[0]] * 3 + [ids[1]] * 3
        assert len(words.merge(frame, left_on="doc_id", right_on="id")) == 6


def test_the_types_of_parquet_and_of_json_reach_parquet(model, write, tmp_path):
    columns = {"id": arrow.array([1, 2], "int32"), "text": ["Good.", "Bad."], "price": arrow.array([None, 2.5])}
    parquet.write_table(arrow.table(columns), tmp_path / "in.parquet")
    records = [{"id": 2**62, "text": "Good.", "price": 1}, {"id": None, "text": "Bad.", "price": "low"}]
    expected = {
        tmp_path / "in.parquet": ("int32", [1, 2], [None, 2.5]),
        write("\n".join(map(json.dumps, records)), "in.jsonl"): ("int64", [2**62, None], ["1", "low"]),
    }
    for source, (kind, ids, prices) in expected.items():
        model.parse_file(source, tmp_path / "out.parquet", text_column="text", id_column="id", keep_columns=["price"])
        words = parquet.read_table(tmp_path / "out.parquet")
        assert (words["doc_id"].type, words["doc_id"].to_pylist()[::2]) == (kind, ids)
        assert words["price"].to_pylist()[::2] == prices


def test_a_workbook_stores_every_text_as_text_and_reads_back(model, tmp_path):
    forms = ["=1+1", "007", "'=x", "<r>a</r>", "_x0041_", "a\x01b", "#N/A", "https://example.org"]
    model.parse([forms]).write(tmp_path / "words.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "words.xlsx").active.iter_rows(min_row=2))
    assert {row[3].data_type for row in rows} == {"s"}
    assert [row[2].value for row in rows] == list(range(1, 9))
    assert parsuite.read(tmp_path / "words.xlsx").column("form") == forms


def test_too_many_words_for_a_sheet_are_refused_before_they_are_parsed(model, write, tmp_path, monkeypatch):
    monkeypatch.setattr(typed_files, "SHEET_WORDS", 10)
    parsed = model.parse_text("We liked the soup. " * 5)
    monkeypatch.setattr("parsuite.model.parsing.run_jobs", None)
    for attempt in (parsed.write, lambda output: model.parse_file(write("We liked the soup. " * 5), output)):
        with pytest.raises(parsuite.OutputError, match="more than the 10 words"):
            attempt(tmp_path / "words.xlsx")
    assert not (tmp_path / "words.xlsx").exists()
