import numpy as np
import pytest

import parsuite
from parsuite.adapt.pseudo_labels import token_teaching
from parsuite.adapt.pseudo_labels.token_teaching import train_s3vm
from parsuite.adapt.settings import STACKING_METHODS
from parsuite.model.training import trainer
from tests.support import conllu, is_tree

TREEBANK, TARGET = parsuite.read("sample:train")[::10], parsuite.read("sample:dev")[::2]
QUICK = {"epochs": 2, "lemmas": False, "jobs": 1}


def saved(model, folder):
    model.save(folder / "saved")
    return (folder / "saved").read_bytes()


@pytest.fixture(autouse=True)
def small_forests(monkeypatch):
    monkeypatch.setattr(token_teaching, "_TREES", 8)


@pytest.fixture
def trainings(monkeypatch):
    """What each model is trained on, and with which settings."""
    calls, train = [], trainer.train_predictor
    monkeypatch.setattr(trainer, "train_predictor", lambda *given: calls.append(given[:2]) or train(*given))
    return calls


def added(data):
    return parsuite.Corpus(data.sentences)[data.own :]


@pytest.mark.parametrize(
    ("method", "options"),
    [
        (parsuite.self_train, {"threshold": 0.5}),
        (parsuite.co_train, {}),
        (parsuite.tri_train, {"unit": "word"}),
        (parsuite.stack, {}),
        (parsuite.adapt, {}),
        (parsuite.train, {"tagger": "stacked", "em": "soft"}),
    ],
)
def test_neither_the_annotation_of_unlabelled_text_nor_the_threads_change_the_model(method, options, tmp_path):
    forms = [each.forms for each in TARGET]
    one = method(TREEBANK[:16], target=TARGET, text=TARGET, **options, **QUICK)
    other = method(TREEBANK[:16], target=forms, text=forms, **options, **QUICK | {"jobs": 2})
    assert saved(one, tmp_path) == saved(other, tmp_path)


def test_self_training_adds_the_confident_sentences_at_their_weight(trainings):
    first = parsuite.train(TREEBANK, **QUICK).parse(TARGET, confidence=True)
    means = np.array([np.mean([word.confidence["arc"] for word in each]) for each in first])
    ranked = np.sort(means)[5:-5]
    threshold = ranked[np.diff(ranked).argmax() :][:2].mean()  # in a gap, as MISC holds rounded figures
    sure = first.select(np.flatnonzero(means >= threshold))
    model = parsuite.self_train(TREEBANK, target=TARGET, threshold=threshold, weight=0.25, **QUICK)
    data, record = trainings[-1][0], model.info.data
    taught = [each for each in added(data) if each[0].head is not None]
    assert [[word[:1] + word[6:8] for word in each] for each in taught] == [
        [word[:1] + word[6:8] for word in each] for each in sure
    ]
    assert data.weights.tolist() == [1] * len(TREEBANK) + [0.25] * len(added(data))
    assert record["rounds"][0]["attached_words"] == sum(map(len, sure))
    assert record["stopped"] == "the last round was reached"
    assert "attached words" in str(model.info)


def test_agreement_by_word_teaches_the_partial_trees_on_which_the_other_two_agree(trainings):
    model = parsuite.tri_train(TREEBANK, target=TARGET, unit="word", ensemble=True, **QUICK)
    first, taught = [settings for _, settings in trainings[:3]], added(trainings[3][0])
    assert len({each.of_kind.parser for each in first}) == len(model.info.settings["members"]) == 3
    one, other = (
        parsuite.train(TREEBANK, parser=each.of_kind.parser, tagger=each.of_kind.tagger, seed=each.seed, **QUICK).parse(
            TARGET
        )
        for each in first[1:]
    )
    agreed = [
        (word.form, word.head, word.deprel)
        for pair in zip(one, other, strict=True)
        for word, same in zip(*pair, strict=True)
        if word[6:8] == same[6:8]
    ]
    assert [(word.form, word.head, word.deprel) for each in taught for word in each if word.head is not None] == agreed
    assert "_" in taught.column("head")


def test_a_tagger_alone_is_tri_trained_and_disagreement_teaches_it_less():
    options = {"target": TARGET, "parser": "none", "diversity": "bootstrap", "unit": "word", "rounds": 2, **QUICK}
    classic, disputed = (parsuite.tri_train(TREEBANK, disagreement=each, **options).info for each in (False, True))
    assert 0 < disputed.data["rounds"][0]["tagged_words"] < classic.data["rounds"][0]["tagged_words"] / 3
    assert [each["round"] for each in classic.data["rounds"]] == [1, 1, 1, 2, 2, 2]
    assert "head" not in classic.predicts
    assert classic.data["sentences"] == len(TREEBANK)  # the last model has all of them, not a bootstrap sample


def test_a_killed_run_resumes_and_gives_the_same_model(cli, tmp_path, monkeypatch, trainings):
    TREEBANK.write("treebank")
    command = ["co-train", "treebank", "--target", "sample:raw", "--rounds", 2, "--unit", "word", "--epochs", 2, "-o"]
    assert cli(*command, "whole").code == 0
    steps, train = len(trainings), trainer.train_predictor
    with monkeypatch.context() as patch:
        patch.setattr(trainer, "train_predictor", lambda *given: train(*given) if len(trainings) < steps + 3 else 1 / 0)
        assert cli(*command, "resumed").code == 1
    next((tmp_path / "resumed.steps").iterdir()).write_bytes(b"PK cut short")
    assert "damaged" in cli(*command, "resumed").err
    assert len(trainings) == 2 * steps + 1
    assert (tmp_path / "whole").read_bytes() == (tmp_path / "resumed").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["resumed", "treebank", "whole"]


def test_steps_of_other_data_are_not_resumed_from(tmp_path, trainings):
    for treebank, seed in ((TREEBANK, 0), (TREEBANK[1:], 0), (TREEBANK, 1), (TREEBANK, 0)):
        parsuite.adapt(treebank, target=TARGET, effort="low", checkpoints=tmp_path, parser="none", seed=seed, **QUICK)
    assert len(trainings) == 3


@pytest.fixture(scope="module")
def steps(tmp_path_factory):
    return tmp_path_factory.mktemp("steps")


@pytest.mark.parametrize("method", STACKING_METHODS)
def test_stacked_classifiers_give_trees_and_the_same_once_saved(method, steps, gold, tmp_path):
    model = parsuite.stack(TREEBANK, target=TARGET, method=method, checkpoints=steps, **QUICK)
    parsed = model.parse(gold, confidence=True)
    assert all(is_tree([word.head for word in each]) for each in parsed)
    assert all((word.head == 0) == (word.deprel == "root") for each in parsed for word in each)
    assert parsuite.evaluate(gold, parsed).overall.las > 35
    saved(parsuite.ensemble([model, model]), tmp_path)
    assert parsuite.load(tmp_path / "saved").parse(gold).column("head") == parsed.column("head")
    problems = {each["problem"] for each in model.info.data["rounds"]}
    assert problems == (set() if method in ("s3vm", "supervised") else {"heads", "relations"})
    assert is_tree([word.head for word in model.parse([gold.column("form")[:320]])[0]])


def test_the_s3vm_carries_a_label_to_a_feature_seen_only_in_unlabelled_rows():
    labelled, pool = np.array([[0, 4], [1, 4]] * 10), np.array([[0, 2], [1, 3]] * 50)
    weights = train_s3vm(labelled, labelled[:, 0] == 0, pool, 5, 0)
    assert weights[2] > 0.1 > -0.1 > weights[3]


@pytest.mark.parametrize("kept", ["adapted", "unadapted"])
def test_adapt_keeps_whichever_model_is_better_on_the_dev_data(kept):
    """The dev data is one model's own output, so that model must win."""
    options = {"target": TARGET, "effort": "low", **QUICK}
    favourite = parsuite.adapt(TREEBANK, **options) if kept == "adapted" else parsuite.train(TREEBANK, **QUICK)
    model = parsuite.adapt(TREEBANK, dev=favourite.parse(TARGET), **options)
    assert (model.info.data["kept"], model.info.data["dev_las"]) == (kept, 100)
    assert f"Kept the {kept} model" in str(model.info)


def test_adapt_ends_in_one_model_and_says_what_it_did(cli, tmp_path):
    TREEBANK.write("treebank")
    (tmp_path / "target").write_text("great food , we will be back .\nnot so good\n" * 5)
    info = cli("adapt", "treebank", "--target", "target", "--epochs", 1, "--format", "json").json
    assert (info["settings"]["parser"], info["settings"]["respell"]) == ("mst2", 0.2)
    assert [step.split()[0] for step in info["data"]["steps"]] == [
        "Learnt",
        "That",
        "Respelt",
        "Had",
        "Trained",
        "Against",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["adapt"], "--target sample:raw"),
        (["adapt", "--target", "sample:raw", "--effort", "hihg"], "Did you mean high"),
        (["self-train", "--target", "sample:raw", "--threshold", "90"], "below 1"),
        (["tri-train", "--target", "sample:raw", "--weight", "0"], "above 0"),
        (["stack", "--target", "sample:raw", "--parser", "mst1"], "of its own"),
        (["train", "--extra", "sample:test=much"], "FILE=WEIGHT"),
        (["train", "--extra", "sample:test=-1"], "above 0"),
    ],
)
def test_bad_usage_is_refused_before_any_work(cli, tmp_path, trainings, arguments, message):
    run = cli(*arguments, "sample:dev")
    assert (run.code, trainings, list(tmp_path.iterdir())) == (2, [], [])
    assert message in run.err


def test_an_extra_treebank_counts_by_its_weight(write):
    treebank, extra = (write(conllu(*[f"a/DET book/{tag}"] * 8), f"x={tag}") for tag in ("NOUN", "VERB"))

    def tag_with(given):
        return parsuite.train(treebank, extra=given, parser="none").tag([["a", "book"]])[0][1].upos

    assert tag_with(f"{extra}=0.05") == tag_with({extra: 0}) == "NOUN"
    assert tag_with([(extra, 20)]) == tag_with((extra, 20)) == "VERB"
    assert parsuite.train(treebank, extra=str(extra), parser="none").info.data["extra"][0]["weight"] == 1
    with pytest.raises(parsuite.InputError, match="no annotation"):
        parsuite.train(treebank, extra="sample:raw")


def test_only_a_bounded_sample_of_the_target_is_labelled():
    model = parsuite.self_train(TREEBANK, target=TARGET, max_words=100, parser="none", **QUICK)
    assert 100 <= model.info.data["unlabelled_words"] < 100 + max(map(len, TARGET))


def test_a_fast_adapted_model_has_teachers_that_are_not_fast(trainings):
    model = parsuite.adapt(TREEBANK[:16], target=TARGET, fast=True, **QUICK)
    assert [settings.of_kind.fast for _, settings in trainings] == [False, False, False, True]
    assert model.info.settings["fast"]
    assert model.info.data["pseudo_labels_from"] == "a vote of 3 models"


def test_steps_are_removed_only_by_the_run_that_chose_their_folder(cli, tmp_path):
    command = ["sample:dev", "--parser", "none", "--epochs", 1, "-o", "model"]
    assert cli("adapt", *command, "--target", "sample:raw", "--effort", "low", "--checkpoints", "model.steps").code == 0
    assert cli("train", *command).code == 0
    assert len(list((tmp_path / "model.steps").iterdir())) == 1
