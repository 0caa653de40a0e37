import numpy as np
import pytest

import parsuite
from tests.support import assert_valid, real_corpus

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def real_model():
    return parsuite.train(real_corpus("gum:dev"))


def test_accuracy_on_a_small_real_treebank(real_model):
    scores = parsuite.evaluate(real_corpus("ewt:dev"), model=real_model).overall
    assert scores.upos > 88
    assert scores.las > 68


def test_arcs_are_calibrated_on_real_text(real_model):
    gold = parsuite.read(real_corpus("ewt:dev"))
    found = real_model.parse(gold, confidence=True)
    right = np.equal(found.column("head"), gold.column("head"))
    chances = np.array([word.confidence["head"] for sentence in found for word in sentence])
    for among in (chances < 0.6, chances > 0.9):
        assert chances[among].mean() == pytest.approx(right[among].mean(), abs=0.1)


def test_the_forecasts_interval_holds_the_score(real_model):
    text = real_corpus("ewt:dev")
    low, high = parsuite.forecast(real_model, text).overall.interval
    assert low < parsuite.evaluate(text, model=real_model).overall.las < high < low + 12


@pytest.mark.slow
def test_adapt_beats_the_plain_model():
    treebank, target = parsuite.read(real_corpus("gum:dev"))[::2], parsuite.read(real_corpus("ewt:train"))[::8]
    gold = parsuite.read(real_corpus("ewt:dev"))
    plain, adapted = parsuite.train(treebank, epochs=4), parsuite.adapt(treebank, target=target, epochs=4)
    result = parsuite.compare(gold, {"plain": plain.parse(gold)}, {"adapted": adapted.parse(gold)}).systems["adapted"]
    assert result.overall.gain > 1
    assert result.p < 0.01


def test_parses_of_real_text_pass_the_validator_at_level_3(real_model, tmp_path):
    real_model.parse(parsuite.read(real_corpus("ewt:dev"))[::2]).write(tmp_path / "parsed")
    assert_valid(tmp_path / "parsed", level=3)
