"""Where a system's errors are: scores by kind of word, and the commonest confusions."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import astuple, dataclass

import numpy as np

from parsuite.base.arrays import Array, Bools
from parsuite.base.results import Result, Table
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.sentences import Sentences
from parsuite.eval.alignment import UNALIGNED
from parsuite.eval.counts import Tally
from parsuite.eval.matching import Marks, Matching

_ARC_LENGTHS = {"root": 0, "1": 1, "2": 2, "3-6": 3, "7+": 7}  # and where each starts
_SENTENCE_LENGTHS = {"1-10": 1, "11-20": 11, "21-30": 21, "31-40": 31, "41+": 41}
_CONFUSIONS = 10


@dataclass(frozen=True)
class ArcScores:
    """`gold` and `system` count each file's arcs of this kind. A right arc has the right head and label."""

    gold: int
    system: int
    precision: float | None
    recall: float | None
    f1: float | None


@dataclass(frozen=True)
class WordScores:
    """The percentage of these gold words that the system got right."""

    words: int
    upos: float | None
    uas: float | None
    las: float | None


@dataclass(frozen=True)
class Confusion:
    gold: str
    system: str
    count: int


@dataclass(frozen=True, repr=False)
class Breakdown(Result):
    """`vocabulary` has the keys `known` and `unknown`, if the training data or the model was given.

    Attributes:
        relations: The scores of each relation.
        arc_lengths: The scores of arcs by their length.
        sentence_lengths: The scores of words by the length of their sentence.
        confusions: The commonest mistakes in each column.
    """

    relations: dict[str, ArcScores]
    arc_lengths: dict[str, ArcScores]
    sentence_lengths: dict[str, WordScores]
    vocabulary: dict[str, WordScores]
    confusions: dict[str, list[Confusion]]

    def _tables(self) -> list[Table]:
        arcs, words = ["gold", "system", "precision", "recall", "F1"], ["words", "UPOS", "UAS", "LAS"]
        parts: list[tuple[str, list[str], Mapping[str, ArcScores | WordScores]]] = [
            ("relation", arcs, self.relations),
            ("arc length", arcs, self.arc_lengths),
            ("sentence length", words, self.sentence_lengths),
            ("vocabulary", words, self.vocabulary),
        ]
        tables = [
            Table([name, *header], [(key, *astuple(each)) for key, each in rows.items()], f"By {name}")
            for name, header, rows in parts
        ]
        confused = [(name.upper(), *astuple(each)) for name, some in self.confusions.items() for each in some]
        tables.append(Table(["column", "gold", "system", "count"], confused, "Commonest confusions"))
        return [table for table in tables if table.rows]


def break_down(tally: Tally, known: Bools | None) -> Breakdown:
    gold, system, marks = tally.matching.gold, tally.matching.system, tally.marks
    compared = {name: (gold[name], system[name]) for name in marks if name in ("upos", "xpos")}
    relations, lengths = {}, {}
    if "las" in marks:
        compared["deprel"] = tally.matching.relations
        found = _arc_scores(marks["las"], *compared["deprel"])
        relations = dict(sorted(found.items(), key=lambda each: (-each[1].gold, each[0])))
    if arcs := marks.get("las") or marks.get("uas"):
        lengths = _arc_scores(arcs, _arc_lengths(gold), _arc_lengths(system))
    return Breakdown(
        relations,
        lengths,
        _word_scores(tally, _binned(np.repeat(gold.lengths, gold.lengths), _SENTENCE_LENGTHS)),
        {} if known is None else _word_scores(tally, Column(("known", "unknown"), (~known).astype(np.int32))),
        {name: _confusions(*pair, tally.matching) for name, pair in compared.items()},
    )


def _binned(values: Array, bins: dict[str, int]) -> Column:
    return Column(tuple(bins), np.digitize(values, list(bins.values())).astype(np.int32) - 1)


def _arc_lengths(sentences: Sentences) -> Column:
    lengths = _binned(abs(sentences.heads - sentences.word_ids()) * (sentences.heads > 0), _ARC_LENGTHS)
    return lengths.where(sentences.is_annotated("head"), Column.blank(sentences.word_count))


def _percentage(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


def _arc_scores(marks: Marks, gold: Column, system: Column) -> dict[str, ArcScores]:
    right, expected = (Counter(gold.take(each).tolist()) for each in (marks.right, marks.in_gold))
    found = Counter(system.take(marks.in_system).tolist())
    return {
        kind: ArcScores(
            expected[kind],
            found[kind],
            # Where tokens differ, a right arc can be of another length in the system's file.
            _percentage(min(right[kind], found[kind]), found[kind]),
            _percentage(right[kind], expected[kind]),
            _percentage(2 * min(right[kind], found[kind]), expected[kind] + found[kind]),
        )
        for kind in dict.fromkeys(gold.values + system.values)
        if kind != BLANK and expected[kind] + found[kind]
    }


def _word_scores(tally: Tally, kinds: Column) -> dict[str, WordScores]:
    def score(metric: str, among: Bools) -> float | None:
        marks = tally.marks.get(metric)
        return _percentage(int(marks.right[among].sum()), int(marks.in_gold[among].sum())) if marks else None

    groups = {kind: kinds.codes == code for code, kind in enumerate(kinds.values)}
    return {
        kind: WordScores(int(among.sum()), *(score(metric, among) for metric in ("upos", "uas", "las")))
        for kind, among in groups.items()
        if among.any()
    }


def _confusions(gold: Column, system: Column, matching: Matching) -> list[Confusion]:
    system_of = matching.alignment.system_of
    paired = (system_of != UNALIGNED) & gold.is_annotated() & matching.checked
    pairs = zip(gold.take(paired).tolist(), system.take(system_of[paired]).tolist(), strict=True)
    wrong = Counter(pair for pair in pairs if pair[0] != pair[1])
    return [Confusion(*pair, count) for pair, count in wrong.most_common(_CONFUSIONS)]
