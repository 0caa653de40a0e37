"""A stored network for the ends of sentences. tests/neural has its training."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

import parsuite
from parsuite.segment.running_text import running_text_of, transcript_of
from parsuite.segment.sentences.network import SentenceNetwork
from tests.corpus.text.test_text import TEXTS
from tests.model.test_archive import alter
from tests.segment.support import assert_cut_whole_and_alike_among_others, sentences_in

FILE = Path(__file__).parents[1] / "released/format-3/sentence-network.parsuite"


@pytest.fixture(scope="module")
def student():
    return parsuite.load(FILE)


@pytest.fixture(scope="module")
def segmenter(student):
    return student._trained.predictor.segmenter.base


def test_a_place_is_read_with_its_neighbours_and_within_its_stretch(segmenter):
    tokens = running_text_of(sentences_in("sample:test")).tokens._replace(offsets=np.array([0, 30, 100]))
    windows = {(0, 11): [2], (20, 30): [27], (30, 39): [30], (53, 74): [60, 65]}
    expected = [
        segmenter.network.odds(tokens.forms.take(slice(start, end)), np.array([0, end - start]))[place - start]
        for (start, end), places in windows.items()
        for place in places
    ]
    assert segmenter.network.odds_at(tokens, np.concatenate(list(windows.values()))).tolist() == expected


@pytest.mark.parametrize("kind", ["reads_punctuated", "reads_unpunctuated"])
def test_it_is_heard_only_in_the_kind_of_text_that_it_reads(segmenter, monkeypatch, kind):
    monkeypatch.setattr("parsuite.segment.sentences.network._DOUBTFUL", 10)  # the sample is too easy for the usual
    monkeypatch.setattr(SentenceNetwork, "odds", lambda _, forms, runs: np.full(runs[-1], 20, np.float32))
    text = (running_text_of if kind == "reads_punctuated" else transcript_of)(sentences_in("sample:test"))
    silent = replace(segmenter.network, reads_punctuated=False, reads_unpunctuated=False)
    without, unheard, heard = (
        replace(segmenter, network=network).errors(text) for network in (None, silent, replace(silent, **{kind: True}))
    )
    assert heard > unheard == without


@settings(max_examples=40)
@given(text=TEXTS)
def test_no_text_loses_a_character_and_none_depends_on_its_neighbours(student, text):
    assert_cut_whole_and_alike_among_others(student, text, before="We saw it. go")


def test_a_network_with_other_tags_is_refused(tmp_path):
    alter(FILE, tmp_path / "odd", ["segmenter", "network", "weights", "inventory", "labels", "upos"], ["a", "b"])
    with pytest.raises(parsuite.ModelError, match="altered"):
        parsuite.load(tmp_path / "odd")
