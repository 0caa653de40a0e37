import codecs
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import special

import parsuite
from parsuite.forecast.evidence import Evidence, ParsedText
from parsuite.forecast.known_scores import combined_scores
from parsuite.forecast.posterior import Prior, TextEvidence, posterior, prior_for
from parsuite.model.profile import Profile
from parsuite.model.registry import is_neural
from tests.support import conllu

TREEBANK = parsuite.read("sample:train")[::6]
NETWORK = Path(__file__).parents[1] / "released" / "format-2" / "network.parsuite"


def width(scores):
    return scores.interval[1] - scores.interval[0]


def test_the_command_gives_scores_with_intervals_and_drafts(cli, model_file, gold, tmp_path):
    found = cli("forecast", model_file, "sample:test", "--domains", "--suggest", 4, "-o", "d", "--format", "json").json
    assert len(found["domains"]) == 6
    for each in (found["overall"], *found["domains"].values()):
        assert 0 < each["interval"][0] < each["las"] < each["interval"][1] < 100
    mean = sum(each["las"] * each["words"] for each in found["domains"].values()) / gold.word_count
    assert found["overall"]["las"] == pytest.approx(mean)
    drafts = parsuite.read(tmp_path / "d")
    assert [len(each) for each in drafts] == [each["words"] for each in found["to_annotate"]]
    assert len(drafts) == 4
    assert all(each.comments[0].startswith("# domain") and "newdoc" not in str(each.comments) for each in drafts)
    assert "Most worth annotating" in cli("forecast", model_file, "sample:raw").out


def test_the_annotation_of_the_text_is_never_read(model, gold):
    assert parsuite.forecast(model, gold).overall == parsuite.forecast(model, [each.forms for each in gold]).overall


def test_scrambled_words_lower_the_forecast_and_less_text_widens_it(model, gold):
    whole = parsuite.forecast(model, gold).overall
    assert parsuite.forecast(model, [each.forms[::-1] for each in gold]).overall.interval[1] < whole.interval[0]
    assert width(parsuite.forecast(model, gold, max_words=60).overall) > 2 * width(whole)
    assert width(parsuite.forecast(model, gold, level=0.5).overall) < width(whole)


def test_another_language_gets_a_warning(model, gold, caplog):
    assert not parsuite.forecast(model, gold, domains=True).warnings
    found = parsuite.forecast(model, [[codecs.encode(form, "rot13") for form in each.forms] for each in gold])
    assert (found.overall.out_of_range, found.overall.interval[0]) == (True, 0)
    assert "another language" in caplog.text


def test_annotated_domains_narrow_the_interval_and_draw_it_to_their_scores(model, gold):
    """The model's own output, as annotation, says that it is always right."""
    dev = parsuite.read("sample:dev")
    before, after, flattered = (
        parsuite.forecast(model, gold, annotated=each).overall for each in (None, dev, model.parse(dev))
    )
    assert flattered.las > before.las
    assert width(after) / (100 - after.las) < width(before) / (100 - before.las)
    with pytest.raises(parsuite.InputError, match="was trained on"):
        parsuite.forecast(model, gold, annotated=[dev, TREEBANK])


def test_a_domain_learns_most_from_annotation_of_its_own_name():
    evidence = Evidence(10**7, {"las": 0.8}, 0.1, 0.05, 0.2, 0.0, 0.0, 8_000)
    texts, prior = [TextEvidence("mail", evidence), TextEvidence("news", evidence)], prior_for("las", neural=False)
    unaided = special.expit(posterior("las", texts, [], prior).means[1])
    own, other = special.expit(posterior("las", texts, [(texts[0], 0.5)], prior).means)
    assert own == pytest.approx(0.5, abs=0.001)
    assert unaided < other < 0.48


def test_an_ensemble_is_forecast_as_neural_only_if_all_its_members_are(model):
    network = parsuite.load(NETWORK)
    models = model, network, parsuite.ensemble([network, network]), parsuite.ensemble([network, model])
    assert [is_neural(each.info.settings) for each in models] == [False, True, True, False]


def test_a_network_is_forecast_with_the_neural_prior_and_a_perceptron_is_not(model, gold, monkeypatch):
    models = model, parsuite.load(NETWORK)
    before = [parsuite.forecast(each, gold).overall.las for each in models]
    gloomy = prior_for("las", neural=True)._replace(weights=(3.0, 0.0, 0.0, 0.0))
    monkeypatch.setattr(sys.modules[Prior.__module__], "_NEURAL_TREES", gloomy)
    after = [parsuite.forecast(each, gold).overall.las for each in models]
    assert after[0] == before[0]
    assert after[1] < before[1] / 2


def test_the_suggestions_hold_more_errors_than_other_sentences_and_are_varied(model, gold):
    found = parsuite.forecast(model, gold + gold, suggest=15)
    chosen = [each.forms for each in found.drafts]
    assert len(set(map(tuple, chosen))) == 15
    hard = gold.select(at for at, each in enumerate(gold) if each.forms in chosen)
    assert parsuite.evaluate(hard, model=model).overall.las < parsuite.evaluate(gold, model=model).overall.las - 5


@pytest.mark.parametrize(
    ("options", "predicted"),
    [
        ({"parser": "none", "tagger": "hmm"}, {"upos", "xpos"}),
        ({"delexicalize": True}, {"uas", "las"}),
        ({"bagging": 2}, {"upos", "xpos", "uas", "las"}),
    ],
)
def test_every_kind_of_model_forecasts_what_it_predicts(options, predicted, gold, tmp_path):
    parsuite.train(TREEBANK, epochs=2, **options).save(tmp_path / "model")
    found = parsuite.forecast(tmp_path / "model", gold)
    assert {name for name in ("upos", "xpos", "uas", "las") if getattr(found.overall, name)} == predicted
    assert set(found.overall.intervals) == predicted
    assert "overall" in str(found)


def test_a_model_that_goes_on_training_knows_the_words_of_both_treebanks(model):
    both = parsuite.train("sample:dev", from_model=model, epochs=1)
    assert parsuite.forecast(both, ["sample:dev", "sample:train"]).overall.unknown_rate == 0


def test_the_divergence_does_not_depend_on_the_size_of_the_text():
    random = np.random.default_rng(0)
    like, unlike = (random.zipf(exponent, 200_000).clip(max=10**6).astype(np.uint32) for exponent in (1.3, 1.6))
    profile = Profile.of(like[5_000:], np.arange(0, 195_001, 20), 9_750, 1)
    assert profile.divergence(like[:2_000]) < 0.02
    assert profile.divergence(unlike[:2_000]) == pytest.approx(profile.divergence(unlike), abs=0.05)
    assert profile.divergence(unlike) > 0.15
    assert profile.usual_unknown == pytest.approx(1 - profile.knows(like[:5_000]).mean(), abs=0.01)


def test_a_model_of_a_handful_of_sentences_says_that_it_cannot_judge(gold):
    found = parsuite.forecast(parsuite.train(TREEBANK[:1], epochs=1), gold)
    assert found.overall.out_of_range
    assert "too small" in found.warnings[0]


def test_a_sample_keeps_its_domains_without_favouring_first_sentences(model, write):
    documents = (f"# newdoc\n# genre = {name}\n" + conllu("Title", *["a b c"] * 20) for name in "xyz" * 10)
    found = parsuite.forecast(model, write("".join(documents)), domains=True, max_words=90)
    assert list(found.domains) == ["x", "y", "z"]
    assert found.overall.words > 2.5 * found.overall.sentences


def test_scores_on_the_training_data_come_with_a_warning(model, caplog):
    assert "100 % of this text" in parsuite.forecast(model, TREEBANK).warnings[0]
    parsuite.train(TREEBANK, dev=TREEBANK, parser="none", epochs=1)
    assert "trained on 100 % of the dev data" in caplog.text


def test_misspelt_text_gets_a_wider_interval_that_holds_its_score_and_a_warning(model, gold):
    found = gold._sentences
    misspelt = found["form"].map(lambda form: form[::-1] if form.islower() else form)
    noisy = parsuite.Corpus(
        found.with_cells({"form": misspelt.where(np.arange(len(misspelt)) % 4 == 0, found["form"])})
    )
    usual, unusual = (parsuite.forecast(model, each) for each in (gold, noisy))
    assert (usual.overall.unusual, unusual.overall.unusual, unusual.overall.out_of_range) == (False, True, False)
    assert width(unusual.overall) > 1.3 * width(usual.overall)
    assert unusual.overall.interval[0] < parsuite.evaluate(noisy, model=model).overall.las < unusual.overall.interval[1]
    assert "spelling is irregular" in unusual.warnings[0]


def test_a_second_round_of_annotation_counts_as_more_of_the_first():
    def text(words):
        return TextEvidence(None, Evidence(words, {"las": 0.85}, 0.1, 0.05, 0.2, 0.0, 0.0, 8_000))

    def expected(scored):
        found = posterior("las", [text(10**6)], scored, prior_for("las", neural=False))
        score, interval = found.score(np.array([0]), np.ones(1), 0.9)
        return score, *interval

    rounds = combined_scores({"las": [(text(2_000), 0.21)]}, {"las": [(text(500), 0.26)]})
    assert expected(rounds["las"]) == pytest.approx(expected([(text(2_500), 0.22)]))


def test_an_ensemble_with_a_delexicalised_member_is_shown_the_tags(model, gold):
    vote = parsuite.ensemble([model, parsuite.train(TREEBANK, delexicalize=True)])
    expected = parsuite.forecast(vote, gold).overall
    assert expected.las > 50
    assert not expected.out_of_range


def test_the_target_is_recognised_by_the_same_words_in_an_ensemble():
    taught = parsuite.load(Path(__file__).parents[1] / "released/format-3/network.parsuite")
    joined = parsuite.ensemble([taught, parsuite.train("sample:test", epochs=1)])._trained
    assert joined.data["appraisal"]["common_forms"] == taught._trained.predictor.profile.common.tolist()
    assert joined.data["appraisal"]["common_forms"] != joined.predictor.profile.common.tolist()
    assert ParsedText.of(joined, parsuite.read("sample:raw")._sentences, 1).whole.likeness > 0.95
