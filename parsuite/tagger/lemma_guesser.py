"""Lemmas of words that training never had: a logistic model chooses among the ways to edit a form's ends."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Hashes, offsets_of, run_starts, shared_length
from parsuite.corpus.column import Column
from parsuite.learn.grades import Grades
from parsuite.learn.grid import Grid
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.logistic import Decisions, LogisticModel
from parsuite.learn.stored import State, restore_hashes, restore_text
from parsuite.learn.templates import PartKind, parse_templates
from parsuite.tagger.lemma_candidates import (
    ATTRIBUTES,
    LONGEST_FORM,
    LONGEST_JOINT,
    WORD,
    Tables,
    Texts,
    Words,
    candidates_of,
    edit_hashes,
    hashes_of,
    joined,
)
from parsuite.words.spelling import hash_text

_CANDIDATE = PartKind("lemma", ("it",))
# `cut` is what the edit removes from the form's end, and `edit` the whole change. `known` says whether the treebank
# has the lemma with this tag or with another, and `listed` whether it has this form with that lemma.
_TEMPLATES = parse_templates("""
    it.edit, it.edit it.coarse, it.edit it.whole, it.edit it.core, it.edit it.coarse it.suffix1
    it.edit it.coarse it.suffix2, it.edit it.coarse it.suffix3, it.edit it.coarse it.suffix4, it.edit it.suffix3
    it.edit it.whole it.end2, it.edit it.whole it.end3, it.edit it.coarse it.length, it.edit it.coarse it.rhythm
    it.coarse it.suffix1, it.coarse it.suffix2, it.coarse it.suffix3, it.coarse it.suffix4, it.coarse it.suffix5
    it.coarse it.suffix6, it.coarse it.length, it.coarse it.rhythm, it.added it.rhythm it.suffix1
    it.suffix3, it.suffix4, it.seen it.size, it.seen it.known it.length, it.cut2 it.known, it.cut3, it.cut1 it.suffix1
    it.known, it.known it.coarse, it.known it.length, it.known it.size it.coarse, it.known it.seen
    it.known it.core it.size
    it.listed, it.listed it.size it.core, it.tail it.coarse, it.tail it.known it.size, it.seen it.coarse
    it.size it.whole, it.size it.core, it.cut1 it.core, it.cut2 it.core, it.cut2 it.coarse, it.cut3 it.coarse
    it.cut1 it.suffix1 it.added it.coarse, it.cut2 it.suffix2 it.coarse, it.size it.coarse it.capital
    it.edit it.coarse it.capital, it.edit it.prefix2
""")
# `uses` is how often raw text has the lemma, and `paradigm` how many of its usual other forms. `rise` sets the
# first against the form's own, and `lead` the second against the best candidate's.
_TEXT_TEMPLATES = parse_templates("""
    it.uses it.size, it.uses it.coarse, it.uses it.known, it.uses it.length, it.rise it.core, it.rise it.known
    it.paradigm it.coarse, it.paradigm it.uses, it.paradigm it.known, it.paradigm it.size it.core, it.lead it.coarse
    it.lead it.known, it.edit it.rise
""")
_PARAMS = Hyperparameters(epochs=8, rate=0.1, dropout=0.1)
_PRIOR = 3.0  # for the form itself, and for what training has shown
_MOST_USES = 10  # of a form that is learnt from; commoner ones are unlike unknown words
_MISTAGGED, _MISTAGGED_IF_RICH = 0.2, 0.5
_RICH_SHARE = 0.06  # where so many forms have an edit of their own, unseen endings are tried too
_FEWEST_PREFIXED = 3
_USUAL_FORMS, _FEWEST_PARADIGM_USES = 10, 5
_MOST_TEXT_WORDS = 300_000
_WORDS_PER_CALL = 2_000
_CORE_FEATURES = ("Case=", "Number=", "VerbForm=", "Tense=", "Degree=", "[psor]=")
_ANY_TAG = ""

Rows = Sequence[tuple[str, str, str]]  # a first tag, and two texts


class Word(NamedTuple):
    """The form is in lower case. `listed` has its lemmas under the treebank's other tags."""

    form: str
    whole: str
    coarse: str
    capital: bool
    listed: tuple[str, ...] = ()


class Example(NamedTuple):
    word: Word
    lemma: str
    uses: int


class _Edit(NamedTuple):
    """The `prefix` becomes the `start`, as `ge` becomes nothing. The `cut` at the end gives way to what is `added`.

    A cut that `undoubles` a letter, as `ling` does in `travelling`, is another than that in `growling`.
    """

    prefix: str
    start: str
    cut: str
    added: str
    undoubles: bool

    @classmethod
    def between(cls, form: str, lemma: str) -> "_Edit":
        shared = shared_length(form, lemma)
        at, there, size = 0, 0, shared
        if len(lemma) - shared > LONGEST_JOINT:
            inner = SequenceMatcher(None, form, lemma, autojunk=False).find_longest_match()
            if inner.a and inner.size > LONGEST_JOINT and inner.a + inner.size > shared:
                at, there, size = inner
        cut = form[at + size :]
        return cls(form[:at], lemma[:there], cut, lemma[there + size :], size > 0 and cut[:1] == form[at + size - 1])


@dataclass(frozen=True, eq=False)
class LemmaGuesser:
    """`prefixes` are changes to a form's start. `joints` say what may be added where a cut starts with some letter.

    `edits` are those that training had, and only a `rich` language tries others. `paradigms` has the commonest endings
    of a lemma and of its forms, and `text_counts` the log counts of the words in raw text.
    """

    model: LogisticModel
    prefixes: Rows
    joints: Rows
    paradigms: Rows
    edits: Hashes
    known: Hashes
    text_counts: Grades
    rich: bool

    @classmethod
    def trained(cls, examples: Sequence[Example], text_counts: Grades) -> "LemmaGuesser":
        """Each example is judged without what it alone has shown, as an unknown word will be."""
        examples = [example for example in examples if max(len(example.word.form), len(example.lemma)) <= LONGEST_FORM]
        pairs = dict.fromkeys((word.coarse, word.form, lemma) for word, lemma, _ in examples)
        edit_of = {(form, lemma): _Edit.between(form, lemma) for _, form, lemma in pairs}
        edits = Counter((coarse, edit_of[form, lemma]) for coarse, form, lemma in pairs)
        pooled = Counter(edit for _, edit in edits.elements())
        hashes = dict(zip(pooled, edit_hashes(list(pooled)), strict=True))
        rich = sum(uses == 1 for uses in pooled.values()) > _RICH_SHARE * len(pairs)
        guesser = cls(
            LogisticModel.untrained(_CANDIDATE, _TEMPLATES + (_TEXT_TEMPLATES if text_counts else ()), 2 * len(pairs)),
            _prefixes(edits),
            _joints(edits, rich),
            _paradigms(edits) if text_counts else [],
            np.unique(np.array(list(hashes.values()), np.uint32)),
            np.zeros(0, np.uint32),
            text_counts,
            rich,
        ).knowing([(coarse, lemma) for coarse, _, lemma in pairs])

        uses_of = defaultdict(list)
        for coarse, form, lemma in pairs:
            uses_of[lemma].append((coarse, form))
        chosen = list(_with_wrong_tags([example for example in examples if example.uses <= _MOST_USES], rich))
        own = np.zeros((len(chosen), 3), np.uint32)
        own[:, 0] = hashes_of(Texts.of([example.lemma for example in chosen]))
        for row, (word, lemma, _) in zip(own, chosen, strict=True):
            edit = edit_of[word.form, lemma]
            tags = [tag for tag, form in uses_of[lemma] if form != word.form or (word.listed and tag != word.coarse)]
            row[1:] = hashes[edit] * (pooled[edit] == 1), bool(tags) + (word.coarse in tags)
        return guesser.taught([example.word for example in chosen], own) if chosen else guesser

    def knowing(self, lemmas: Sequence[tuple[str, str]]) -> "LemmaGuesser":
        """Add some lemmas, each after its first tag."""
        hashes = hashes_of(Texts.of([lemma for _, lemma in lemmas]))
        tagged = [joined(lemma, hash_text(tag)) for (tag, _), lemma in zip(lemmas, hashes.tolist(), strict=True)]
        return replace(self, known=np.unique(np.concatenate([self.known, hashes, np.array(tagged, np.uint32)])))

    def lemmas(self, words: Sequence[Word]) -> list[str]:
        lemmas = [word.form for word in words]
        short = [at for at, word in enumerate(words) if len(word.form) <= LONGEST_FORM]
        for first in range(0, len(short), _WORDS_PER_CALL):
            places = short[first : first + _WORDS_PER_CALL]
            some = [words[at] for at in places]
            texts, packed = _packed(some, np.zeros((len(some), 3), np.uint32))
            recipes, rows = candidates_of(self._tables, packed)
            owners = recipes[:, WORD]
            order = np.lexsort((-self.model.scores(self._decisions(some, owners, rows)), owners))
            for at, (_, prefix, stem, added) in zip(places, recipes[order[run_starts(owners)]].tolist(), strict=True):
                lemma = texts[added] if prefix < 0 else self._edited(lemmas[at], prefix, stem, added)
                lemmas[at] = lemma if lemma and lemma == lemma.strip() else lemmas[at]
        return lemmas

    def _edited(self, form: str, prefix: int, stem: int, added: int) -> str:
        _, old, new = self._all_prefixes[prefix]
        return (new + form[len(old) :])[:stem] + self._texts[added]

    def taught(self, words: Sequence[Word], own: Hashes) -> "LemmaGuesser":
        """Learn from the words that have their lemma among several candidates."""
        parts = []
        for first in range(0, len(words), _WORDS_PER_CALL):
            span = slice(first, first + _WORDS_PER_CALL)
            recipes, rows = candidates_of(self._tables, _packed(words[span], own[span])[1])
            parts.append((recipes[:, WORD] + first, rows.copy()))
        owners, rows = map(np.concatenate, zip(*parts, strict=True))
        truth = rows[:, ATTRIBUTES.index("form")] == own[owners, 0]
        kept = ((np.bincount(owners, truth) > 0) & (np.bincount(owners) > 1))[owners]
        if not kept.any():
            return self
        decisions = self._decisions(words, owners[kept], rows[kept])
        return replace(
            self, model=self.model.trained(decisions, truth[kept], _PARAMS, name="Lemmas", groups=owners[kept])
        )

    def _decisions(self, words: Sequence[Word], owners: Array, rows: Hashes) -> Decisions:
        attributes = dict(zip(ATTRIBUTES, rows.T, strict=True))
        by_word = np.array([(*_tag_hashes(word.whole), word.capital) for word in words], np.uint32).T
        attributes |= zip(("whole", "core", "capital"), by_word.take(owners, axis=1), strict=True)
        attributes["coarse"] = np.array([hash_text(word.coarse) for word in words], np.uint32)[owners]
        if self.text_counts:
            firsts = run_starts(owners)
            sizes = np.diff(firsts, append=len(owners))
            uses, paradigm = attributes["uses"].astype(np.int64), attributes["paradigm"]
            rise = (uses - np.repeat(uses[firsts], sizes)).clip(-3, 3) + 3 + 7 * (uses > 0)
            attributes["rise"] = rise.astype(np.uint32)
            attributes["lead"] = np.repeat(np.maximum.reduceat(paradigm, firsts), sizes) - paradigm
        prior = _PRIOR * ((attributes["seen"] | attributes["listed"] > 0) | (np.diff(owners, prepend=-1) > 0))
        grid = Grid(np.array([0, len(owners)]), attributes)
        return Decisions(grid, grid.places[None], prior.astype(np.float32))

    @cached_property
    def _all_prefixes(self) -> Rows:
        return [(_ANY_TAG, "", ""), *self.prefixes]

    @cached_property
    def _texts(self) -> list[str]:
        return sorted({text for row in (*self._all_prefixes, *self.joints, *self.paradigms) for text in row[1:]})

    @cached_property
    def _tables(self) -> Tables:
        numbers = {text: number for number, text in enumerate(self._texts)}
        prefixes, paradigms = (
            np.array([(hash_text(tag), numbers[old], numbers[new]) for tag, old, new in rows], np.int64).reshape(-1, 3)
            for rows in (self._all_prefixes, self.paradigms)
        )
        joints = sorted(
            (joined(hash_text(tag), ord(letter or "\0")), numbers[added]) for tag, letter, added in self.joints
        )
        keys, added = np.array(joints, np.int64).reshape(-1, 2).T
        # Numba would compile anew for arrays that are read-only.
        stored = self.edits.copy(), self.known.copy(), self.text_counts.keys.copy(), self.text_counts.grades.copy()
        return Tables(
            Texts.of(self._texts), prefixes, paradigms, keys.astype(np.uint32), added.copy(), *stored, self.rich
        )

    def state(self) -> State:
        plain = {name: getattr(self, name) for name in ("prefixes", "joints", "paradigms", "edits", "known", "rich")}
        return {"model": self.model.state(), "text_counts": self.text_counts.state(), **plain}

    @classmethod
    def restore(cls, state: State) -> "LemmaGuesser":
        prefixes, joints, paradigms = (
            [(restore_text(tag), restore_text(old), restore_text(new)) for tag, old, new in state[name]]
            for name in ("prefixes", "joints", "paradigms")
        )
        if any(len(text) > LONGEST_FORM for row in (*prefixes, *joints, *paradigms) for text in row[1:]):
            raise ValueError("an edit of a lemma is too long")
        hashes = restore_hashes(state["edits"]), restore_hashes(state["known"])
        model = LogisticModel.restore(_CANDIDATE, state["model"])
        return cls(
            model, prefixes, joints, paradigms, *hashes, Grades.restore(state["text_counts"]), bool(state["rich"])
        )


def word_counts(forms: Column) -> Grades:
    """Grade the commonest words of a text by the logs of their counts."""
    hashes = hashes_of(Texts.of([form.lower() for form in forms.values]))
    distinct, places = np.unique(hashes, return_inverse=True)
    uses = np.bincount(places, np.bincount(forms.codes, minlength=len(hashes)))
    kept = np.sort(np.argsort(-uses, kind="stable")[: min(_MOST_TEXT_WORDS, np.count_nonzero(uses))])
    return Grades(distinct[kept], (1 + np.log2(uses[kept]) // 1.5).clip(max=7).astype(np.uint8))


def _packed(words: Sequence[Word], own: Hashes) -> tuple[list[str], Words]:
    lists = [(word.form, *(lemma for lemma in word.listed if 0 < len(lemma) <= LONGEST_FORM)) for word in words]
    texts = [text for some in lists for text in some]
    tags = np.array([hash_text(word.coarse) for word in words], np.uint32)
    return texts, Words(Texts.of(texts), offsets_of(list(map(len, lists))), tags, own)


@functools.lru_cache(1 << 12)
def _tag_hashes(whole: str) -> tuple[int, int]:
    """Also return the hash of the tag's core: its first columns, and the features that most often have an ending."""
    core = (part for part in re.split("[ |]", whole) if "=" not in part or any(name in part for name in _CORE_FEATURES))
    return hash_text(whole), hash_text(" ".join(core))


def _with_wrong_tags(examples: Sequence[Example], rich: bool) -> Iterator[Example]:
    """Some come again with the tags of another word that ends alike, as a tagger errs on unknown words."""
    random = np.random.default_rng(0)
    share = _MISTAGGED_IF_RICH if rich else _MISTAGGED
    alike = defaultdict(list)
    for word, _, _ in examples:
        alike[word.form[-2:], word.capital].append(word)
    for word, lemma, uses in examples:
        yield Example(word, lemma, uses)
        others = alike[word.form[-2:], word.capital]
        other = others[random.integers(len(others))]
        if other.coarse != word.coarse and not word.listed and random.random() < share:
            yield Example(word._replace(whole=other.whole, coarse=other.coarse), lemma, uses)


def _prefixes(edits: Counter[tuple[str, _Edit]]) -> Rows:
    uses = Counter((coarse, edit.prefix, edit.start) for coarse, edit in edits.elements() if edit.prefix)
    return sorted(row for row, count in uses.items() if count >= _FEWEST_PREFIXED - (len(row[1]) <= LONGEST_JOINT))


def _joints(edits: Counter[tuple[str, _Edit]], rich: bool) -> Rows:
    """What one word alone has is left out, or a model could hold that word in clear."""
    uses = Counter((_ANY_TAG if rich else coarse, edit.cut[:1], edit.added) for coarse, edit in edits.elements())
    return sorted(row for row, count in uses.items() if count > 1 or len(row[2]) <= 1)


def _paradigms(edits: Counter[tuple[str, _Edit]]) -> Rows:
    paradigms: defaultdict[str, list[tuple[str, str, str]]] = defaultdict(list)
    for (coarse, (prefix, _, cut, added, _)), uses in edits.most_common():
        if cut and not prefix and uses >= _FEWEST_PARADIGM_USES and len(paradigms[coarse]) < _USUAL_FORMS:
            paradigms[coarse].append((coarse, added, cut))
    return [row for rows in paradigms.values() for row in rows]
