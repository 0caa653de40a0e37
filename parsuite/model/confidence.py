"""Calibrated probabilities for tags, arcs and sentences. Models depend on the order of the evidence here."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Bools, Doubles, Longs, owners_of
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.universal import without_subtype
from parsuite.learn.calibration import Calibrator
from parsuite.learn.stored import State
from parsuite.parser.parser import Parse
from parsuite.tagger.tagger import Tagging

_SENTENCE_EVIDENCE = 2  # kinds


class Analysis(NamedTuple):
    """What was predicted for some sentences, with the evidence."""

    offsets: Longs
    tagging: Tagging
    parse: Parse | None


@dataclass(frozen=True, eq=False)
class Confidence:
    """There is a calibrator for each tag column, `head` and `arc`, and one for whole sentences of each."""

    calibrators: Mapping[str, Calibrator]

    @classmethod
    def of(cls, analysis: Analysis, gold: Sentences) -> "Confidence":
        """`analysis` must come from parts that were trained without these sentences."""
        calibrators = {}
        offsets = analysis.offsets
        for name, evidence, labels in _word_evidence(analysis):
            right, scored = _judged(name, analysis, gold)
            calibrators[name] = Calibrator.of(
                [measure[scored] for measure in evidence], labels.take(scored), right[scored]
            )
            whole, complete = (np.logical_and.reduceat(mask, offsets[:-1]) for mask in (right, scored))
            summary = _sentence_evidence(calibrators[name].probabilities(evidence, labels), offsets)
            blank = Column.blank(int(complete.sum()))
            calibrators[f"{name} sentence"] = Calibrator.of(
                [measure[complete] for measure in summary], blank, whole[complete]
            )
        return cls(calibrators)

    def of_words(self, analysis: Analysis) -> dict[str, Doubles]:
        return {name: self.calibrators[name].probabilities(*rest) for name, *rest in _word_evidence(analysis)}  # type: ignore[arg-type]

    def of_sentences(self, words: Mapping[str, Doubles], offsets: Longs) -> Doubles:
        """The chance that a sentence's whole tree is right or, without a tree, all of its first tag column."""
        name = next(name for name in ("arc", "head", *words) if name in words)
        evidence = _sentence_evidence(words[name], offsets)
        return self.calibrators[f"{name} sentence"].probabilities(evidence, Column.blank(len(offsets) - 1))

    def state(self) -> State:
        return {name: calibrator.state() for name, calibrator in self.calibrators.items()}

    @classmethod
    def restore(cls, state: State) -> "Confidence":
        words = [name for name in state if not name.endswith(" sentence")]
        if any(len(state[f"{name} sentence"]["knots"]) != _SENTENCE_EVIDENCE for name in words):
            raise ValueError("a calibration for sentences has the wrong size")
        return cls({name: Calibrator.restore(stored) for name, stored in state.items()})


def _word_evidence(analysis: Analysis) -> Iterator[tuple[str, list[Array], Column]]:
    offsets, tagging, parse = analysis
    margins: list[Array] = list(tagging.margins.values())
    for name, tags in tagging.tags.items():
        yield name, [*margins, tagging.known], tags
    if parse:
        owners = owners_of(offsets)
        words = np.arange(len(parse.heads))
        heads = np.where(parse.heads > 0, offsets[owners] + parse.heads - 1, words)
        own = [*parse.evidence, *margins[:1]]
        evidence = [
            *own,
            *(measure[heads] for measure in own),
            tagging.known,
            -abs(heads - words),
            np.diff(offsets)[owners],
        ]
        labels = parse.relations or Column.blank(len(words))
        yield "head", evidence, labels
        if parse.relations:
            yield "arc", evidence, labels


def _sentence_evidence(probabilities: Doubles, offsets: Longs) -> list[Array]:
    return [
        np.add.reduceat(np.log(probabilities.clip(1e-6)), offsets[:-1]),
        np.minimum.reduceat(probabilities, offsets[:-1]),
    ]


def _judged(name: str, analysis: Analysis, gold: Sentences) -> tuple[Bools, Bools]:
    """Return which words are right, and which are annotated. As in LAS, subtypes do not count."""

    if name in analysis.tagging.tags:
        scored = gold.in_file_with(name) if name == "feats" else gold.is_annotated(name)
        return analysis.tagging.tags[name].equals(gold[name]), scored
    assert analysis.parse
    right = analysis.parse.heads == gold.heads
    scored = gold.is_annotated("head")
    if name == "arc" and analysis.parse.relations:
        found, expected = (column.map(without_subtype) for column in (analysis.parse.relations, gold["deprel"]))
        return right & found.equals(expected), scored & gold.is_annotated("deprel")
    return right, scored
