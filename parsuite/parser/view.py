"""What the parser sees of a tagged sentence, in any tag set."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from parsuite.base.arrays import Bools, Hashes, Ints, is_among
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.learn.grid import Grid
from parsuite.learn.stored import State, restore_hashes, restore_strings
from parsuite.learn.templates import TemplateSet
from parsuite.learn.vocabulary import has_classes
from parsuite.parser.graph.parts import LANDMARKS, ParserInput
from parsuite.parser.morphology import agreeing_features, hash_features_named, informative_features
from parsuite.tagger.tagger import Tagging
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
    """`keywords` are the commonest words, which carry the grammar. `landmarks` are tags worth counting.

    Of the morphological features, the `informative` ones refine the tags, and the `agreeing` ones are compared.
    """

    keywords: Hashes
    landmarks: Mapping[str, tuple[str, ...]]
    informative: tuple[str, ...] = ()
    agreeing: tuple[str, ...] = ()
    has_classes: bool = False
    fast: bool = False

    @classmethod
    def of(cls, treebank: Sentences, grid: Grid, tagging: Tagging, *, fast: bool) -> "View":
        hashes, counts = np.unique(grid["form"], return_counts=True)
        keywords = np.sort(hashes[np.argsort(-counts, kind="stable")[:_KEYWORDS]])
        landmarks = _find_landmarks(treebank["form"], _coarse(tagging), treebank.heads)
        view = cls(keywords, landmarks, has_classes=has_classes(grid), fast=fast)
        if "feats" not in tagging.tags:
            return view
        feats, attached = tagging.tags["feats"], treebank.is_annotated("head")
        roles = 2 * treebank["deprel"].codes + (treebank.heads > treebank.word_ids())
        informative = informative_features(
            feats.take(attached), view.describe(grid, tagging)["key"][attached], roles[attached]
        )
        return replace(view, informative=informative, agreeing=agreeing_features(feats, treebank.head_indices()))

    def describe(self, grid: Grid, tagging: Tagging) -> Grid:
        """Add `upos`, `xpos`, the tagger's `doubt`, and `key`: a keyword itself, or else the word's XPOS."""
        tags, further = tagging.tags, {"doubt": tagging.doubt}
        upos = hash_cells(_coarse(tagging)) if tags.keys() & {"upos", "xpos"} else grid["suffix2"]
        xpos = upos + 3 * hash_cells(tags["xpos"]) if tags.keys() >= {"upos", "xpos"} else upos
        if self.informative:
            xpos = xpos + 5 * hash_features_named(tags["feats"], self.informative)
        if self.informative or self.agreeing:
            further["feats"] = upos + 7 * hash_cells(tags["feats"])
            further["agreement"] = upos + 7 * hash_features_named(tags["feats"], self.agreeing)
        key = np.where(is_among(grid["form"], self.keywords), grid["form"] + upos, xpos)
        return grid.adding({"upos": upos, "xpos": xpos, "key": key, **further})

    def choose(self, template_set: TemplateSet, *, stacked: bool = False) -> tuple[str, ...]:
        """Return the templates that suit this treebank, and what is known of its words."""
        features = bool(self.informative or self.agreeing)
        return template_set.chosen(fast=self.fast, classes=self.has_classes, features=features, stacked=stacked)

    def is_landmark(self, grid: Grid, kind: str) -> Bools:
        return (grid["upos"] == self._landmark_hashes[kind]).any(axis=0)

    @cached_property
    def _landmark_hashes(self) -> dict[str, Hashes]:
        return {kind: np.array(list(map(hash_text, tags)), np.uint32)[:, None] for kind, tags in self.landmarks.items()}

    def text(self, grid: Grid, attributes: Sequence[str]) -> ParserInput:
        tags = grid.stack(["upos"])[0]
        marks = np.zeros((len(LANDMARKS), len(tags)), np.int32)
        marks[:, grid.places] = [self.is_landmark(grid, kind) for kind in LANDMARKS]
        return ParserInput(grid.stack(attributes), tags, marks.cumsum(axis=1, dtype=np.int32), grid.roots, grid.offsets)

    def state(self) -> State:
        return {
            "keywords": self.keywords,
            "landmarks": dict(self.landmarks),
            "telling": self.informative,
            "agreeing": self.agreeing,
            "has_classes": self.has_classes,
            "fast": self.fast,
        }

    @classmethod
    def restore(cls, state: State) -> "View":
        landmarks = {kind: restore_strings(state["landmarks"][kind]) for kind in LANDMARKS}
        return cls(
            restore_hashes(state["keywords"]),
            landmarks,
            restore_strings(state["telling"]),
            restore_strings(state["agreeing"]),
            bool(state["has_classes"]),
            bool(state["fast"]),
        )


def _coarse(tagging: Tagging) -> Column:
    return tagging.tags.get("upos") or tagging.tags.get("xpos") or Column.blank(len(tagging.doubt))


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
