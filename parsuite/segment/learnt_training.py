"""Training the segmenter of logistic models: on a treebank, on from a trained one, or with a teacher's text too."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from parsuite.corpus.column import BLANK
from parsuite.corpus.sentences import Sentences
from parsuite.learn.grades import Grades
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.jackknife import fold_numbers
from parsuite.segment.inner_words import InnerWords
from parsuite.segment.learnt import LearntSegmenter
from parsuite.segment.lexicons import HeldOutLexicons
from parsuite.segment.running_text import RunningText, running_text_of, transcript_of
from parsuite.segment.sentences.punctuated import SentenceEnds
from parsuite.segment.sentences.unpunctuated import Unpunctuated
from parsuite.segment.tokeniser import Tokeniser

_ROOM, _TAUGHT_ROOM = 100_000, 200_000  # decisions; most are so easy that they leave no weight
_TAUGHT_WORDS = 2_000_000
_TAUGHT_EPOCHS = 4
_TRANSCRIPT_RATE_SHARE, _TRANSCRIPT_EPOCHS = 0.2, 3
_CHECKED_FOLDS = 8  # one of so many is held out, to judge what a teacher has taught
_PUNCTUATED_PARTS = ("tokeniser", "sentence_ends", "inner_words")


class TaughtText(NamedTuple):
    """The sentences that a teacher has `cut` from raw text, and all that it has `tagged`."""

    cut: Sentences
    tagged: Sentences


@dataclass(frozen=True, eq=False)
class Lesson:
    """Sentences to learn from, and their running text. `likely_words` are those of raw text."""

    sentences: Sentences
    text: RunningText
    params: Hyperparameters
    likely_words: Grades
    room: int = _ROOM

    @cached_property
    def held_out(self) -> HeldOutLexicons:
        return HeldOutLexicons(self.sentences)

    def tokeniser(self) -> Tokeniser:
        untrained = Tokeniser.untrained(self.text, self.held_out.whole, self.likely_words, self.room)
        return untrained.trained(self.text, self.held_out, self.params)

    def sentence_ends(self) -> SentenceEnds:
        untrained = SentenceEnds.untrained(self.text, self.held_out.whole, self.room)
        return untrained.trained(self.text, self.held_out, self.params)

    def inner_words(self) -> InnerWords:
        untrained = InnerWords.untrained(self.text, self.held_out.whole, self.likely_words, self.room)
        return untrained.trained(self.text, self.held_out, self.params)

    def unpunctuated(self) -> Unpunctuated | None:
        return _unpunctuated(self.held_out, self.params, self.room)


def train_learnt(
    treebank: Sentences, text: RunningText, params: Hyperparameters, start: LearntSegmenter | None
) -> LearntSegmenter:
    lesson = Lesson(treebank, text, params, Grades())
    if start:
        parts = {name: getattr(start, name).trained(text, lesson.held_out, params) for name in _PUNCTUATED_PARTS}
        return replace(start, **parts)
    return LearntSegmenter(lesson.tokeniser(), lesson.sentence_ends(), lesson.inner_words(), lesson.unpunctuated())


def with_likely_words(segmenter: LearntSegmenter, lesson: Lesson) -> LearntSegmenter:
    """Train anew the parts that gain from the likely words of raw text."""
    if lesson.text.has_compounds:
        segmenter = replace(segmenter, tokeniser=lesson.tokeniser())
    if lesson.text.splits_often:
        segmenter = replace(segmenter, inner_words=lesson.inner_words())
    return segmenter


def taught(segmenter: LearntSegmenter, lesson: Lesson, cut: Sentences, tagged: Sentences) -> LearntSegmenter:
    """Replace each part by one that has also learnt from a teacher, if that errs less on held-out sentences.

    The teacher has `cut` some text. All its `tagged` sentences show how sentences start and end.
    """
    rest, held_out = divided_for_checking(lesson.sentences)
    text, checked = running_text_of(rest), running_text_of(held_out)
    if text is None or checked is None:
        return segmenter
    plain = replace(lesson, sentences=rest, text=text)
    params = replace(lesson.params, epochs=_TAUGHT_EPOCHS)
    better: dict[str, Any] = {}
    if cut:
        both = Sentences.join([rest, _with_usual_tags(cut, tagged)])
        wider = Lesson(both, running_text_of(both, _TAUGHT_WORDS) or text, params, lesson.likely_words, _TAUGHT_ROOM)
        for name in _PUNCTUATED_PARTS:
            part = getattr(wider, name)()
            if part.errors(checked) < getattr(plain, name)().errors(checked):
                better[name] = part
    before = plain.unpunctuated()
    after = _unpunctuated(HeldOutLexicons(Sentences.join([rest, tagged])), params, _TAUGHT_ROOM)
    transcript = transcript_of(held_out)
    if before and after and transcript and after.errors(transcript) < before.errors(transcript):
        better["unpunctuated"] = after
    return replace(segmenter, **better)


def divided_for_checking(treebank: Sentences) -> tuple[Sentences, Sentences]:
    """Return the sentences to learn from, and those on which to judge what a teacher has taught."""
    is_held_out = fold_numbers(len(treebank), _CHECKED_FOLDS) == 0
    return treebank.select(np.flatnonzero(~is_held_out)), treebank.select(np.flatnonzero(is_held_out))


def _with_usual_tags(sentences: Sentences, tagged: Sentences) -> Sentences:
    cells = {}
    for name in ("upos", "xpos"):
        uses = Counter(zip(tagged["form"].tolist(), tagged[name].tolist(), strict=True))
        usual = defaultdict(lambda: BLANK, reversed([pair for pair, _ in uses.most_common()]))
        cells[name] = sentences["form"].map(usual.__getitem__)
    return sentences.with_cells(cells)


def _unpunctuated(held_out: HeldOutLexicons, params: Hyperparameters, room: int) -> Unpunctuated | None:
    transcript = transcript_of(held_out.treebank)
    if transcript is None:
        return None
    gentle = replace(params, rate=_TRANSCRIPT_RATE_SHARE * params.rate, epochs=_TRANSCRIPT_EPOCHS)
    return Unpunctuated.untrained(transcript, held_out.whole, room).trained(transcript, held_out, gentle)
