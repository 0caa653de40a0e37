"""`adapt --annotated`, and the loop with `forecast --suggest`."""

import io

import numpy as np
import pytest

import parsuite
from parsuite.adapt.annotated import AnnotatedTarget
from parsuite.adapt.teacher import text as teaching_text
from parsuite.corpus.review_marks import is_unchecked
from parsuite.model.annotation_record import text_hashes
from parsuite.model.training.data import TrainingData
from tests.support import assert_valid, conllu

TINY = parsuite.read("sample:train")[::5]
QUICK = {"parser": "mst1", "epochs": 2, "fast": True, "target": "sample:raw"}


def in_other_convention(corpus):
    """Determiners become adjectives."""
    found = corpus._sentences
    tags, relations = {"DET": "ADJ"}, {"det": "amod"}
    cells = {
        "upos": found["upos"].map(lambda tag: tags.get(tag, tag)),
        "deprel": found["deprel"].map(lambda relation: relations.get(relation, relation)),
    }
    return parsuite.Corpus(found.with_cells(cells))


ANNOTATED = in_other_convention(parsuite.read("sample:dev")[::2])


@pytest.fixture(scope="module")
def adapted(tmp_path_factory):
    path = tmp_path_factory.mktemp("annotated") / "model.parsuite"
    parsuite.adapt(TINY, annotated=ANNOTATED, effort="low", **QUICK).save(path)
    return parsuite.load(path)


def share_of_adjectives(model, gold):
    is_determiner = np.array(gold.column("deprel")) == "det"
    return np.mean(np.array(model.parse(gold).column("deprel"))[is_determiner] == "amod")


def test_the_users_convention_wins_and_the_gain_is_cross_validated(adapted, gold):
    assert share_of_adjectives(adapted, gold) > 0.8
    las = adapted.info.data["annotated"]["scores"]["las"]
    assert las["words"] == ANNOTATED.word_count
    assert 0 < las["interval"][0] < las["after"] - las["before"] < las["interval"][1]
    assert las["after"] < parsuite.evaluate(ANNOTATED, model=adapted).overall.las - 2
    assert "Cross-validated" in str(adapted.info)
    assert "hashes" not in str(adapted.info)


@pytest.mark.parametrize("teacher", ["given", "vote"])
@pytest.mark.slow
def test_teachers_learn_the_convention_before_they_label(teacher, model, gold, monkeypatch):
    def spy(self, student, scores):
        seen.append((parsuite.Model(student), scores))
        return learnt_by_student(self, student, scores)

    def spy_on_labels(treebank, weights, extras, **rest):
        labels.extend(parsuite.Corpus(each.sentences) for each in extras if each.labelled_by)
        return training_data(treebank, weights, extras, **rest)

    seen, learnt_by_student = [], AnnotatedTarget.learnt_by_student
    labels, training_data = [], TrainingData.of
    monkeypatch.setattr(AnnotatedTarget, "learnt_by_student", spy)
    monkeypatch.setattr(TrainingData, "of", spy_on_labels)
    monkeypatch.setattr(teaching_text, "_MOST_TARGET_COPIES", 0)
    monkeypatch.setattr(teaching_text, "_MOST_TREEBANK_COPIES", 0)
    options = {"teacher": model, "kind": "perceptron"} if teacher == "given" else {}
    student = parsuite.adapt(TINY, annotated=ANNOTATED, **QUICK, **options)
    articles = [word for corpus in labels for sentence in corpus for word in sentence if word.form in ("the", "a")]
    assert np.mean([word.deprel == "amod" for word in articles]) > 0.9
    assert share_of_adjectives(student, gold) > 0.8
    ((before_its_own_pass, scores),) = seen
    assert share_of_adjectives(student, gold) >= share_of_adjectives(before_its_own_pass, gold)
    assert student.info.data["annotated"]["scores"]["las"]["after"] == scores["las"].after > scores["las"].before


def test_forecast_takes_the_stored_score_for_the_sentences_that_were_learnt(adapted, gold):
    alone, given = (parsuite.forecast(adapted, gold, annotated=each) for each in (None, ANNOTATED))
    assert alone.overall == given.overall
    assert (alone.settings["cross_validated"], alone.settings["annotated_words"]) == (True, ANNOTATED.word_count)
    forgetful = parsuite.Model(adapted._trained.noting(data={"annotated": None}))
    assert "assumes the conventions" in str(parsuite.forecast(forgetful, gold))
    assert "assumes the conventions" not in str(alone)
    assert parsuite.forecast(forgetful, gold).overall.las != alone.overall.las


def test_annotated_sentences_and_near_duplicates_are_not_suggested(adapted, model):
    learnt = [each.forms for each in ANNOTATED]
    near = [[*each, "again"] for each in learnt if len(each) > 5]
    new = ["Nobody", "has", "annotated", "this", "odd", "sentence", "yet"]
    text = [*learnt, *near, new, [*new, "today"]]
    for found in (
        parsuite.forecast(adapted, text, suggest=50),
        parsuite.forecast(model, text, annotated=ANNOTATED, suggest=50),
    ):
        assert [each.forms[:7] for each in found.drafts] == [new]


def test_a_sentence_is_known_however_its_words_are_cut(write):
    first, second, other = text_hashes(parsuite.read(write(conllu("An e-mail", "An e - mail", "A mail")))._sentences)
    assert first == second != other


def test_drafts_are_valid_and_only_their_marked_words_are_scored(cli, model_file, model, tmp_path):
    assert not cli("forecast", model_file, "sample:raw", "--mark-below", 0.8, "-o", "drafts.conllu").code
    assert_valid(tmp_path / "drafts.conllu")
    drafts = parsuite.read(tmp_path / "drafts.conllu")
    marked = ~is_unchecked(drafts._sentences)
    words = [word for each in model.parse(drafts, confidence=True) for word in each]
    least = np.array([min(word.confidence[name] for name in ("upos", "xpos", "head", "arc")) for word in words])
    assert 0 < marked.sum() < len(marked)
    assert least[~marked].min() >= 0.8 > np.median(least[marked])
    for sentence in drafts:
        numbers = " ".join(str(word.id) for word in sentence if "Check=Yes" in word.misc)
        assert f"# highlight tokens = {numbers}" in sentence.comments
    assert parsuite.evaluate(drafts, drafts).overall.unscored["las"] == (~marked).sum()
    found = drafts._sentences
    spoilt = parsuite.Corpus(found.with_cells({"upos": found["upos"].where(marked, found["upos"].map(str.lower))}))
    assert not any(parsuite.evaluate(drafts, spoilt, breakdown=True).breakdown.confusions.values())
    checked = io.StringIO("# checked = yes\n" + drafts.to_conllu())
    assert parsuite.forecast(model, "sample:raw", annotated=checked).settings["annotated_words"] == marked.sum()
    learnt = AnnotatedTarget(drafts._sentences, 0, 1).learnt_by(model._trained)
    assert learnt.info.data["annotated"]["scores"]["las"]["words"] == marked.sum()


def test_drafts_of_bare_tokens_get_an_id_and_a_text(model, gold, tmp_path):
    parsuite.forecast(model, [each.forms for each in gold]).drafts.write(tmp_path / "drafts.conllu")
    assert_valid(tmp_path / "drafts.conllu")


def test_partly_annotated_sentences_and_a_single_one_serve(model):
    found = ANNOTATED._sentences
    heads = np.where(np.arange(found.word_count) % 3, -1, found.heads).astype(np.int32)
    partial = found.without(["upos", "xpos", "feats", "lemma"]).with_heads(heads)
    scores = AnnotatedTarget(partial, 0, 1).learnt_by(model._trained).info.data["annotated"]["scores"]
    assert (set(scores), scores["las"]["words"]) == ({"las", "uas"}, np.count_nonzero(heads >= 0))
    assert "not cross-validated" in str(
        AnnotatedTarget(found.select(np.arange(1)), 0, 1).learnt_by(model._trained).info
    )


@pytest.mark.slow
def test_overlap_with_the_dev_data_and_another_tag_set_get_messages(cli, write, caplog):
    assert (
        "could judge nothing"
        in cli(
            "adapt", "sample:train", "--target", "sample:raw", "--annotated", "sample:dev", "--dev", "sample:dev"
        ).err
    )
    foreign = write(conllu(*["Hunde/N bellen/V laut/Adv"] * 5))
    run = cli("adapt", "sample:train", "--target", "sample:raw", "--annotated", foreign)
    assert run.code == 1
    assert "UPOS is of another set" in run.err
    parsuite.adapt(TINY, annotated=ANNOTATED[:3], dev="sample:dev", effort="low", **QUICK | {"parser": "none"})
    assert "scored without the 3 sentences" in caplog.text


def test_a_damaged_record_is_refused(adapted, tmp_path):
    record = adapted.info.data["annotated"]
    record["scores"]["las"]["after"] = 101
    parsuite.Model(adapted._trained.noting(data={"annotated": record})).save(tmp_path / "model")
    with pytest.raises(parsuite.ModelError):
        parsuite.load(tmp_path / "model")


def test_sentences_that_the_model_was_trained_on_are_not_cross_validated(model):
    both = (ANNOTATED[:10] + TINY[:10])._sentences
    record = AnnotatedTarget(both, 0, 1).learnt_by(model._trained).info.data["annotated"]
    assert (record["sentences"], record["scores"]["las"]["words"]) == (20, ANNOTATED[:10].word_count)


def test_an_ensemble_knows_its_members_sentences_but_has_no_score_of_theirs(adapted, model):
    record = parsuite.ensemble([model, adapted]).info.data["annotated"]
    assert (record["hashes"], record["scores"]) == (adapted.info.data["annotated"]["hashes"], {})


def test_well_spelt_annotation_does_not_vouch_for_misspelt_text(model, gold):
    adapted = parsuite.Model(AnnotatedTarget(ANNOTATED._sentences, 0, 1).learnt_by(model._trained))
    text = [[form[::-1] if at % 3 == 0 else form for at, form in enumerate(each.forms)] for each in gold]
    assert parsuite.forecast(adapted, text).warnings


def test_words_are_marked_by_their_corrected_confidence(model):
    doubting = parsuite.Model(model._trained.noting(data={"confidence_corrections": {"arc": -2.0}}))
    usual, more = (parsuite.forecast(each, "sample:raw", mark_below=0.8).drafts for each in (model, doubting))
    assert is_unchecked(more._sentences).sum() < 0.7 * is_unchecked(usual._sentences).sum()
