from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest

from parsuite.corpus.text.rebuilding import text_of
from parsuite.segment.sentences.unpunctuated import _best_ends
from tests.segment.support import lazy_segmenter, segmented, sentences_in, shown
from tests.segment.test_learnt import treebank

SENTENCES = ["We saw a cat+.", "They like tea very much+.", "Do you know her+?", "We saw her+, too+."]


def test_a_transcript_is_cut_into_real_sentences(write):
    order = np.random.default_rng(0).integers(len(SENTENCES), size=300)
    segmenter = lazy_segmenter(sentences_in(write(treebank(*(SENTENCES[at] for at in order))))).trained
    expected = "do you know her ‖ we saw her too ‖ they like tea very much ‖ we saw a cat"
    prose = "They like tea very much we saw a cat do you know her and more."
    assert shown(segmented(segmenter, expected.replace("‖ ", ""))) == expected
    assert len(segmented(segmenter, prose)) == 1


def test_punctuated_prose_is_cut_as_without_that_part(model, gold):
    segmenter = model._trained.predictor.segmenter
    without = replace(segmenter, base=replace(segmenter.base, unpunctuated=None))
    text = text_of(gold._sentences)
    assert shown(segmented(segmenter, text)) == shown(segmented(without, text))


@pytest.mark.parametrize("seed", range(5))
def test_the_search_finds_the_best_of_all_divisions(seed):
    random = np.random.default_rng(seed)
    odds, lengths, runs = random.normal(size=14).astype("f"), random.normal(size=4).astype("f"), np.array([0, 1, 9, 14])

    def score(ends, own):
        sizes = np.diff(np.flatnonzero(ends), prepend=-1)
        return own[np.array(ends)].sum() + lengths[sizes - 1].sum() if sizes.max() <= len(lengths) else -np.inf

    expected = []
    for start, end in pairwise(runs):
        divisions = [(*inner, True) for inner in product([False, True], repeat=end - start - 1)]
        expected += max(divisions, key=lambda ends, own=odds[start:end]: score(ends, own))
    assert _best_ends(odds, runs, lengths).tolist() == expected
