import numpy as np
import pytest

import parsuite
from parsuite.corpus.column import Column
from parsuite.learn.calibration import Calibrator
from parsuite.model.confidence import Confidence
from parsuite.model.training.data import held_out_from_networks


def test_a_calibrator_recovers_the_true_chances():
    random = np.random.default_rng(0)
    margins, labels = (
        random.exponential(2, 20_000),
        Column(("easy", "hard"), random.integers(2, size=20_000, dtype=np.int32)),
    )
    chances = 1 / (1 + np.exp(labels.codes - margins))
    margins[margins > 8] = np.inf
    calibrator = Calibrator.of([margins], labels, random.random(len(chances)) < chances)
    assert abs(calibrator.probabilities([margins], labels) - chances).mean() < 0.01


def test_confidence_changes_nothing_but_misc_and_tells_right_from_wrong(model, gold, parsed):
    found = model.parse(gold, confidence=True)
    words = [word for sentence in found for word in sentence]
    assert set(words[0].confidence) == {"upos", "xpos", "feats", "head", "arc"}
    assert model.parse(found).to_conllu() == parsed.to_conllu()  # stale figures are removed
    assert model.parse(found, confidence=True).to_conllu() == found.to_conllu()
    right, chances = (
        np.equal(found.column("head"), gold.column("head")),
        np.array([word.confidence["head"] for word in words]),
    )
    assert chances[right].mean() > chances[~right].mean() + 0.1
    assert all(0 < sentence.confidence < 1 for sentence in found)
    assert parsed[0].confidence is None


def test_kept_columns_get_no_confidence(cli, model_file):
    output = cli("tag", model_file, "sample:test", "--confidence", "--keep", "upos").out
    assert [key in output for key in ("UposConf", "XposConf", "ArcConf", "SentConf")] == [False, True, False, True]


@pytest.fixture
def calibrated_on(monkeypatch):
    """Collects, for each model that is trained, the places of the sentences that calibrate it."""
    found, calibrate = [], Confidence.of

    def noting(analysis, gold):
        found.append(places_of(gold))
        return calibrate(analysis, gold)

    monkeypatch.setattr(Confidence, "of", noting)
    return found


def places_of(sentences):
    return {(frame.file, frame.line) for frame in sentences.frames}


def test_a_further_treebank_does_not_change_what_calibrates_a_perceptron(calibrated_on):
    for extra in (None, "sample:train"):
        parsuite.train("sample:dev", extra=extra, parser="none", epochs=1)
    alone, beside = calibrated_on
    assert beside == alone


def test_a_perceptron_student_is_calibrated_on_all_that_a_neural_teacher_keeps_out(calibrated_on, model):
    options = {"teacher": model, "kind": "perceptron", "parser": "none", "epochs": 1, "effort": "low"}
    student = parsuite.adapt("sample:dev", target="sample:raw", **options)
    treebank = parsuite.read("sample:dev")._sentences
    kept_out = treebank.select(np.flatnonzero(held_out_from_networks(treebank.offsets)))
    assert calibrated_on == [places_of(kept_out)]
    assert student._trained.predictor.profile.held_out_words == kept_out.word_count
