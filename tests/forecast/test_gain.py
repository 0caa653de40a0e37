"""Forecasts for models that were taught, and the gain over another model."""

from dataclasses import replace

import numpy as np
import pytest

import parsuite
from parsuite.forecast.appraising import with_part_held_out
from parsuite.forecast.evidence import ParsedText
from parsuite.forecast.gain import BETTER, NOT_SHOWN, WORSE, KnownLead, Rivalry
from parsuite.forecast.known_scores import _like_the_text, strata_of, stratum_shares
from parsuite.model.profile import spelling_hashes

QUICK = {"parser": "mst1", "epochs": 2, "fast": True, "lemmas": False}


@pytest.fixture(scope="module")
def weak():
    return parsuite.train(parsuite.read("sample:train")[::3], **QUICK | {"epochs": 1, "few_features": True})


def test_a_far_better_model_shows_a_gain_and_no_model_gains_over_itself(model, weak, gold):
    own, back, same = (
        parsuite.forecast(one, gold, against=other) for one, other in ((model, weak), (weak, model), (model, model))
    )
    truth = parsuite.evaluate(gold, model=model).overall.las - parsuite.evaluate(gold, model=weak).overall.las
    assert [found.overall.verdict for found in (own, back, same)] == [BETTER, WORSE, NOT_SHOWN]
    assert own.overall.gain_interval[0] < truth < own.overall.gain_interval[1]
    assert (own.overall.gain, same.overall.gain) == (pytest.approx(-back.overall.gain), 0)
    assert all(sentence.differing_words for sentence in own.to_annotate)


def test_annotated_words_overrule_the_forecasts():
    rivalry = Rivalry(np.array([0, 10_000]), np.arange(10_000) < 2_000, "las", 5_000)
    sentence = np.zeros(1, np.int64)
    assert rivalry.gain(sentence, 8.0, 0.9).gain == pytest.approx(8, abs=1)
    assert rivalry.gain(sentence, 0.5, 0.9).verdict == NOT_SHOWN
    assert replace(rivalry, known=KnownLead(400, -160)).gain(sentence, 8.0, 0.9).verdict == WORSE


def test_a_model_that_learnt_its_own_labels_is_not_forecast_to_gain(gold):
    plain = parsuite.train("sample:dev", **QUICK)
    taught = parsuite.self_train("sample:dev", target=gold, threshold=0, **QUICK)
    found = parsuite.forecast(taught, gold, against=plain).overall
    assert found.verdict == NOT_SHOWN
    assert found.las == pytest.approx(parsuite.forecast(plain, gold).overall.las, abs=2)
    assert taught.info.data["steps"][-1].endswith(f"{NOT_SHOWN}.")


def test_held_out_text_has_no_copy_among_what_is_labelled():
    text = parsuite.read(["sample:train", "sample:train"])._sentences
    labelled, held_out = with_part_held_out(text, 0)
    assert held_out
    assert len(labelled) + len(held_out) == len(text)
    assert not np.isin(spelling_hashes(held_out), spelling_hashes(labelled)).any()


def test_sentences_that_were_chosen_as_hard_do_not_lower_the_estimate():
    random = np.random.default_rng(0)
    confidences = random.beta(5, 1, 200_000)
    right = random.random(len(confidences)) < confidences**2
    hard = random.random(len(confidences)) < 0.3 * (1.02 - confidences)
    errors = _like_the_text(strata_of(confidences[hard], right[hard]), stratum_shares(confidences), confidences.mean())[
        1
    ]
    assert errors == pytest.approx(1 - right.mean(), abs=0.015)
    assert 1 - right[hard].mean() > errors + 0.1


def test_a_teachers_student_is_not_marked_down_on_text_like_its_treebank(model):
    student = parsuite.adapt(
        "sample:train", target="sample:raw", teacher=model, kind="perceptron", effort="low", epochs=1
    )
    at_home, on_target = (
        ParsedText.of(student._trained, parsuite.read(name)._sentences, 1).whole.likeness
        for name in ("sample:train", "sample:raw")
    )
    assert at_home < 0.1 < 0.8 < on_target
