import numpy as np

from parsuite.corpus.column import Column
from parsuite.learn.calibration import Calibrator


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
