"""What a model predicts for a batch, and how that is written into it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Doubles, Floats, Ints
from parsuite.corpus.column import Column
from parsuite.corpus.confidence import with_confidences, without_confidences
from parsuite.corpus.sentences import TREE_COLUMNS, Sentences
from parsuite.learn.calibration import shifted
from parsuite.model.confidence import Analysis, Confidence
from parsuite.model.constraints import Constraints
from parsuite.parser.parser import Parse
from parsuite.tagger.tagset import TAG_COLUMNS

LEMMA_AND_TAGS = ("lemma", *TAG_COLUMNS)
COLUMNS = ("lemma", "upos", "xpos", "feats", "head", "deprel")  # that a model may predict

_ANNOTATION = ("lemma", "upos", "xpos", "feats", "head", "plemma", "ppos", "pfeat")


@dataclass(frozen=True, kw_only=True)
class Request:
    """What to predict. `keep` names the columns of the input that stay.

    `corrections` are log odds to add to each word's confidences, by their names. Only a transformer has `vectors`.
    """

    parse: bool = True
    keep: Collection[str] = ()
    confidence: bool = False
    vectors: bool = False
    corrections: Mapping[str, Doubles] = field(default_factory=dict)

    @property
    def kept_tags(self) -> list[str]:
        return [name for name in TAG_COLUMNS if name in self.keep]

    @property
    def unread(self) -> set[str]:
        dropped = set(_ANNOTATION).difference(self.keep)
        return dropped | TREE_COLUMNS if "head" in dropped else dropped

    def blanked(self, sentences: Sentences) -> Sentences:
        """Annotation that is not to be kept goes first, so that no model can read it."""
        return sentences.without(self.unread)


class Prediction(NamedTuple):
    """`confidences` has a probability for each word or, under `sentence`, for each sentence."""

    cells: Mapping[str, Column]
    heads: Ints | None
    confidences: Mapping[str, Doubles]
    vectors: Floats | None = None  # [word, dimension]

    @classmethod
    def of(
        cls,
        analysis: Analysis,
        sentences: Sentences,
        request: Request,
        lemmatise: Callable[[Mapping[str, Column]], Column | None],
        confidence: Confidence,
        constraints: Constraints | None,
    ) -> "Prediction":
        """Make a model's tags and trees keep the constraints, and add lemmas and confidences."""
        offsets, tagging, parse = analysis = _constrained(analysis, constraints, sentences, request)
        cells = dict(tagging.tags)
        if (lemmas := lemmatise(tagging.tags)) is not None:
            cells["lemma"] = lemmas
        if parse and parse.relations:
            cells["deprel"] = parse.relations
        cells = constraints.with_lemmas_of_whole_words(cells) if constraints else cells
        if lemmas is not None and "lemma" in request.keep:
            cells["lemma"] = cells["lemma"].where(~sentences.is_annotated("lemma"), sentences["lemma"])
        confidences = confidence.of_words(analysis) if request.confidence else {}
        confidences |= {
            name: shifted(confidences[name], by) for name, by in request.corrections.items() if name in confidences
        }
        if confidences := {name: chances for name, chances in confidences.items() if name not in request.kept_tags}:
            confidences["sentence"] = confidence.of_sentences(confidences, offsets)
        return cls(cells, parse.heads if parse else None, confidences, tagging.vectors if request.vectors else None)

    def constrained(self, constraints: Constraints | None, sentences: Sentences, request: Request) -> "Prediction":
        """Make a vote keep the constraints, as it may break some that each voter kept."""
        if not constraints or self.heads is None or "deprel" not in self.cells:
            return self
        parsed = sentences.with_heads(self.heads).with_cells(self.cells)
        parsed = constraints.applied(parsed, np.ones(parsed.word_count, np.float32), retag=not request.kept_tags)
        cells = {name: parsed[name] for name in self.cells}
        cells = cells if "lemma" in request.keep else constraints.with_lemmas_of_whole_words(cells)
        return self._replace(cells=cells, heads=parsed.heads)

    def written_into(self, sentences: Sentences) -> Sentences:
        """A sentence's confidence stands on its first word. Those of an earlier run are removed."""
        cells = dict(self.cells)
        confidences = dict(self.confidences)
        if "sentence" in confidences:
            confidences["sentence"] = np.full(sentences.word_count, np.nan)
            confidences["sentence"][sentences.offsets[:-1]] = self.confidences["sentence"]
        if confidences or any("Conf=" in misc for misc in sentences["misc"].values):
            cells["misc"] = with_confidences(sentences["misc"].map(without_confidences), confidences)
        return (sentences if self.heads is None else sentences.with_heads(self.heads)).with_cells(cells)


def _constrained(
    analysis: Analysis, constraints: Constraints | None, sentences: Sentences, request: Request
) -> Analysis:
    """An arc that had to change is as doubtful as a tie."""
    offsets, tagging, parse = analysis
    if not constraints or not parse or not parse.relations:
        return analysis
    parsed = sentences.with_heads(parse.heads).with_cells({**tagging.tags, "deprel": parse.relations})
    mended = constraints.applied(parsed, parse.evidence[-1], retag=not request.kept_tags)
    evidence = parse.evidence
    if request.confidence:
        kept = (mended.heads == parse.heads) & mended["deprel"].equals(parse.relations)
        evidence = [*evidence[:-1], evidence[-1] * kept]
    tags = {name: mended[name] for name in tagging.tags}
    return Analysis(offsets, tagging._replace(tags=tags), Parse(mended.heads, mended["deprel"], evidence))
