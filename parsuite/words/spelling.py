"""Hashes of what a word's spelling shows. Models depend on every bit of these."""

import unicodedata
import zlib

import numpy as np

from parsuite.base.arrays import Hashes
from parsuite.base.characters import CharacterTable, code_points
from parsuite.corpus.column import Column
from parsuite.runtime.kernel import inner_kernel, kernel, u32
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
    return dict(zip(SPELLING_ATTRIBUTES, spelling_table(forms.values).take(forms.codes, axis=1), strict=True))


def spelling_table(forms: tuple[str, ...]) -> Hashes:
    """Return hashes[attribute, form]."""
    text = plain_forms(forms)
    cased = code_points(text)
    return _hash_spellings(code_points(text.lower()), cased, _SHAPE_OF[cased], _KIND_OF[cased], len(forms))


_SHAPE_OF = CharacterTable(lambda character: ord(_SHAPES.get(unicodedata.category(character), character)))
_KIND_OF = CharacterTable(lambda character: _KINDS.get(unicodedata.category(character)[0], 0))


def hash_text(text: str) -> int:
    return zlib.crc32(text.encode())


def hash_cells(column: Column) -> Hashes:
    return column.compute(hash_text, np.uint32)


@inner_kernel
def _extend(state: int, character: int) -> int:
    mixed = u32((state ^ character) * u32(0x9E3779B1))
    return u32(mixed ^ (mixed >> u32(15)))


@kernel
def _hash_spellings(lower: Hashes, cased: Hashes, shapes: Hashes, kinds: Hashes, count: int) -> Hashes:
    """Each form ends in a line break. It may be longer in lower case."""
    hashes = np.empty((len(SPELLING_ATTRIBUTES), count), np.uint32)
    lower_start = start = 0
    for form in range(count):
        lower_end, end = _line_end(lower, lower_start), _line_end(cased, start)
        _hash_letters(lower, lower_start, lower_end, hashes, form)
        _hash_shape(cased, shapes, kinds, start, end, hashes, form)
        lower_start, start = lower_end + 1, end + 1
    return hashes


@inner_kernel
def _line_end(text: Hashes, at: int) -> int:
    while text[at] != _LINE_BREAK:
        at += 1
    return at


@inner_kernel
def _hash_letters(text: Hashes, start: int, end: int, hashes: Hashes, form: int) -> None:
    whole = prefix = suffix = _EMPTY
    for at in range(start, end):
        whole = _extend(whole, text[at])
    hashes[0, form] = whole
    hashes[1, form] = _extend(_EMPTY, u32(min(end - start, 12)))
    for length in range(_PREFIXES):
        prefix = _extend(prefix, text[min(start + length, end)])
        hashes[2 + length, form] = prefix
    for length in range(_SUFFIXES):
        suffix = _extend(suffix, text[end - 1 - length if length < end - start else end])
        hashes[2 + _PREFIXES + length, form] = suffix


@inner_kernel
def _hash_shape(text: Hashes, shapes: Hashes, kinds: Hashes, start: int, end: int, hashes: Hashes, form: int) -> None:
    """A shape keeps at most two of a run: `McDonald's` is `XxXxx'x`."""
    cased, shape, makeup = _EMPTY, _EMPTY, u32(0)
    for at in range(start, end):
        cased, makeup = _extend(cased, text[at]), u32(makeup | kinds[at])
        if at < start + 2 or shapes[at] != shapes[at - 1] or shapes[at] != shapes[at - 2]:
            shape = _extend(shape, shapes[at])
    first = len(_LOWER_CASE_ATTRIBUTES)
    hashes[first, form], hashes[first + 1, form] = cased, shape
    hashes[first + 2, form], hashes[first + 3, form] = _extend(_EMPTY, shapes[start]), makeup
