"""The trained parts in a row."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from parsuite.arrays import Doubles
from parsuite.corpus.confidence import with_confidences, without_confidences
from parsuite.corpus.segmenter import Rules
from parsuite.corpus.sentences import Sentences
from parsuite.learn.grid import Grid
from parsuite.learn.stored import State
from parsuite.model.confidence import Analysis, Confidence
from parsuite.parser.parser import Parser
from parsuite.segment.learnt import LearntSegmenter, restore_segmenter, segmenter_state
from parsuite.tagger.lemmas import Lemmatiser
from parsuite.tagger.tagger import Tagger
from parsuite.tagger.tagset import tags_to_keep
from parsuite.words.spelling import spelling_attributes

_ANNOTATION = ("lemma", "upos", "xpos", "feats", "head", "plemma", "ppos", "pfeat")


@dataclass(frozen=True, kw_only=True)
class Request:
    """What to predict. `keep` names the columns of the input that stay."""

    parse: bool = True
    keep: Collection[str] = ()
    confidence: bool = False


@dataclass(frozen=True, eq=False)
class Pipeline:
    segmenter: LearntSegmenter | Rules
    tagger: Tagger
    lemmatiser: Lemmatiser | None
    parser: Parser | None
    confidence: Confidence

    @property
    def columns(self) -> list[str]:
        """The columns that it predicts."""
        tree = [] if not self.parser else ["head", "deprel"] if self.parser.labeller else ["head"]
        return [*["lemma"] * bool(self.lemmatiser), *self.tagger.columns, *tree]

    def annotate(self, sentences: Sentences, request: Request) -> Sentences:
        """Annotation that is not to be kept is blanked first, so nothing below can read it."""
        sentences = sentences.without(name for name in _ANNOTATION if name not in request.keep)
        grid, kept = grid_of(sentences), [name for name in self.tagger.columns if name in request.keep]
        tagging = self.tagger.tag(grid, tags_to_keep(sentences, kept))
        parse = self.parser.parse(grid, tagging, evidence=request.confidence) if request.parse and self.parser else None
        cells = dict(tagging.tags)
        if self.lemmatiser:
            lemmas = self.lemmatiser.lemmatise(sentences["form"], tagging.tags)
            cells["lemma"] = (
                lemmas.where(~sentences.is_annotated("lemma"), sentences["lemma"])
                if "lemma" in request.keep
                else lemmas
            )
        if parse:
            sentences = sentences.with_heads(parse.heads)
            cells |= {"deprel": parse.relations} if parse.relations else {}
        if request.confidence or any("Conf=" in misc for misc in sentences["misc"].values):
            found = self._confidences(Analysis(grid.offsets, tagging, parse), kept) if request.confidence else {}
            cells["misc"] = with_confidences(sentences["misc"].map(without_confidences), found)
        return sentences.with_cells(cells)

    def _confidences(self, analysis: Analysis, kept: Collection[str]) -> dict[str, Doubles]:
        """A sentence's own stands on its first word."""
        found = {name: each for name, each in self.confidence.of_words(analysis).items() if name not in kept}
        if found:
            whole = np.full(analysis.offsets[-1], np.nan)
            whole[analysis.offsets[:-1]] = self.confidence.of_sentences(found, analysis.offsets)
            found["sentence"] = whole
        return found

    def state(self) -> State:
        return {
            "segmenter": segmenter_state(self.segmenter),
            "tagger": self.tagger.state(),
            "lemmatiser": self.lemmatiser and self.lemmatiser.state(),
            "parser": self.parser and self.parser.state(),
            "confidence": self.confidence.state(),
        }

    @classmethod
    def restore(cls, state: State) -> "Pipeline":
        return cls(
            restore_segmenter(state["segmenter"]),
            Tagger.restore(state["tagger"]),
            Lemmatiser.restore(state["lemmatiser"]) if state["lemmatiser"] else None,
            Parser.restore(state["parser"]) if state["parser"] else None,
            Confidence.restore(state["confidence"]),
        )


def grid_of(sentences: Sentences) -> Grid:
    return Grid(sentences.offsets, spelling_attributes(sentences["form"].compact()))
