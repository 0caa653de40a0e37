import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import parsuite
from parsuite import classify
from parsuite.classify import Document
from parsuite.classify.estimators.learners import LEARNERS
from parsuite.model.archive import open_archive, write_archive

WORDS = {"=up": "good fine nice great", "down": "bad poor awful dull", "flat": "okay fair plain so"}


def documents(count, seed):
    random = np.random.default_rng(seed)
    labels = [list(WORDS)[at % 3] for at in range(count)]
    pools = [2 * WORDS[label].split() + " ".join(WORDS.values()).split() for label in labels]
    return [
        Document(" ".join(random.choice(pool, 8)), label, f"shop {at % 4}", str(at))
        for at, (pool, label) in enumerate(zip(pools, labels, strict=True))
    ]


SOURCE, TARGET = documents(90, 0), documents(60, 1)


@pytest.fixture
def files(write):
    for name, some in (("source", SOURCE), ("target", TARGET)):
        rows = [{"text": each.content, "label": each.label, "domain": each.domain, "id": each.id} for each in some]
        write("\n".join(map(json.dumps, rows)), name)


@pytest.mark.parametrize(
    "options",
    [
        *({"learner": name} for name in LEARNERS),
        *({"weights": name} for name in ("ppl", "classifier", "kliep")),
        {"method": "self-training", "rlrs": 3},
        {"method": "tri-training", "learner": "nn"},
        {"method": "em", "learner": "nb-bernoulli"},
        {"method": "scl", "weights": "classifier", "quantiles": 3},
        {"rlrs": 9, "learner": "nb", "features": "binary"},
    ],
    ids=str,
)
def test_it_learns_saves_and_never_reads_the_targets_labels(options, tmp_path):
    unlabelled = [Document(each.content) for each in TARGET]
    for name, target in (("a", TARGET), ("b", unlabelled)):
        (model := classify.train(SOURCE, target=target, **options)).save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert classify.load(tmp_path / "a").predict(TARGET) == model.predict(TARGET)
    assert classify.evaluate(TARGET, model).systems["system"].overall.accuracy > 60


def test_scores_by_class_and_domain():
    gold = [Document("", label, domain) for label, domain in ("ax", "ax", "bx", "by")]
    scores = classify.evaluate(gold, ["a", "b", "b", "c"], domains=True).systems["system"]
    assert vars(scores.overall) == {"documents": 4, "accuracy": 50, "macro_f1": pytest.approx((200 / 3 + 50) / 3)}
    assert [each.accuracy for each in scores.domains.values()] == pytest.approx([200 / 3, 0])
    assert vars(scores.classes["c"]) == {"documents": 0, "precision": 0, "recall": None, "f1": 0}


def test_the_commands_from_training_to_a_verdict(cli, files, write):
    assert cli("classify", "train", "source", "--learner", "nb", "-o", "nb.parsuite").code == 0
    assert cli("classify", "train", "source", "--learner", "nn", "-o", "nn.parsuite").code == 0
    assert cli("info", "nb.parsuite", "--format", "json").json["data"]["labels"] == sorted(WORDS)
    header, *rows = cli("classify", "predict", "nb.parsuite", "target").out.splitlines()
    write("\n".join([header, *reversed(rows)]), "predicted.csv")
    scores = cli("classify", "eval", "target", "nb.parsuite", "predicted.csv", "--format", "json").json["systems"]
    assert scores["predicted"] == scores["nb"]
    swapped = cli("classify", "eval", "target", "predicted.csv", "nb.parsuite", "--format", "json").json["systems"]
    assert swapped == scores

    systems = ["target", "nn.parsuite", "nb.parsuite", "--domains"]
    write(cli("classify", "eval", *systems, "--format", "csv").out, "scores.csv")
    by_table = cli("compare", "--scores", "scores.csv", "--baseline", "nn", "--format", "json").json["systems"]["nb"]
    direct = cli("classify", "compare", *systems, "--format", "json", "--report", "page.html").json["systems"]["nb"]
    assert len(direct["domains"]) == 4
    assert direct["overall"]["system"] == pytest.approx(scores["nb"]["overall"]["accuracy"])
    assert {name: each["gain"] for name, each in by_table["domains"].items()} == pytest.approx(
        {name: each["gain"] for name, each in direct["domains"].items()}
    )
    assert "is not a parsuite model" in cli("parse", "nb.parsuite", "source").err


def test_vectors_keep_their_values_and_are_not_mixed_with_text(write):
    path = write("+1 1:2 2:1\n-1 1:-2 2:1\n" * 5)
    model = classify.train(path, target=path, weights="lsi")
    assert model.predict(classify.read(write("1:-1 9:5\n1:1\n", "new"))) == ["-1", "1"]
    with pytest.raises(parsuite.InputError, match="trained on svmlight vectors"):
        model.predict(["some text"])


@pytest.mark.parametrize(("learner", "array"), [("nn", "columns"), ("nn", "labels"), ("nb", "biases")])
def test_an_altered_file_is_refused(learner, array, tmp_path):
    classify.train(SOURCE, learner=learner).save(path := tmp_path / "model")
    assert "content.json" in zipfile.ZipFile(path).namelist()
    with open_archive(path, "classifier") as content:
        voter = content["voters"][0]
    voter[array] = voter[array][1:] if array == "biases" else voter[array] + 1000
    write_archive(path, content, "classifier")
    with pytest.raises(parsuite.ModelError, match="altered"):
        classify.load(path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "self-training"], "--target"),
        (["--method", "em", "--target", "target"], "--learner nb"),
        (["--learner", "nn", "--rlrs", "5"], "cannot take nn"),
        (["--learner", "svm"], "l2-svm"),
    ],
)
def test_bad_usage(cli, files, arguments, message):
    run = cli("classify", "train", "source", *arguments)
    assert (run.code, message in run.err) == (2, True)


def test_predictions_pair_with_their_documents_in_any_order_even_without_ids(cli, write, tmp_path):
    write("text,label\nfine day,good\nawful day,bad\nfine food,good\n", "documents.csv")
    assert cli("classify", "train", "documents.csv").code == 0
    header, *rows = cli("classify", "predict", "classifier.parsuite", "documents.csv").out.splitlines(keepends=True)
    write(header + "".join(sorted(rows, key=lambda row: row.split(",")[1])), "sorted.csv")
    for gold in ("documents.csv", tmp_path / "documents.csv"):
        found = cli("classify", "eval", gold, "sorted.csv", "--format", "json").json
        assert found["systems"]["sorted"]["overall"]["accuracy"] == 100
    assert "This one is from `parsuite classify train`" in cli("ensemble", *["classifier.parsuite"] * 2).err


def test_numbers_as_labels_are_the_same_in_any_spelling(write):
    gold = write("+1 1:1\n-1 2:1\n+1 1:2\n", "gold.svm")
    for system in (write("id,prediction\n,+1\n,-1\n,+1\n", "labels.csv"), [1.0, -1.0, 1.0]):
        assert [each.overall.accuracy for each in classify.evaluate(gold, system).systems.values()] == [100]
    numbered = classify.Documents((Document("a", 1), Document("b", 0)))
    assert classify.evaluate(numbered, [1, 1]).systems["system"].overall.accuracy == 50


def test_ids_that_cannot_be_used_are_mentioned(write, caplog):
    classify.evaluate(write("text,label\na b,x\nc d,y\n", "gold.csv"), write("id,label\n2,y\n1,x\n", "labels.csv"))
    assert "The gold has no ids" in caplog.text


def test_a_missing_text_is_named():
    with pytest.raises(parsuite.InputError, match=r"Item 2 is .*None"):
        classify.train([Document("a", "x"), Document("b", "y")]).predict(["a", None])


def test_an_older_classifier_tells_its_own_format():
    path = next((Path(__file__).parents[1] / "released" / "format-2").glob("classifier*"))
    assert classify.load(path).info.format_version == 2


def test_a_second_gold_file_is_no_system(cli, write):
    first = write("text,label\ngreat food,good\nrude staff,bad\n", "a.csv")
    second = write("text,label\ngreat film,bad\nrude actor,good\n", "b.csv")
    copy = write("text,label\ngreat food,good\nrude staff,good\n", "copy.csv")

    def accuracies(*files):
        found = cli("classify", "eval", *files, "--format", "json").json["systems"]
        return {name: each["overall"]["accuracy"] for name, each in found.items()}

    assert accuracies(first, second, write("label\ngood\nbad\ngood\nbad\n", "p.csv")) == {"p": 50}
    assert accuracies(first, copy, write("label\ngood\nbad\n", "p.csv")) == {"copy": 50, "p": 100}


def test_a_negative_number_is_a_label_like_any_other(cli, write):
    documents = write("text,label\ngreat food,1\nrude staff,-1\n", "documents.csv")
    assert cli("classify", "train", documents).code == 0
    assert cli("classify", "predict", "classifier.parsuite", documents).out.endswith(",-1\n")
    escaped = write("label\n1\n'-1\n", "escaped.csv")
    assert classify.evaluate(documents, escaped).systems["system"].overall.accuracy == 100
