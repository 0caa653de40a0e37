import csv
import io
import json
import tracemalloc

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import parsuite
from parsuite import classify
from parsuite.classify.documents import Document

TEXTS = {"good": ["fine and nice", "nice work"], "bad": ["poor and dull", "dull work"], "odd": ["so so", "so what"]}
DOCUMENTS = [Document(text, label) for label, texts in TEXTS.items() for text in texts]
GOLD = "id,text,label\n1,a,good\n2,b,bad\n3,c,good\n4,d,bad\n"


@pytest.fixture(scope="module")
def classifier():
    return classify.train(DOCUMENTS, learner="l2-lr")


def test_digits_tell_documents_apart(tmp_path):
    classify.train([Document("I give it 1 star", "bad"), Document("I give it 5 star", "good")]).save(tmp_path / "c")
    assert classify.load(tmp_path / "c").predict(["5 star", "1 star"]) == ["good", "bad"]


def test_a_classifier_without_the_setting_still_takes_any_digit_for_0(tmp_path, monkeypatch):
    model = classify.train([Document("room 00", "place"), Document("room 0", "other")])
    write_archive = parsuite.classify.classifier.write_archive
    monkeypatch.setattr(
        "parsuite.classify.classifier.write_archive",
        lambda path, content, kind: write_archive(
            path, {k: v for k, v in content.items() if k != "keeps_digits"}, kind
        ),
    )
    model.save(tmp_path / "c")
    assert classify.load(tmp_path / "c").predict(["room 42", "room 7"]) == ["place", "other"]


@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_are_those_of_scikit_learn(classes):
    documents = DOCUMENTS[: 2 * classes]
    model = classify.train(documents, learner="l2-lr")
    rows = model._vectoriser.rows(classify.read(documents)._terms)
    # A weight of 10 on each row is C = 10, in every version of scikit-learn.
    reference = LogisticRegression(max_iter=1_000).fit(rows, [each.label for each in documents], [10] * len(documents))
    assert model.scores(documents) == pytest.approx(reference.predict_proba(rows), abs=1e-4)


@pytest.mark.parametrize(
    ("learner", "kind"), [("nb", "probability"), ("l1-lr", "probability"), ("nn", "vote share"), ("l2-svm", "margin")]
)
def test_the_highest_score_is_the_prediction(learner, kind):
    model = classify.train(DOCUMENTS, learner=learner)
    scores = model.scores(DOCUMENTS)
    assert model.score_kind == kind
    assert [model.labels[each] for each in scores.argmax(axis=1)] == [each.label for each in DOCUMENTS]
    assert np.allclose(scores.sum(axis=1), 1) == (kind != "margin")


def test_the_command_writes_scores(cli, classifier, write):
    classifier.save("c.parsuite")
    (row,) = csv.DictReader(
        io.StringIO(cli("classify", "predict", "c.parsuite", write("nice\n", "a.txt"), "--scores").out)
    )
    assert (row["label"], row["probability"]) == ("good", row["probability of good"])
    assert float(row["probability of bad"]) == pytest.approx(classifier.scores(["nice"])[0, 0], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("a.csv", "id,text\n", '{0},"nice,\n""work"" {0}"\n'),
        ("a.tsv", "id\ttext\n", '{0}\t"nice" work {0}\n'),
        ("a.jsonl", "", '{{"id": {0}, "text": "nice work {0}"}}\n'),
        ("a.txt", "", "nice work {0}\n"),
    ],
)
def test_a_file_is_streamed_whatever_its_start_cuts_through(write, monkeypatch, name, header, row):
    path = write(header + "".join(map(row.format, range(500))), name)
    whole = list(classify.read(path))
    for size in range(200, 230, 3):
        monkeypatch.setattr("parsuite.corpus.decoding._BLOCK_BYTES", size)
        assert [each for batch in classify.stream(path, size=64) for each in batch] == whole


@pytest.mark.parametrize(("name", "header", "row"), [("a.csv", "id,text\n", "1,{}\n"), ("a.txt", "", "{}\n")])
def test_streaming_holds_a_small_part_of_the_file(write, name, header, row):
    path = write(header + row.format("word " * 200) * 20_000, name)
    tracemalloc.start()
    count = sum(map(len, classify.stream(path, size=64)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, peak < path.stat().st_size / 4) == (20_000, True)


def test_a_late_fault_names_its_line_and_leaves_no_output(cli, classifier, write, monkeypatch, tmp_path):
    classifier.save("c.parsuite")
    monkeypatch.setattr("parsuite.corpus.decoding._BLOCK_BYTES", 64)
    path = write("id,text\n" + "1,nice\n" * 3_000 + '2,"open" quote\n', "a.csv")
    assert "a.csv:3002: a quote" in cli("classify", "predict", "c.parsuite", path, "-o", "out.csv").err
    assert not (tmp_path / "out.csv").exists()


def test_training_on_some_domains_and_testing_on_the_others(cli, write):
    rows = [{"text": each.content, "label": each.label, "site": site} for site in "xyz" for each in DOCUMENTS]
    table, by_site = write("".join(json.dumps(row) + "\n" for row in rows), "all.jsonl"), ["--domain-column", "site"]
    assert cli("classify", "train", table, *by_site, "--hold-out", "z", "--weights", "classifier", "-o", "c").code == 0
    assert classify.load("c").info.data["documents"] == 12
    scores = cli("classify", "eval", table, "c", *by_site, "--domain", "z", "--format", "json").json["systems"]["c"]
    assert list(scores["domains"]) == ["z"]
    assert len(cli("classify", "predict", "c", table, *by_site, "--domain", "z").out.splitlines()) == 7
    assert "No document has the domain 'Z'" in cli("classify", "train", table, *by_site, "--hold-out", "Z").err


@pytest.mark.parametrize(
    ("ids", "message"),
    [
        (["D4", 3, 2, 1], "p.csv:2: no gold document has the id 'D4'"),
        ([1, 2, 3, "4.0"], "p.csv:5: no gold document has the id '4.0'"),
        ([1, 2, 3, "004"], "the id '004'"),
        ([1, 2, 3, 3], "no row for the id '4'"),
        ([1, 2, 3, 4, 4], "the id '4' comes more than once"),
    ],
)
def test_an_id_that_differs_is_named(cli, write, ids, message):
    predicted = write("id,label\n" + "".join(f"{each},good\n" for each in ids), "p.csv")
    assert message in cli("classify", "eval", write(GOLD, "gold.csv"), predicted).err


def test_predictions_without_ids_pair_by_their_order(write):
    result = classify.evaluate(write(GOLD, "gold.csv"), write("label\ngood\nbad\ngood\ngood\n", "p.csv"))
    assert result.systems["system"].overall.accuracy == 75


@pytest.mark.parametrize("ids", [["lines:1", "lines:2", "lines:4", "lines:5"], [9, 4, 3, 2, 1]])
def test_predictions_may_be_of_a_copy_of_the_texts_or_of_more_documents(write, ids):
    labels = ["good", "bad"] * 3
    rows = "".join(f"{name},{label}\n" for name, label in zip(ids, labels, strict=False))
    result = classify.evaluate(write(GOLD, "gold.csv"), write("id,label\n" + rows, "p.csv"))
    assert result.systems["system"].overall.accuracy == 100


def test_a_tsv_file_may_show_late_that_it_quotes_nothing(write, monkeypatch):
    monkeypatch.setattr("parsuite.corpus.decoding._BLOCK_BYTES", 64)
    start = "label\ttext\n" + "a\tplain words\n" * 200
    closed, unclosed = write(start + 'b\t"Nice" work\n', "a.tsv"), write(start + 'b\t"Nice\nb\t5"\n', "b.tsv")
    assert classify.read(closed)[-1].content == next(classify.stream(closed))[-1].content == '"Nice" work'
    assert [each.content for each in classify.read(unclosed)[-2:]] == ['"Nice', '5"']
