"""Hashes of what a word's spelling shows. Models depend on every bit of these."""

import unicodedata
import zlib

import numpy as np

from parsuite.arrays import Hashes, Longs
from parsuite.corpus.column import Column
from parsuite.kernel import kernel, u32
from parsuite.words.normal import plain_forms

_PREFIXES, _SUFFIXES = 4, 6
_LOWER_CASE_ATTRIBUTES = (
    "form",
    "length",
    *(f"prefix{length}" for length in range(1, _PREFIXES + 1)),
    *(f"suffix{length}" for length in range(1, _SUFFIXES + 1)),
)
SPELLING_ATTRIBUTES = (*_LOWER_CASE_ATTRIBUTES, "cased", "shape", "initial", "makeup")

_SHAPES = {"Lu": "X", "Lt": "X", "Ll": "x", "Lm": "x", "Mn": "x", "Mc": "x", "Lo": "o", "So": "☺", "Sc": "$"}
_KINDS = {"L": 1, "M": 1, "N": 2, "P": 4, "S": 4}  # a word's `makeup` says which of these it has
_LINE_BREAK = 10
_EMPTY = u32(0x811C9DC5)


def spelling_attributes(forms: Column) -> dict[str, Hashes]:
    """Return each attribute for each word. `form` and the affixes ignore case; `cased` does not."""
    text = plain_forms(forms.values)
    cased = _code_points(text)
    characters, places = np.unique(cased, return_inverse=True)
    categories = [(unicodedata.category(chr(code)), chr(code)) for code in characters.tolist()]
    shapes = "".join(_SHAPES.get(*each) for each in categories)
    kinds = np.array([_KINDS.get(category[0], 0) for category, _ in categories], np.uint32)
    lower, ends = _code_points(text.lower()), np.flatnonzero(cased == _LINE_BREAK)
    rows = [
        *_hash_letters(lower, np.flatnonzero(lower == _LINE_BREAK)),
        *_hash_shapes(cased, _code_points(shapes)[places], ends),
        np.bitwise_or.reduceat(kinds[places], np.append(0, ends + 1)[:-1]),
    ]
    return {name: row[forms.codes] for name, row in zip(SPELLING_ATTRIBUTES, rows, strict=True)}


def hash_text(text: str) -> int:
    return zlib.crc32(text.encode())


def hash_cells(column: Column) -> Hashes:
    return column.compute(hash_text, np.uint32)


def _code_points(text: str) -> Hashes:
    return np.frombuffer(bytearray(text.encode("utf-32-le")), np.uint32)


@kernel
def _extend(state: int, character: int) -> int:
    mixed = u32((state ^ character) * u32(0x9E3779B1))
    return u32(mixed ^ (mixed >> u32(15)))


@kernel
def _hash_letters(text: Hashes, ends: Longs) -> Hashes:
    hashes = np.empty((2 + _PREFIXES + _SUFFIXES, len(ends)), np.uint32)
    start = 0
    for word, end in enumerate(ends):
        whole = prefix = suffix = _EMPTY
        for at in range(start, end):
            whole = _extend(whole, text[at])
        hashes[0, word] = whole
        hashes[1, word] = _extend(_EMPTY, u32(min(end - start, 12)))
        for length in range(_PREFIXES):
            prefix = _extend(prefix, text[min(start + length, end)])
            hashes[2 + length, word] = prefix
        for length in range(_SUFFIXES):
            suffix = _extend(suffix, text[end - 1 - length if length < end - start else end])
            hashes[2 + _PREFIXES + length, word] = suffix
        start = end + 1
    return hashes


@kernel
def _hash_shapes(text: Hashes, shapes: Hashes, ends: Longs) -> Hashes:
    """A shape keeps at most two of a run: `McDonald's` is `XxXxx'x`."""
    hashes = np.empty((3, len(ends)), np.uint32)
    start = 0
    for word, end in enumerate(ends):
        cased = shape = _EMPTY
        for at in range(start, end):
            cased = _extend(cased, text[at])
            if at < start + 2 or shapes[at] != shapes[at - 1] or shapes[at] != shapes[at - 2]:
                shape = _extend(shape, shapes[at])
        hashes[0, word] = cased
        hashes[1, word] = shape
        hashes[2, word] = _extend(_EMPTY, shapes[start])
        start = end + 1
    return hashes
