"""What the parser sees of a tagged sentence, in any tag set."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from parsuite.arrays import Bools, Hashes, Ints
from parsuite.corpus.column import Column
from parsuite.learn.grid import Grid
from parsuite.learn.stored import State, restore_hashes, restore_strings
from parsuite.parser.parts import LANDMARKS, Text
from parsuite.words.normal import is_punctuation
from parsuite.words.spelling import hash_cells, hash_text

_KEYWORDS = 150
_UNIVERSAL_LANDMARKS = {
    "verbs": ("VERB",),
    "commas": ("PUNCT",),
    "conjunctions": ("CCONJ", "CONJ"),
    "nouns": ("NOUN", "PROPN", "PRON"),
}


@dataclass(frozen=True, eq=False)
class View:
    """`keywords` are the commonest words, which carry the grammar. `landmarks` are tags worth counting."""

    keywords: Hashes
    landmarks: Mapping[str, tuple[str, ...]]

    @classmethod
    def of(cls, grid: Grid, forms: Column, tags: Mapping[str, Column], heads: Ints) -> "View":
        hashes, counts = np.unique(grid["form"], return_counts=True)
        keywords = np.sort(hashes[np.argsort(-counts, kind="stable")[:_KEYWORDS]])
        return cls(keywords, _find_landmarks(forms, _coarse(tags, len(forms)), heads))

    def describe(self, grid: Grid, tags: Mapping[str, Column], doubt: Hashes) -> Grid:
        """Add `upos`, `xpos`, the tagger's `doubt`, and `key`: a keyword itself, or else the word's XPOS."""
        coarse = _coarse(tags, grid.word_count)
        upos = hash_cells(coarse) if tags else grid["suffix2"]
        xpos = upos + 3 * hash_cells(tags["xpos"]) if len(tags) > 1 else upos
        key = np.where(np.isin(grid["form"], self.keywords), grid["form"] + upos, xpos)
        return grid.adding({"upos": upos, "xpos": xpos, "key": key, "doubt": doubt})

    def is_landmark(self, grid: Grid, kind: str) -> Bools:
        return np.isin(grid["upos"], [hash_text(tag) for tag in self.landmarks[kind]])

    def text(self, grid: Grid, attributes: Sequence[str]) -> Text:
        tags = grid.stack(["upos"])[0]
        marks = np.zeros((len(LANDMARKS), len(tags)), np.int32)
        marks[:, grid.places] = [self.is_landmark(grid, kind) for kind in LANDMARKS]
        return Text(grid.stack(attributes), tags, marks.cumsum(axis=1, dtype=np.int32), grid.roots, grid.offsets)

    def state(self) -> State:
        return {"keywords": self.keywords, "landmarks": dict(self.landmarks)}

    @classmethod
    def restore(cls, state: State) -> "View":
        landmarks = {kind: restore_strings(state["landmarks"][kind]) for kind in LANDMARKS}
        return cls(restore_hashes(state["keywords"]), landmarks)


def _coarse(tags: Mapping[str, Column], words: int) -> Column:
    return tags.get("upos") or tags.get("xpos") or Column.blank(words)


def _find_landmarks(forms: Column, tags: Column, heads: Ints) -> dict[str, tuple[str, ...]]:
    """In another tag set than UD's, verbs are the tags that often head a sentence, and commas go by form."""
    if {"VERB", "NOUN"} <= set(tags.distinct()):
        return dict(_UNIVERSAL_LANDMARKS)
    uses = Counter(tags.tolist())
    as_root = Counter(tags.take(heads == 0).tolist())
    as_mark = Counter(tags.take(forms.compute(is_punctuation, np.bool_)).tolist())
    root_rate = as_root.total() / uses.total()
    return {
        "verbs": tuple(sorted(tag for tag in as_root if as_root[tag] > 2 * root_rate * uses[tag])),
        "commas": tuple(sorted(tag for tag in as_mark if 2 * as_mark[tag] > uses[tag])),
        "conjunctions": (),
        "nouns": (),
    }
