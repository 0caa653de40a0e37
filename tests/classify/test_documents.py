import gzip
import json

import pytest

import parsuite
from parsuite import InputError, classify
from parsuite.classify.documents import terms_of

PAIRS = [('Good, "very" good', "up"), ("Bad; café closed", "down"), ("Fine by me", "up")]
CSV = 'text,label\n"Good, ""very"" good",up\nBad; café closed,down\nFine by me,up\n'
JSONL = "".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in PAIRS)


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n\r\n").rstrip(),
        CSV.encode("utf-16"),
        gzip.compress(CSV.encode(), mtime=0),
        "My reviews\n\n" + CSV.replace("text,label", "Text, LABEL"),
        CSV.replace("\n", ",\n") + ",,\n",
        'n;class;review\n1;up;"Good, ""very"" good"\n2;down;"Bad; café closed"\n3;up;Fine by me\n',
        "label\ttext\n" + "".join(f"{label}\t{text}\n" for text, label in PAIRS),
        "".join(f"{label}\t{text}\n" for text, label in PAIRS),
        CSV.removeprefix("text,label\n"),
        CSV.replace("text,label", "Bewertung,Urteil"),
        JSONL,
        "\n" + JSONL.replace('"text"', '"Body"').replace("\n", "\n\n"),
        json.dumps([{"label": label, "text": text, "more": [1]} for text, label in PAIRS], indent=1),
    ],
)
def test_every_form_reads_the_same(write, content):
    assert [each[:2] for each in classify.read(write(content, "data"), labelled=True)] == PAIRS


def test_texts_keep_their_line_breaks_quotes_and_any_length(write):
    long = "word " * 50_000
    assert [each.content for each in classify.read(write(f'text,label\n"a\n\nb",x\n{long},y\n'))] == ["a\n\nb", long]
    stray = classify.read(write('label\ttext\nx\t"Yes," I said\ny\t"No\nx\tend"\n'))
    assert [each.content for each in stray] == ['"Yes," I said', '"No', 'end"']


def test_folders_give_classes_and_domains_and_several_inputs_give_domains(write, tmp_path):
    for name in ("up/books/1.txt", "down/films/2.txt", "up/.DS_Store", "README.md"):
        write("text", f"tree/{name}")
    assert [each[1:4] for each in classify.read(tmp_path / "tree", labelled=True)] == [
        ("down", "films", "down/films/2.txt"),
        ("up", "books", "up/books/1.txt"),
    ]
    assert {each.domain for each in classify.read([write(CSV, "a.csv"), write(JSONL, "b.jsonl")])} == {"a", "b"}


def test_columns_can_be_named_and_numbers_are_labels(write):
    path = write(
        '{"words": "a", "stars": 1, "shop": "x"}\n{"words": null, "stars": 1.0}\n{"words": "c", "stars": false}'
    )
    found = classify.read(path, text_column="words", label_column="Stars", domain_column="shop")
    assert [each[:3] for each in found] == [("a", "1", "x"), ("", "1", None), ("c", "false", None)]


def test_svmlight(write):
    found = classify.read(write("# made by hand\n+1 qid:3 1:0.5 4000000000:2 # a note\n-1\n1 0:1e-1\n"))
    assert [each[:2] for each in found] == [({"1": 0.5, "4000000000": 2}, "1"), ({}, "-1"), ({"0": 0.1}, "1")]


def test_unlabelled_lines_with_commas_are_documents(write):
    lines = ["Hello, you", "[sic], he said", "At 10:30, then"]
    assert [each.content for each in classify.read(write("\n".join(lines), "new.txt"))] == lines


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no documents"),
        (CSV + "Too, many,up\n", "data:5: this row has 3 cells"),
        (CSV + "Too few\n", "data:5: this row has 1 cell"),
        ('text,label\n"two\nlines",up\nno label,\n', "data:4 has no label"),
        ('text,label\n"one, two",up\n"three\nfour",up\n"never closed,down\nlast,up\n', "data:5: a quote"),
        (CSV.encode("latin-1"), "data:3: byte 0xE9 .* --encoding"),
        ("a,b,c\n1,2,3\n", "data:1: which of 'a', 'b', 'c' is the text"),
        ("text,stars,n\nx,1,2\n", "--label-column"),
        (JSONL + '{"text": "cut', "data:4: this is not JSON"),
        (JSONL + '{"text": "x", "label": ["a", "b"]}', "data:4: 'label' is not text"),
        ("1 1:1\n0 2:1\n1 2:x\n", "data:3: expected one label"),
        ("1 1:1\n0 2:1\n1 2:nan\n", "data:3: expected one label"),
        ("text,label\na,up\nb,up\n", "data:2: .* two classes"),
        ("text,label\n,up\n!,down\n", "data:2: no document has any words"),
    ],
)
def test_a_fault_is_refused_with_its_place(write, content, message):
    with pytest.raises(InputError, match=message):
        classify.train(write(content, "data"))


def test_skip_invalid_names_what_it_skips(write, tmp_path, caplog):
    write("fine", "tree/up/1"), write(b"caf\xe9", "tree/up/2"), write("", "tree/down/3")
    with pytest.raises(InputError, match=r"up.2:1: byte 0xE9.*--skip-invalid"):
        classify.read(tmp_path / "tree")
    model = classify.train(classify.read(tmp_path / "tree", skip_invalid=True))
    assert model.predict(["", "fine"]) == ["down", "up"]
    assert "2:1: byte 0xE9" in caplog.text
    assert "3: no words" in caplog.text


def test_terms_in_any_script():
    assert terms_of("Don't pay_me 42!") == ["don", "t", "pay", "me", "42"]
    assert terms_of("Cafe\u0301 हिन्दी 很好👍 pay_me 4") == ["café", "हिन्दी", "很", "好", "👍", "pay", "me", "4"]


def accuracy(write, gold, predictions):
    return classify.evaluate(write(gold, "gold.csv"), write(predictions, "p.csv")).systems["system"].overall.accuracy


@pytest.mark.parametrize(
    ("gold", "predictions", "expected"),
    [
        ("id,text,label\n1,a b,up\n2,c d,down\n", "id,label,prediction\n1,up,up\n2,down,up\n", 50),
        ("id,text,label\n1,a b,up\n2,c d,down\n", "id,label,y_pred\n1,up,down\n2,down,up\n", 0),
        ("text,label\na b,up\nc d,down\n", "label,svm_pred\nup,up\ndown,up\n", 50),
        ("text,label\na b,up\nc d,down\n", "label,pred\nup,0.9\nup,0.6\n", 50),
        ("text,label\na b,up\nc d,down\n", "truth,svm\nup,up\ndown,up\n", 50),
        ("text,y_true,y_pred\na b,up,up\nc d,down,up\n", "label\nup\nup\n", 50),
        ("text,label\na b,up\nc d,down\n", "text,label\nc d,down\na b,up\n", 100),
        ("text,label\na b,up\nc d,down\n", "up\nup\n", 50),
        ("text,label\na b,0\nc d,1\n", "0\n0\n1\n", 100),
        ("text,label\na b,0\nc d,1\n", "prediction\n0.000000000000000000e+00\n1.000000000000000000e+00\n", 100),
        ("text,label\na b,up\nc d,down\n", "label\nUp\nDOWN\n", 100),
        ("text,label\na b,up\nc d,down\n", "label,pred\nup,up\ndown,\n", 50),
        ("text,label\na b,up\nc d,down\n", "y_true,y_pred\nup,1\ndown,0\n", 0),
        ("text,label\na b,1\nc d,0\n", "label,pred_proba,fold\n0,1.0,0\n0,1.0,1\n", 50),
        ("doc_id,text,label\nx,a b,up\ny,c d,down\n", "doc_id,label\ny,down\nx,up\n", 100),
        ("id,text,label\n1,a b,up\n2,c d,down\n", "id,label\n1,up\n2,\n", 50),
        ("id,text,label\n1,a b,true\n2,c d,false\n", "id,label\n1,True\n2,FALSE\n", 100),
    ],
)
def test_predictions_are_scored_as_they_were_meant(write, gold, predictions, expected):
    assert accuracy(write, gold, predictions) == expected


def test_sorted_predictions_of_a_copy_are_not_paired_in_order(write):
    with pytest.raises(parsuite.InputError, match="shows that the rows were sorted"):
        accuracy(write, "text,label\na b,up\nc d,down\n", "id,label\ncopy.csv:3,down\ncopy.csv:2,up\n")


@pytest.mark.parametrize("header", ["What did you think?,label", "Customer review text,Sentiment", "Review Text,label"])
def test_a_long_heading_beside_that_of_the_labels_is_no_document(write, header):
    documents = classify.read(write(header + "\nfine day,good\nawful day,bad\nfine food,good\n", "answers.csv"))
    assert list(documents.labels) == ["good", "bad", "good"]


def test_predictions_are_read_in_the_given_encoding(cli, write):
    gold, found = write("text,label\na b,été\n".encode("cp1252"), "gold.csv"), write(b"label\n\xe9t\xe9\n", "p.csv")
    run = cli("classify", "eval", gold, found, "--encoding", "cp1252", "--format", "json")
    assert run.json["systems"]["p"]["overall"]["accuracy"] == 100


def test_of_two_columns_of_labels_neither_is_guessed(write):
    with pytest.raises(parsuite.InputError, match="each hold labels"):
        accuracy(write, "text,label\na b,up\nc d,down\n", "label,svm\nup,up\ndown,up\n")


def test_a_key_that_is_not_read_is_named(write, caplog):
    accuracy(write, "text,label\na b,up\nc d,down\n", "review_id,label\n7,up\n3,up\n")
    assert "review_id" in caplog.text


def test_own_predictions_are_utf_8_whatever_the_golds_encoding(cli, write):
    gold, found = write("text,label\na b,été\n".encode("cp1252"), "gold.csv"), write("label\nété\n", "p.csv")
    run = cli("classify", "eval", gold, found, "--encoding", "cp1252", "--format", "json")
    assert run.json["systems"]["p"]["overall"]["accuracy"] == 100


def test_rows_may_be_numbered_below_a_shorter_header(write):
    table = write('"text"\t"label"\n1\t"good film"\t"up"\n2\t"bad film"\t"down"\n', "rows.tsv")
    assert [(each.content, each.label) for each in classify.read(table)] == [("good film", "up"), ("bad film", "down")]


def test_the_gold_is_not_scored_for_lack_of_predicted_classes(write):
    with pytest.raises(parsuite.InputError, match="is a copy of the gold"):
        accuracy(write, "text,label\na b,1\nc d,0\n", "label,prediction\n1,0.2\n0,0.7\n")


@pytest.mark.parametrize(
    ("in_gold", "key", "first", "second"),
    [
        ("review_id", "review_id", 7, 3),
        ("Review ID", "review_id", 2, 1),
        ("id", "review_id", "b", "a"),
        ("", "", 7, 3),
        ("", "", 0, 1),
    ],
)
def test_sorted_predictions_are_paired_by_a_key_of_any_name(write, caplog, in_gold, key, first, second):
    gold = f"{in_gold},text,label\n{first},a b,up\n{second},c d,down\n"
    assert accuracy(write, gold, f"{key},prediction\n{second},down\n{first},up\n") == 100
    assert not caplog.text


def test_an_index_that_was_made_anew_is_no_key(write):
    assert accuracy(write, ",text,label\n1,a b,up\n0,c d,down\n", ",prediction\n0,up\n1,down\n") == 100


def test_predictions_of_other_documents_are_not_paired_in_order(write):
    with pytest.raises(parsuite.InputError, match="no row whose 'review_id' is '3'"):
        accuracy(write, "review_id,text,label\n7,a b,up\n3,c d,down\n", "review_id,prediction\n7,up\n4,down\n")
