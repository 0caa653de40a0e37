"""The rules that UD's validator applies to a tree at level 3, and finding the words that break them.

Each rule is a bit, and has the validator's name. Models store those names, and depend on their meaning.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Bools, Ints, Longs
from parsuite.corpus.universal import RELATIONS, UPOS
from parsuite.parser.graph.graph import arcs_cross
from parsuite.runtime.kernel import inner_kernel, kernel

OTHER_TAG, OTHER_RELATION = len(UPOS), len(RELATIONS)  # unannotated or foreign, and bound by no rule

# What the rules need to know of a word, beside its tag and its arc.
NEGATION, POSSESSIVE, OUTER_SUBJECT, BROKEN_START, BROKEN_REST = (1 << at for at in range(5))

_ONLY_TAGS = {
    "det": "DET PRON",
    "nummod": "NUM NOUN SYM",
    "advmod": "ADV ADJ CCONJ DET PART SYM",
    "expl": "PRON DET PART",
    "aux": "AUX",
    "cop": "AUX PRON DET SYM",
    "case": "ADP ADV CCONJ INTJ NOUN PART PUNCT SCONJ SYM VERB X",
    "mark": "ADP ADV CCONJ PART PUNCT SCONJ SYM VERB X",
    "cc": "ADP ADV CCONJ PART PUNCT SCONJ SYM X",
    "punct": "PUNCT",
    "fixed": " ".join(tag for tag in UPOS if tag != "PROPN"),
}
_UNDER_ANY_WORD = "goeswith reparandum conj punct"
_ONLY_DEPENDENTS = {
    "mark-case": f"{_UNDER_ANY_WORD} fixed cc advmod obl",
    "aux-cop": f"{_UNDER_ANY_WORD} fixed cc",
    "det": f"{_UNDER_ANY_WORD} fixed cc advmod obl det case clf flat compound discourse parataxis",
    "clf": f"{_UNDER_ANY_WORD} fixed cc advmod obl",
    "cc": f"{_UNDER_ANY_WORD} fixed",
    "fixed": _UNDER_ANY_WORD,
    "goeswith": "",
    "punct": "punct",
}
_HEAD_FIRST = ("conj", "fixed", "flat", "goeswith", "appos")
_OF_SEVERAL_WORDS = ("too-many-subjects", "too-many-objects", "obl-should-be-nmod", "goeswith", "punct-is-nonproj")

RULES = (
    *_OF_SEVERAL_WORDS,
    "upos-rel-punct",
    *(f"rel-upos-{relation}" for relation in _ONLY_TAGS),
    *(f"leaf-{relations}" for relations in _ONLY_DEPENDENTS),
    *(f"right-to-left-{relation}" for relation in _HEAD_FIRST),
)


def bits_of(names: Collection[str], among: tuple[str, ...] = RULES) -> int:
    return sum(1 << among.index(name) for name in set(names))


SUBJECTS, _OBJECTS, _OBLIQUES, _BROKEN_WORDS, _CROSSING = (bits_of([name]) for name in _OF_SEVERAL_WORDS)
_FIXED_NAMES = bits_of(["rel-upos-fixed"])
_ADVMOD, _DET, _FIXED, _GOESWITH, _OBJ, _OBL, _PUNCT = map(
    RELATIONS.index, ("advmod", "det", "fixed", "goeswith", "obj", "obl", "punct")
)
_PROPN = UPOS.index("PROPN")
_NOMINAL_TAGS = bits_of(["NOUN", "PROPN", "PRON"], UPOS)
_NOMINAL_RELATIONS = bits_of(["nsubj", "obj", "iobj", "obl", "vocative", "dislocated", "expl", "nmod"], RELATIONS)
_SUBJECT_RELATIONS = bits_of(["nsubj", "csubj"], RELATIONS)
_CLAUSE_RELATIONS = bits_of(["nsubj", "csubj", "cop"], RELATIONS)
_POSSESSOR_RELATIONS = bits_of(["appos", "acl", "nmod"], RELATIONS)


class Guidelines(NamedTuple):
    """The tables have the bits of the rules that are broken. Only the `enforced` ones count."""

    enforced: int
    by_tag: Longs  # [relation, tag]
    by_head: Longs  # [the head's relation, relation]
    before_head: Longs  # [relation]


class Words(NamedTuple):
    """A head is an index within the sentence, and negative for the root or where it is not annotated."""

    heads: Ints
    relations: Ints
    tags: Ints
    external_tags: Ints  # the feature ExtPos if there is one, and else the tag
    traits: Ints


def guidelines_of(rules: Collection[str]) -> Guidelines:
    by_tag = np.zeros((OTHER_RELATION + 1, OTHER_TAG + 1), np.int64)
    by_head, before_head = np.zeros((len(by_tag), len(by_tag)), np.int64), np.zeros(len(by_tag), np.int64)
    for relation, tags in _ONLY_TAGS.items():
        by_tag[RELATIONS.index(relation), _all_but(tags, UPOS)] = bits_of([f"rel-upos-{relation}"])
    by_tag[_all_but("punct root", RELATIONS), UPOS.index("PUNCT")] |= bits_of(["upos-rel-punct"])
    for relations, dependents in _ONLY_DEPENDENTS.items():
        for relation in relations.split("-"):
            by_head[RELATIONS.index(relation), _all_but(dependents, RELATIONS)] = bits_of([f"leaf-{relations}"])
    for relation in _HEAD_FIRST:
        before_head[RELATIONS.index(relation)] = bits_of([f"right-to-left-{relation}"])
    enforced = bits_of(rules)
    return Guidelines(enforced, by_tag & enforced, by_head, before_head)


def _all_but(names: str, among: tuple[str, ...]) -> list[int]:
    return [at for at, name in enumerate(among) if name not in names.split()]


@kernel
def broken_rules(guidelines: Guidelines, words: Words, offsets: Longs) -> Longs:
    """Return the bits of the rules that each word breaks."""
    broken = np.zeros(len(words.heads), np.int64)
    for number in range(len(offsets) - 1):
        for at, bits in enumerate(broken_in(guidelines, sentence_of(words, offsets[number], offsets[number + 1]))):
            broken[offsets[number] + at] = bits
    return broken


@inner_kernel
def sentence_of(words: Words, start: int, end: int) -> Words:
    heads, relations, tags, external_tags, traits = words
    return Words(heads[start:end], relations[start:end], tags[start:end], external_tags[start:end], traits[start:end])


@inner_kernel
def broken_in(guidelines: Guidelines, sentence: Words) -> Longs:
    """Of two subjects or objects, the later one breaks the rule."""
    heads, relations, tags, external_tags, traits = sentence
    broken, below, taken = np.zeros((3, len(heads)), np.int64)
    for word in range(len(heads)):
        if heads[word] >= 0:
            below[heads[word]] |= 1 << relations[word]
    for word in range(len(heads)):
        head, relation = heads[word], relations[word]
        bits = guidelines.by_tag[relation, external_tags[word]]
        if head >= 0:
            role = single_role(relation, traits[word])
            bits |= taken[head] & role
            taken[head] |= role
            if word < head:
                bits |= guidelines.before_head[relation]
            if not _may_modify_function_word(relation, traits[word], relations[head], traits[head]):
                bits |= guidelines.by_head[relations[head], relation]
            if relation == _PUNCT:
                bits |= _CROSSING * crosses_any(heads, word, head)
            elif relation == _FIXED:
                bits |= _FIXED_NAMES * (external_tags[head] == _PROPN)
            elif relation == _OBL:
                is_nominal = _NOMINAL_TAGS >> tags[head] & _NOMINAL_RELATIONS >> relations[head] & 1
                bits |= _OBLIQUES * is_nominal * (below[head] & _CLAUSE_RELATIONS == 0)
            elif relation == _GOESWITH:
                follows = head == word - 1 or (heads[word - 1] == head and relations[word - 1] == _GOESWITH)
                if not (follows and traits[head] & BROKEN_START and traits[word] & BROKEN_REST):
                    bits |= _BROKEN_WORDS
        broken[word] = bits & guidelines.enforced
    return broken


@inner_kernel
def single_role(relation: int, traits: int) -> int:
    """Return the bit of the rule that allows a head only one such dependent, or 0."""
    if _SUBJECT_RELATIONS >> relation & 1:
        return 0 if traits & OUTER_SUBJECT else SUBJECTS
    return _OBJECTS if relation == _OBJ else 0


@inner_kernel
def crosses_any(heads: Ints, word: int, head: int) -> bool:
    """Whether an arc between these two would cross another word's."""
    for other in range(len(heads)):
        if other != word and heads[other] >= -1 and arcs_cross(word, head, other, heads[other]):
            return True
    return False


@inner_kernel
def _may_modify_function_word(relation: int, traits: int, head_relation: int, head_traits: int) -> bool:
    if relation == _ADVMOD and traits & NEGATION:
        return head_relation != _PUNCT
    return head_relation == _DET and head_traits & POSSESSIVE != 0 and _POSSESSOR_RELATIONS >> relation & 1 != 0


def breaks_by_tag(guidelines: Guidelines, words: Words) -> Bools:
    return guidelines.by_tag[words.relations, words.external_tags] != 0
