"""Scores and forecasts that count the errors of segmenting."""

import io

import pytest

import parsuite
from parsuite.corpus.text.rebuilding import text_of
from tests.segment.support import sentences_in
from tests.segment.test_learnt import treebank
from tests.support import official_scores


def test_the_text_of_a_treebank_has_its_tokens_spaces_and_paragraphs(write):
    first, second = treebank("We don't=do,n't+.", "好+。+", "好"), treebank("Go+!")
    assert text_of(sentences_in(write(f"{first}# newpar\n{second}"))) == "We don't. 好。好\n\nGo!\n\n"


def test_eval_from_text_gives_the_official_scores_of_the_whole_pipeline(cli, model, model_file, gold):
    parsed = model.parse_text(text_of(gold._sentences))
    scores = cli("eval", "sample:test", "--model", model_file, "--from-text", "--format", "json").json["overall"]
    official = official_scores(gold.to_conllu(), parsed.to_conllu())
    assert official["words_f1"] < 100
    for metric in ("words_f1", "sentences_f1", "upos", "las"):
        assert scores[metric] == pytest.approx(official[metric], abs=0.01)
    assert "Give --model" in cli("eval", "sample:test", "sample:test", "--from-text").err


@pytest.mark.slow
def test_a_study_scores_from_text_too_but_has_no_vote(model, model_file, write, tmp_path):
    study = f'from_text = true\ntargets.all.test = "sample:test"\nmethods.saved.model = "{model_file}"\n'
    parsuite.run_study(write(study, "study.toml"), tmp_path / "study", jobs=1)
    (output,) = (tmp_path / "study").glob("jobs/parse-*/*.conllu*")
    expected = parsuite.evaluate("sample:test", model=model, from_text=True).overall
    assert parsuite.evaluate("sample:test", output).overall == expected
    with pytest.raises(parsuite.InputError, match="a vote needs the same words"):
        parsuite.run_study(write(study + 'methods.vote.vote = ["saved", "saved"]', "vote.toml"), tmp_path / "vote")


def test_a_forecast_on_raw_text_allows_for_segmenting(model, gold):
    text = text_of(gold._sentences)
    raw = parsuite.forecast(model, io.StringIO(text))
    given = parsuite.forecast(model, [sentence.forms for sentence in model.segment(text)]).overall
    assert given.segmenting_losses == {}
    assert raw.overall.segmenting_losses["las"] > 0.1
    assert raw.overall.las == pytest.approx(given.las - raw.overall.segmenting_losses["las"])
    assert raw.overall.interval[0] < given.interval[0]
    assert "errors in splitting the raw text" in str(raw)
