"""A student's segmenter, with a teacher's cuts made up here. tests/neural has it with an encoder."""

from dataclasses import replace

import numpy as np
import pytest

from parsuite.corpus.text.passages import Passages
from parsuite.corpus.text.pieces import TextPiece
from parsuite.segment.learnt_training import TaughtText
from tests.segment.support import lazy_segmenter, segmented, sentences_in, shown
from tests.segment.test_learnt import treebank

CHARACTERS = [chr(0x4E00 + at) for at in range(60)]


@pytest.fixture(scope="module")
def words():
    random = np.random.default_rng(0)
    return ["".join(random.choice(CHARACTERS, random.integers(1, 4))) for _ in range(300)]


def text_of_words(write, words, count, seed):
    random = np.random.default_rng(seed)
    return sentences_in(write(treebank(*("+".join(random.choice(words, 8)) + "+。+" for _ in range(count)))))


def test_a_student_learns_the_words_that_only_its_teacher_has_cut(write, words):
    lazy, cut = lazy_segmenter(text_of_words(write, words, 32, 1)), text_of_words(write, words, 600, 2)
    student = lazy.adapted_to([lazy.treebank], TaughtText(cut, cut))
    expected = [word for word in words if word not in lazy.treebank["form"].values and len(word) > 1][:12]
    before, after = (
        len(set(segmented(segmenter, "".join(expected)).column("form")) & set(expected))
        for segmenter in (lazy.adapted_to([lazy.treebank]), student)
    )
    assert after >= 10 > before + 3


def test_a_teacher_who_cuts_badly_changes_nothing(write, words):
    lazy = lazy_segmenter(text_of_words(write, words[:40], 80, 1))
    cut = text_of_words(write, [character for word in words[:40] for character in word], 600, 2)
    text = "".join(words[:40])
    student, untaught = lazy.adapted_to([cut], TaughtText(cut, cut)), lazy.adapted_to([cut])
    assert shown(segmented(student, text)) == shown(segmented(untaught, text))


def test_passages_hold_all_raw_text_once_and_leave_other_sentences_alone(model, gold):
    piece = TextPiece(file="notes", format="text", text="".join(f"Note {at} is here.\n\n" for at in range(3_000)))
    passages = Passages(0)
    passages.add(piece)
    passages.add(replace(piece, file="tokens", format="tokens"))
    sentences = piece.segmented(model._trained.predictor.segmenter).sentences
    passages.count(sentences)
    first, rest = (
        [line for part in passages.pieces(*span) for line in part.text.split("\n") if line]
        for span in ((0, 5_000), (5_000, np.inf))
    )
    assert sorted(first + rest) == sorted(filter(None, piece.text.split("\n")))
    assert len(first) == pytest.approx(1_000, abs=60)
    assert (len(passages.others_in(sentences)), len(passages.others_in(gold._sentences))) == (0, len(gold))
