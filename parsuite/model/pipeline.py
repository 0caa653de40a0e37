"""The trained parts in a row."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from parsuite.arrays import Doubles, Hashes
from parsuite.corpus.column import Column
from parsuite.corpus.segmenter import Rules
from parsuite.corpus.sentences import Sentences
from parsuite.errors import InputError
from parsuite.learn.grid import Grid
from parsuite.learn.stored import State
from parsuite.learn.vocabulary import Vocabulary
from parsuite.model.confidence import Analysis, Confidence
from parsuite.model.prediction import Prediction, Request
from parsuite.model.profile import Profile
from parsuite.parser.parser import Parser
from parsuite.segment.learnt import LearntSegmenter, restore_segmenter, segmenter_state
from parsuite.tagger.hmm import Hmm
from parsuite.tagger.lemmas import Lemmatiser
from parsuite.tagger.tagger import Tagger, Tagging
from parsuite.tagger.tagset import tags_to_keep
from parsuite.words.spelling import spelling_attributes


@dataclass(frozen=True, eq=False)
class Pipeline:
    """A `delexicalized` one has no tagger's layers, and parses from the UPOS that it is given."""

    segmenter: LearntSegmenter | Rules
    tagger: Tagger
    lemmatiser: Lemmatiser | None
    parser: Parser | None
    confidence: Confidence
    profile: Profile
    delexicalized: bool = False
    vocabulary: Vocabulary | None = None
    adviser: Hmm | None = None  # of a stacked tagger

    @property
    def pipelines(self) -> tuple["Pipeline", ...]:
        return (self,)

    @property
    def columns(self) -> list[str]:
        """The columns that it predicts."""
        tree = [] if not self.parser else ["head", "deprel"] if self.parser.labeller else ["head"]
        return [*["lemma"] * bool(self.lemmatiser), *self.tagger.columns, *tree]

    def predict(self, sentences: Sentences, request: Request) -> Prediction:
        """`sentences` must have been blanked by the request."""
        kept = [name for name in ("upos", "xpos", "feats") if name in request.keep]
        grid, tagging = self.tagged(sentences, kept)
        parse = self.parser.parse(grid, tagging, evidence=request.confidence) if request.parse and self.parser else None
        cells = dict(tagging.tags)
        if self.lemmatiser:
            lemmas = self.lemmatiser.lemmatise(sentences["form"], tagging.tags)
            cells["lemma"] = (
                lemmas.where(~sentences.is_annotated("lemma"), sentences["lemma"])
                if "lemma" in request.keep
                else lemmas
            )
        if parse and parse.relations:
            cells["deprel"] = parse.relations
        confidences = self._confidences(Analysis(grid.offsets, tagging, parse), kept) if request.confidence else {}
        return Prediction(cells, parse.heads if parse else None, confidences)

    def tagged(self, sentences: Sentences, kept: Sequence[str] = ()) -> tuple[Grid, Tagging]:
        if self.delexicalized:
            return delexicalized_view(sentences)
        grid = grid_of(sentences, self.vocabulary)
        grid = grid.adding(self.adviser.advise(grid)) if self.adviser else grid
        return grid, self.tagger.tag(grid, tags_to_keep(sentences, list(kept)))

    def _confidences(self, analysis: Analysis, kept: Collection[str]) -> dict[str, Doubles]:
        found = {name: each for name, each in self.confidence.of_words(analysis).items() if name not in kept}
        return found | {"sentence": self.confidence.of_sentences(found, analysis.offsets)} if found else {}

    def state(self) -> State:
        return {
            "kind": "pipeline",
            "delexicalized": self.delexicalized,
            "segmenter": segmenter_state(self.segmenter),
            "tagger": self.tagger.state(),
            "lemmatiser": self.lemmatiser and self.lemmatiser.state(),
            "parser": self.parser and self.parser.state(),
            "confidence": self.confidence.state(),
            "profile": self.profile.state(),
            "vocabulary": self.vocabulary and self.vocabulary.state(),
            "adviser": self.adviser and self.adviser.state(),
        }

    @classmethod
    def restore(cls, state: State) -> "Pipeline":
        return cls(
            restore_segmenter(state["segmenter"]),
            Tagger.restore(state["tagger"]),
            Lemmatiser.restore(state["lemmatiser"]) if state["lemmatiser"] else None,
            Parser.restore(state["parser"]) if state["parser"] else None,
            Confidence.restore(state["confidence"]),
            Profile.restore(state["profile"]),
            bool(state["delexicalized"]),
            Vocabulary.restore(state["vocabulary"]) if state["vocabulary"] else None,
            Hmm.restore(state["adviser"]) if state["adviser"] else None,
        )


def grid_of(sentences: Sentences, vocabulary: Vocabulary | None = None) -> Grid:
    spelling = spelling_attributes(sentences["form"].compact())
    return Grid(sentences.offsets, spelling | vocabulary.look_up(spelling) if vocabulary else spelling)


def words_as_seen(sentences: Sentences, delexicalized: bool) -> Hashes:
    """To a delexicalised model a word is its tag."""
    return spelling_attributes(sentences["upos" if delexicalized else "form"].compact())["form"]


def delexicalized_view(sentences: Sentences) -> tuple[Grid, Tagging]:
    """Every word is spelt alike, and tagged with its given UPOS."""
    count = sentences.word_count
    if not sentences.is_annotated("upos").any():
        raise InputError(
            f"{sentences.place(0)}: a delexicalised model has no tagger, and parses from the input's own UPOS. "
            "It needs both: input that is tagged, and --keep-tags."
        )
    tagging = Tagging({"upos": sentences["upos"]}, np.zeros(count, np.uint32), {}, np.ones(count, np.bool_))
    return Grid(sentences.offsets, spelling_attributes(Column.blank(count))), tagging
