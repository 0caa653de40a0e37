"""The rules of Universal Dependencies that a model's treebank keeps, and making the model's trees keep them too."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from parsuite.base.arrays import Bools, Floats, Ints, previous
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.surface import NO_SPACE
from parsuite.corpus.text.word_keys import word_key
from parsuite.corpus.universal import RELATIONS, UPOS, feature_values, share_among, without_subtype
from parsuite.learn.stored import State, restore_strings, restore_text
from parsuite.parser.pieces import MAX_PIECE_WORDS
from parsuite.parser.trees import guidelines
from parsuite.parser.trees.guidelines import OTHER_RELATION, OTHER_TAG, RULES, Guidelines, Words
from parsuite.parser.trees.repair import ARC_SHAPE, arc_scores, count_arcs, repair
from parsuite.parser.trees.speakers import with_speakers_as_subjects
from parsuite.tagger.tagset import TAG_COLUMNS

_KEPT_SHARE = 0.99  # of the sentences for a rule, and of the labels for a treebank to count as UD
_RELATION_NUMBERS = {relation: number for number, relation in enumerate(RELATIONS)}
_TAG_NUMBERS = {tag: number for number, tag in enumerate(UPOS)}
_PART, _ADV, _X = map(UPOS.index, ("PART", "ADV", "X"))
_GOESWITH = RELATIONS.index("goeswith")
_TAG_BOUND = ("advmod", "aux", "case", "cc", "cop", "det", "expl", "mark", "nummod", "punct")


@dataclass(frozen=True, eq=False)
class Constraints:
    """`arcs` counts the treebank's, and `labels` has the usual subtype of each universal relation.

    `readings[relation][key]` has the usual UPOS, XPOS and FEATS of a word in a relation that only some tags can have.
    """

    rules: tuple[str, ...]
    arcs: Ints
    labels: Mapping[str, str]
    readings: Mapping[str, Mapping[str, tuple[str, ...]]]
    finds_speakers: bool = True

    @classmethod
    def of(cls, treebank: Sentences) -> "Constraints | None":
        """Return None for a treebank that is not UD, or has no labelled trees."""
        treebank = treebank.select(np.flatnonzero(treebank.lengths <= MAX_PIECE_WORDS))
        if not treebank.is_annotated("deprel").any() or not _is_universal(treebank):
            return None
        words = _words_of(treebank)
        labels = dict[str, str]()
        for label, _ in Counter(treebank["deprel"].tolist()).most_common():
            labels.setdefault(label if label.endswith(":outer") else without_subtype(label), label)
        arcs = count_arcs(words, treebank.offsets)
        arcs[..., RELATIONS.index("root")] = 0
        return cls(_kept_rules(RULES, words, treebank), arcs, labels, _readings(treebank))

    def continued_on(self, treebank: Sentences) -> "Constraints | None":
        """Give up the rules that a further treebank does not keep."""
        treebank = treebank.select(np.flatnonzero(treebank.lengths <= MAX_PIECE_WORDS))
        if not _is_universal(treebank):
            return None
        return replace(self, rules=_kept_rules(self.rules, _words_of(treebank), treebank))

    def applied(self, parsed: Sentences, margins: Floats, *, retag: bool) -> Sentences:
        """Return the parse, changed to keep the rules. `margins` say how sure the parser was of each relation."""
        if self.finds_speakers:
            parsed = with_speakers_as_subjects(parsed)
        words = _words_of(parsed)
        if not guidelines.broken_rules(self._guidelines, words, parsed.offsets).any():
            return parsed
        if retag and (retagged := self._retagged(parsed, words)):
            parsed = retagged
            words = _words_of(retagged)
        before = words.relations.copy()
        traits = words.traits.copy()
        repair(
            self._guidelines,
            self._scores,
            words,
            np.array(margins, np.float32),
            parsed.offsets,
            "nsubj:outer" in self.labels,
        )
        usual = Column(tuple(self.labels.get(relation, relation) for relation in (*RELATIONS, BLANK)), words.relations)
        relations = parsed["deprel"].where(words.relations == before, usual)
        if outer := np.flatnonzero(words.traits & ~traits).tolist():
            relations = relations.replaced(outer, [f"{RELATIONS[words.relations[word]]}:outer" for word in outer])
        return parsed.with_heads(words.heads + 1).with_cells({"deprel": relations})

    def with_lemmas_of_whole_words(self, cells: dict[str, Column]) -> dict[str, Column]:
        """The later parts of a word that was written apart have no lemma."""
        if "goeswith" not in self.rules or "lemma" not in cells or "deprel" not in cells:
            return cells
        parts = np.flatnonzero(cells["deprel"].codes_in(["goeswith"]) == 0).tolist()
        return cells | {"lemma": cells["lemma"].replaced(parts, [BLANK] * len(parts))} if parts else cells

    def _retagged(self, parsed: Sentences, words: Words) -> Sentences | None:
        """Where a tag forbids its word's relation, the tag gives way if the treebank has the word in that relation."""
        readings = {}
        for word in np.flatnonzero(guidelines.breaks_by_tag(self._guidelines, words)).tolist():
            if reading := self.readings.get(RELATIONS[words.relations[word]], {}).get(
                word_key(parsed["form"][word].lower())
            ):
                readings[word] = reading
        if not readings:
            return None
        columns = zip(TAG_COLUMNS, zip(*readings.values(), strict=True), strict=True)
        return parsed.with_cells(
            {name: parsed[name].replaced(list(readings), cells) for name, cells in columns if name in parsed.cells}
        )

    @cached_property
    def _guidelines(self) -> Guidelines:
        return guidelines.guidelines_of(self.rules)

    @cached_property
    def _scores(self) -> Floats:
        return arc_scores(self.arcs)

    def state(self) -> State:
        tables = {"rules": self.rules, "arcs": self.arcs, "labels": self.labels, "keyed_readings": self.readings}
        return tables | {"finds_speakers": self.finds_speakers}

    @classmethod
    def restore(cls, state: State | None) -> "Constraints | None":
        if state is None:
            return None
        labels = {name: restore_text(label) for name, label in state["labels"].items()}
        is_keyed = "keyed_readings" in state  # format 2 has the words in clear
        readings = {
            relation: {form if is_keyed else word_key(form): restore_strings(tags) for form, tags in forms.items()}
            for relation, forms in state["keyed_readings" if is_keyed else "readings"].items()
        }
        rules = restore_strings(state["rules"])
        arcs = state["arcs"]
        sizes = {len(tags) for forms in readings.values() for tags in forms.values()}
        if arcs.shape != ARC_SHAPE or not arcs.min() >= 0 or not set(rules) <= set(RULES) or sizes - {len(TAG_COLUMNS)}:
            raise ValueError("the constraints on its trees are wrong")
        return cls(rules, arcs, labels, readings, bool(state.get("finds_speakers")))


def _is_universal(treebank: Sentences) -> bool:
    relations = treebank["deprel"].map(without_subtype)
    return min(share_among(treebank["upos"], UPOS), share_among(relations, RELATIONS)) >= _KEPT_SHARE


def _kept_rules(rules: tuple[str, ...], words: Words, treebank: Sentences) -> tuple[str, ...]:
    if not len(treebank):
        return rules
    broken = guidelines.broken_rules(guidelines.guidelines_of(rules), words, treebank.offsets)
    by_sentence = np.bitwise_or.reduceat(broken, treebank.offsets[:-1])
    return tuple(rule for rule in rules if (by_sentence & guidelines.bits_of([rule]) == 0).mean() >= _KEPT_SHARE)


def _readings(treebank: Sentences) -> dict[str, dict[str, tuple[str, ...]]]:
    relations = treebank["deprel"].map(without_subtype)
    complete = [treebank.is_annotated(name) for name in ("upos", "xpos") if treebank.is_annotated(name).any()]
    chosen = np.all([relations.codes_in(_TAG_BOUND) >= 0, treebank.is_annotated("upos"), *complete], axis=0)
    columns = relations, treebank["form"].map(str.lower), *(treebank[name] for name in TAG_COLUMNS)
    readings: dict[str, dict[str, tuple[str, ...]]] = {}
    uses = Counter(zip(*(column.take(chosen).tolist() for column in columns), strict=True))
    for (relation, form, *tags), _ in uses.most_common():
        readings.setdefault(relation, {}).setdefault(word_key(form), tuple(tags))
    return readings


def _words_of(sentences: Sentences) -> Words:
    tags = sentences["upos"].compute(_tag_number, np.int32)
    labels = sentences["deprel"]
    relations = labels.compute(_relation_number, np.int32)
    feats = sentences["feats"]
    external = feats.compute(_external_tag, np.int32)
    traits = feats.compute(_traits_in, np.int32)
    traits[(tags != _PART) & (tags != _ADV)] &= ~guidelines.NEGATION
    traits[_has(labels, "subj:outer")] |= guidelines.OUTER_SUBJECT
    if (relations == _GOESWITH).any():
        follows_space = ~previous(_has(sentences["misc"], NO_SPACE))
        traits[_has(feats, "Typo=Yes") | ("feats" not in sentences.cells)] |= guidelines.BROKEN_START
        traits[(tags == _X) & ~feats.is_annotated() & follows_space] |= guidelines.BROKEN_REST
    return Words(sentences.heads - np.int32(1), relations, tags, np.where(external < 0, tags, external), traits)


def _tag_number(tag: str) -> int:
    return _TAG_NUMBERS.get(tag, OTHER_TAG)


def _relation_number(label: str) -> int:
    return _RELATION_NUMBERS.get(without_subtype(label), OTHER_RELATION)


def _external_tag(feats: str) -> int:
    return _TAG_NUMBERS.get(feature_values(feats).get("ExtPos", BLANK), -1) if "ExtPos=" in feats else -1


def _traits_in(feats: str) -> int:
    return guidelines.NEGATION * ("Polarity=Neg" in feats) + guidelines.POSSESSIVE * ("Poss=Yes" in feats)


def _has(column: Column, text: str) -> Bools:
    return column.compute(lambda value: text in value, np.bool_)
