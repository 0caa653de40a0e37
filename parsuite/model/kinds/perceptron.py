"""The kind `perceptron`: a tagger, a lemmatiser and a parser in a row."""

from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar

import numpy as np

from parsuite.base.arrays import Bools
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.segmenter import AdaptedSegmenter
from parsuite.errors import InputError
from parsuite.learn.grid import Grid
from parsuite.learn.stored import State
from parsuite.learn.vocabulary import Vocabulary, grid_of
from parsuite.model.confidence import Analysis, Confidence
from parsuite.model.constraints import Constraints
from parsuite.model.guidance import Guidance
from parsuite.model.prediction import COLUMNS, Prediction, Request
from parsuite.model.profile import Profile
from parsuite.parser.parser import Parser
from parsuite.segment.registry import restore_segmenter, segmenter_state
from parsuite.tagger.hmm import Hmm
from parsuite.tagger.lemmas import Lemmatiser
from parsuite.tagger.listed_words import ListedWords
from parsuite.tagger.tagger import Tagger, Tagging
from parsuite.words.spelling import spelling_attributes


@dataclass(frozen=True, eq=False)
class Perceptron:
    """A `delexicalized` one has no tagger's layers, and parses from the UPOS that it is given."""

    segmenter: AdaptedSegmenter
    tagger: Tagger
    lemmatiser: Lemmatiser | None
    parser: Parser | None
    confidence: Confidence
    profile: Profile
    delexicalized: bool = False
    vocabulary: Vocabulary | None = None
    hmm: Hmm | None = None  # of a stacked tagger
    constraints: Constraints | None = None
    listed: ListedWords = field(default_factory=ListedWords)

    uses_torch: ClassVar[bool] = False

    @property
    def columns(self) -> list[str]:
        parts = {"lemma": self.lemmatiser, "head": self.parser, "deprel": self.parser and self.parser.labeller}
        return [name for name in COLUMNS if parts.get(name) or name in self.tagger.columns]

    def on(self, device: str) -> "Perceptron":
        return self

    def knows(self, forms: Column) -> Bools:
        return self.tagger.lexicon.knows(spelling_attributes(forms)["form"])

    def labels(self, column: str) -> set[str]:
        if column == "deprel":
            labeller = self.parser.labeller if self.parser else None
            return set(labeller.model.labels.columns[0].distinct() if labeller else ())
        layers = (layer for layer in self.tagger.layers if column in layer.columns)
        return {tag for layer in layers for tag in layer.model.labels.columns[layer.columns.index(column)].distinct()}

    def predict(self, sentences: Sentences, request: Request) -> Prediction:
        guidance = Guidance(self, sentences)
        if self.delexicalized:
            grid, tagging = delexicalized_view(sentences)
        else:
            grid = grid_of(guidance.folded, self.vocabulary)
            grid = grid.adding(self.hmm.features(grid)) if self.hmm else grid
            tagging = self.tagger.tag(grid, guidance.given(request, partial(self.tagger.tag, grid)))
        parse = self.parser.parse(grid, tagging, evidence=request.confidence) if request.parse and self.parser else None
        analysis = Analysis(grid.offsets, tagging, parse)
        return Prediction.of(analysis, sentences, request, guidance.lemmas, self.confidence, self.constraints)

    def state(self) -> State:
        return {
            "kind": "perceptron",
            "delexicalized": self.delexicalized,
            "segmenter": segmenter_state(self.segmenter),
            "tagger": self.tagger.state(),
            "lemmatiser": self.lemmatiser and self.lemmatiser.state(),
            "parser": self.parser and self.parser.state(),
            "confidence": self.confidence.state(),
            "profile": self.profile.state(),
            "vocabulary": self.vocabulary and self.vocabulary.state(),
            "hmm": self.hmm and self.hmm.state(),
            "constraints": self.constraints and self.constraints.state(),
            "listed": self.listed.state(),
        }

    @classmethod
    def restore(cls, state: State) -> "Perceptron":
        hmm = state["hmm"] if "hmm" in state else state["adviser"]  # its name in format 1
        return cls(
            restore_segmenter(state["segmenter"]),
            Tagger.restore(state["tagger"]),
            Lemmatiser.restore(state["lemmatiser"]) if state["lemmatiser"] else None,
            Parser.restore(state["parser"]) if state["parser"] else None,
            Confidence.restore(state["confidence"]),
            Profile.restore(state["profile"]),
            bool(state["delexicalized"]),
            Vocabulary.restore(state["vocabulary"]) if state["vocabulary"] else None,
            Hmm.restore(hmm) if hmm else None,
            Constraints.restore(state.get("constraints")),  # format 1 has none
            ListedWords.restore(state.get("listed")),
        )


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
