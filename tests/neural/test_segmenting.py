"""The transformer as a segmenter, and as the teacher of one."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

import parsuite
from parsuite.adapt.teacher import cuts
from parsuite.adapt.teacher import text as teaching_text
from parsuite.corpus.text.atoms import atoms_of
from parsuite.corpus.text.rebuilding import text_of
from parsuite.neural.transformer.pretrained import load_pretrained
from parsuite.neural.transformer.raw_windows import RawText
from parsuite.segment.boundaries import boundaries_in
from tests.corpus.text.test_text import TEXTS
from tests.neural.tiny import FAMILIES
from tests.segment.support import assert_cut_whole_and_alike_among_others, segmented, sentences_in, shown
from tests.segment.test_learnt import treebank

QUICK = {"kind": "perceptron", "parser": "none", "epochs": 1, "effort": "low"}


@pytest.mark.parametrize("family", FAMILIES)
def test_each_character_is_answered_for_once_by_a_window_of_its_paragraph(encoders, family, gold):
    subwords = load_pretrained(str(encoders[family]), 1).subwords
    text = " ".join(gold.column("form")[:200]) + "\n \n好。\u200b <mask>\n\nGo"
    raw = RawText.of(text, subwords, 32)
    reading = raw.reading(raw.windows, subwords)
    assert "".join(text[at] for at in raw.places[np.sort(reading.characters)]) == "".join(text.split())
    assert np.diff(reading.offsets).max() <= 32
    assert np.array_equal(reading.ids[reading.own], raw.ids[raw.owners[reading.characters]])
    assert text[raw.places[raw.windows[-1].first] :] == "Go"
    assert raw.windows[-1].start == raw.windows[-2].end


def test_the_lesson_marks_each_kind_of_end(write):
    lesson = next(
        boundaries_in(sentences_in(write(treebank("We don't=do,n't+.", "Go+!") + "# newpar\n" + treebank("Hi"))))
    )
    assert lesson.text.startswith("We don't. Go!\n\nHi")
    assert len(lesson.truth) == len(lesson.text) + 2
    assert [np.flatnonzero(kind[:17] == 1).tolist() for kind in lesson.truth.T] == [[7, 11], [8], [4]]


def test_the_encoder_itself_learns_all_three_kinds_of_end(transformer):
    lesson = next(boundaries_in(sentences_in("sample:train")))
    advice = transformer._trained.predictor.segmenter.base.adviser(atoms_of(lesson.text))
    for odds, truth in zip(advice, lesson.truth[:-2].T, strict=True):
        ends, right = odds[truth >= 0] > 0, truth[truth >= 0] == 1
        assert 2 * (ends & right).sum() / (ends.sum() + right.sum()) > 0.8


def test_the_encoder_is_heard_and_is_saved(transformer, transformer_file, gold):
    text = text_of(gold._sentences)
    assert shown(parsuite.load(transformer_file).parse_text(text, jobs=2)) == shown(transformer.segment(text))
    segmenter = transformer._trained.predictor.segmenter
    advice = segmenter.base.adviser

    def contrary(atoms):
        return advice(atoms)._replace(sentence=np.full(len(atoms.text), 9, "f"))

    assert len(segmented(replace(segmenter, base=replace(segmenter.base, adviser=contrary)), "we saw a cat")) == 4


@settings(max_examples=40)
@given(text=TEXTS)
def test_no_text_loses_a_character_and_none_depends_on_its_neighbours(transformer, text):
    assert_cut_whole_and_alike_among_others(transformer, text, before="We saw it. Go")


def test_a_teacher_cuts_raw_text_once_for_a_student_that_needs_no_encoder(transformer, gold, tmp_path, monkeypatch):
    monkeypatch.setattr(teaching_text, "_MOST_TARGET_COPIES", 0)
    monkeypatch.setattr(teaching_text, "_MOST_TREEBANK_COPIES", 0)
    text = text_of(gold._sentences)

    def student():
        return parsuite.adapt(
            "sample:dev", target=io.StringIO(text), teacher=transformer, checkpoints=tmp_path, **QUICK
        )

    first = student()
    assert f"cut {transformer.segment(text).word_count:,} words of raw text" in first.info.data["steps"][0]
    assert first._trained.predictor.segmenter.base.adviser is None
    monkeypatch.setattr(cuts, "_cut", None)
    assert list(student().parse_text(text)) == list(first.parse_text(text))


def test_a_teacher_of_format_2_still_teaches(gold):
    teacher = parsuite.load(Path(__file__).parents[1] / "released/format-2/transformer.parsuite")
    few = parsuite.read("sample:dev")[::4]
    student = parsuite.adapt(few, target=io.StringIO(text_of(gold[:9]._sentences)), teacher=teacher, **QUICK)
    assert "label" in student.info.data["steps"][0]
