"""The kernel that lists the lemmas which a form may have, with the attributes of each. Models depend on all of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Hashes, Ints, Longs, offsets_of
from parsuite.base.characters import code_points
from parsuite.runtime.kernel import i64, inner_kernel, kernel, u32

LONGEST_FORM = 50
LONGEST_JOINT = 2  # letters that an edit may add, if training never had it
MOST_CANDIDATES = 40  # of one word

# A candidate is its word's form, with a row of the prefixes applied, up to a `stem` length and with a text added.
WORD, PREFIX, STEM, ADDED = range(4)
ATTRIBUTES = (
    *("form", "edit", "added", "size", "seen", "known", "listed", "tail", "length", "rhythm", "uses", "paradigm"),
    *("prefix2", "cut1", "cut2", "cut3", "end2", "end3", *(f"suffix{size}" for size in range(1, 7))),
)
_FORM, _EDIT, _ADDED, _SIZE, _SEEN, _KNOWN, _LISTED, _TAIL, _LENGTH, _RHYTHM, _USES, _PARADIGM = range(12)
_PREFIX2, _CUT1, _END2, _SUFFIX1 = 12, 13, 16, 18

_LONGEST_CUT = 14
_SHORTEST_TAIL = 4  # of a known lemma that ends a compound
_EMPTY = 0x811C9DC5
_VOWELS = np.array(sorted(map(ord, "aeiouyáéíóúàèìòùâêîôûäëïöüőűıåæøаеёиоуыэюяαεηιουω")), np.uint32)


class Texts(NamedTuple):
    codes: Hashes
    offsets: Longs

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Texts":
        codes = code_points("".join(texts))
        return cls(codes, offsets_of(list(map(len, texts))))


class Tables(NamedTuple):
    """The rows of `prefixes` and `paradigms` have a tag's hash, and the numbers of an old and a new text among `texts`.

    `joints` are the texts to add where a cut starts with some letter, sorted by the `joint_keys` of tag and letter.
    `lemmas` has each known lemma's hash alone, and joined with its tag's.
    """

    texts: Texts
    prefixes: Longs
    paradigms: Longs
    joint_keys: Hashes
    joints: Longs
    edits: Hashes
    lemmas: Hashes
    text_words: Hashes
    text_grades: Array
    rich: bool


class Words(NamedTuple):
    """A word's texts are its form, and then its lemmas under other tags. `firsts` has the number of each form.

    In training, `own` has the hashes of each word's lemma and of an edit that it alone has, and then how well that
    lemma is known without the word.
    """

    texts: Texts
    firsts: Longs
    tags: Hashes
    own: Hashes


@kernel
def joined(first: int, second: int) -> int:
    mixed = u32((u32(first) ^ u32(second)) * u32(0x9E3779B1))
    return u32(mixed ^ (mixed >> u32(15)))


@kernel
def hashes_of(texts: Texts) -> Hashes:
    hashes = np.empty(len(texts.offsets) - 1, np.uint32)
    for number in range(len(hashes)):
        hashes[number] = _hash(texts.codes, texts.offsets[number], texts.offsets[number + 1], _EMPTY)
    return hashes


@kernel
def candidates_of(tables: Tables, words: Words) -> tuple[Ints, Hashes]:
    """Return recipes[candidate, part] and attributes[candidate, attribute]. A word's first is its form unchanged.

    One that is listed has -1 as its prefix, and as its added text one of the word's own.
    """
    count = len(words.tags)
    recipes = np.empty((count * MOST_CANDIDATES, 4), np.int32)
    rows = np.empty((count * MOST_CANDIDATES, len(ATTRIBUTES)), np.uint32)
    stem = np.empty(4 * LONGEST_FORM, np.uint32)
    lemma = np.empty(4 * LONGEST_FORM, np.uint32)
    codes, offsets = tables.texts
    filled = 0
    for word in range(count):
        first = filled
        number = words.firsts[word]
        form = words.texts.codes[words.texts.offsets[number] : words.texts.offsets[number + 1]]
        tag = words.tags[word]
        for prefix in range(len(tables.prefixes)):
            own_tag, old, new = tables.prefixes[prefix]
            skipped = offsets[old + 1] - offsets[old]
            if (prefix and own_tag != tag) or not _has_at(form, 0, len(form), codes, offsets[old], offsets[old + 1]):
                continue
            kept = _copy(codes, offsets[new], offsets[new + 1], stem, 0)
            size = _copy(form, skipped, len(form), stem, kept)
            start = joined(_hash(form, 0, skipped, _EMPTY), _hash(stem, 0, kept, _EMPTY + 1))
            for end in range(size, min(size - 1, max(1 + kept, size - _LONGEST_CUT - 1)), -1):
                key = joined(0 if tables.rich else tag, stem[end] if end < size else 0)
                undoubles = 0 < end < size and stem[end] == stem[end - 1]
                cut = _hash(stem, end, size, joined(start, 1) if undoubles else start)
                at = _first_at_least(tables.joint_keys, key)
                is_plain = not prefix and end == size  # the form itself comes before the joints
                while is_plain or (at < len(tables.joints) and tables.joint_keys[at] == key):
                    added = 0 if is_plain else tables.joints[at]
                    at += not is_plain
                    length = _copy(codes, offsets[added], offsets[added + 1], lemma, _copy(stem, 0, end, lemma, 0))
                    edit = joined(cut, _hash(codes, offsets[added], offsets[added + 1], _EMPTY))
                    is_seen = edit != words.own[word, 1] and _place(tables.edits, edit) >= 0
                    is_likely = tables.rich and length - end <= LONGEST_JOINT
                    is_likely = is_likely and (length == end or _known(tables, words, word, lemma, 0, length) > 0)
                    if (is_plain or is_seen or is_likely) and filled - first < MOST_CANDIDATES:
                        row = _describe(tables, words, word, form, lemma, length, rows, first, filled)
                        if row == filled:
                            filled += 1
                            _note(recipes, row, word, prefix, end, added)
                            rows[row, _EDIT] = edit
                            rows[row, _ADDED] = _hash(lemma, end, length, _EMPTY)
                            rows[row, _SIZE] = min(size - end, 8)
                            rows[row, _SEEN] = is_seen
                            for letters in range(3):
                                rows[row, _CUT1 + letters] = _hash(stem, end, min(size, end + letters + 1), _EMPTY)
                    is_plain = False
        for other in range(number + 1, words.firsts[word + 1]):
            length = _copy(words.texts.codes, words.texts.offsets[other], words.texts.offsets[other + 1], lemma, 0)
            if filled - first < MOST_CANDIDATES:
                row = _describe(tables, words, word, form, lemma, length, rows, first, filled)
                rows[row, _LISTED] = 1
                if row == filled:
                    filled += 1
                    _note(recipes, row, word, -1, 0, other)
    return recipes[:filled], rows[:filled]


@inner_kernel
def _note(recipes: Ints, row: int, word: int, prefix: int, stem: int, added: int) -> None:
    recipes[row, WORD] = word
    recipes[row, PREFIX] = prefix
    recipes[row, STEM] = stem
    recipes[row, ADDED] = added


@inner_kernel
def _describe(
    tables: Tables,
    words: Words,
    word: int,
    form: Hashes,
    lemma: Hashes,
    length: int,
    rows: Hashes,
    first: int,
    row: int,
) -> int:
    """Fill this row with what the lemma itself shows, unless an earlier one of the word has it. Return its row."""
    whole = _hash(lemma, 0, length, _EMPTY)
    for earlier in range(first, row):
        if rows[earlier, _FORM] == whole:
            return earlier
    for attribute in range(rows.shape[1]):
        rows[row, attribute] = 0
    rows[row, _FORM] = whole
    rows[row, _KNOWN] = _known(tables, words, word, lemma, 0, length)
    rows[row, _LENGTH] = min(length, 12)
    rows[row, _PREFIX2] = _hash(lemma, 0, min(2, length), _EMPTY)
    for size in range(6):
        rows[row, _SUFFIX1 + size] = _hash(lemma, max(0, length - size - 1), length, _EMPTY)
    for size in range(2):
        rows[row, _END2 + size] = _hash(form, max(0, len(form) - size - 2), len(form), _EMPTY)
    for start in range(2, length - _SHORTEST_TAIL + 1):
        rows[row, _TAIL] |= _known(tables, words, word, lemma, start, length) == 2
    rhythm = i64(length > 1 and lemma[length - 1] == lemma[length - 2])
    for at in range(max(0, length - 4), length):
        rhythm = 2 * rhythm + (_place(_VOWELS, lemma[at]) >= 0)
    rows[row, _RHYTHM] = rhythm
    if len(tables.text_words):
        place = _place(tables.text_words, whole)
        rows[row, _USES] = tables.text_grades[place] if place >= 0 else 0
        rows[row, _PARADIGM] = _attested(tables, words.tags[word], _hash(form, 0, len(form), _EMPTY), lemma, length)
    return row


@inner_kernel
def _attested(tables: Tables, tag: int, form: int, lemma: Hashes, length: int) -> int:
    """Count the usual forms of a lemma that raw text has, apart from the word's own."""
    codes, offsets = tables.texts
    count = 0
    for row in range(len(tables.paradigms)):
        own_tag, old, new = tables.paradigms[row]
        stem = length - (offsets[old + 1] - offsets[old])
        if own_tag == tag and stem > 0 and _has_at(lemma, stem, length, codes, offsets[old], offsets[old + 1]):
            other = _hash(codes, offsets[new], offsets[new + 1], _hash(lemma, 0, stem, _EMPTY))
            count += other != form and _place(tables.text_words, other) >= 0
    return count


@inner_kernel
def _known(tables: Tables, words: Words, word: int, text: Hashes, start: int, end: int) -> int:
    """Return 2 if the treebank has this lemma with the word's first tag, 1 if with another, and else 0."""
    lemma = _hash(text, start, end, _EMPTY)
    if lemma == words.own[word, 0]:
        return i64(words.own[word, 2])
    if _place(tables.lemmas, lemma) < 0:
        return 0
    return 1 + (_place(tables.lemmas, joined(lemma, words.tags[word])) >= 0)


@inner_kernel
def _hash(codes: Hashes, start: int, end: int, seed: int) -> int:
    state = u32(seed)
    for at in range(start, end):
        state = joined(state, codes[at])
    return state


@inner_kernel
def _copy(source: Hashes, start: int, end: int, target: Hashes, at: int) -> int:
    """Return where the copy ends."""
    for step in range(end - start):
        target[at + step] = source[start + step]
    return at + end - start


@inner_kernel
def _has_at(text: Hashes, at: int, length: int, codes: Hashes, start: int, end: int) -> bool:
    if at + end - start > length:
        return False
    step = 0
    while start + step < end and text[at + step] == codes[start + step]:
        step += 1
    return start + step == end


@inner_kernel
def _first_at_least(ordered: Hashes, key: int) -> int:
    low = 0
    high = len(ordered)
    while low < high:
        middle = (low + high) // 2
        if ordered[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low


@inner_kernel
def _place(ordered: Hashes, key: int) -> int:
    at = _first_at_least(ordered, key)
    return at if at < len(ordered) and ordered[at] == key else -1


def edit_hashes(edits: Sequence[tuple[str, str, str, str, bool]]) -> Hashes:
    """Return the kernel's hash of each edit: its prefix, start, cut and added text, and whether it undoubles."""
    parts = [
        (prefix, start, ("\x01" if undoubles else "") + cut, added) for prefix, start, cut, added, undoubles in edits
    ]
    return _edit_hashes(*(Texts.of([edit[at] for edit in parts]) for at in range(4)))


@kernel
def _edit_hashes(prefixes: Texts, starts: Texts, cuts: Texts, added: Texts) -> Hashes:
    hashes = hashes_of(prefixes)
    ends = hashes_of(added)
    for at in range(len(hashes)):
        start = joined(hashes[at], _hash(starts.codes, starts.offsets[at], starts.offsets[at + 1], _EMPTY + 1))
        hashes[at] = joined(_hash(cuts.codes, cuts.offsets[at], cuts.offsets[at + 1], start), ends[at])
    return hashes
