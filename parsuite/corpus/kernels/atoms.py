"""Finding the atoms of a text, and its distinct tokens. `text/atoms.py` says what an atom is."""

import numpy as np

from parsuite.base.arrays import Array, Bools, Hashes, Ints, Longs
from parsuite.corpus.text.character_kinds import ALONE, COMBINING, FLAG, JOINER, SPACE
from parsuite.runtime.kernel import i64, inner_kernel, kernel, u32

_COMMA, _PERIOD, _BLANK, _LINE_BREAK = b",. \n"
_LONGEST_TITLE = 4  # letters, as in `Prof.`


@kernel
def atom_bounds(codes: Hashes, kinds: Array, longest: int) -> tuple[Longs, Longs]:
    """Return where the atoms start and end. One of more than the `longest` is cut."""
    starts = np.empty(len(codes), np.int64)
    ends = np.empty(len(codes), np.int64)
    count = 0
    before = SPACE  # a mark is of its base's kind
    flags = 0  # two of these letters make one flag
    for at in range(len(codes)):
        kind = before if kinds[at] == COMBINING else kinds[at]
        flags = flags + 1 if kind == before == FLAG else 0
        changes = kind != before or kind == ALONE or (kind == FLAG and flags % 2 == 0)
        before = kind
        if kinds[at] != SPACE:
            goes_on = count and ends[count - 1] == at and at - starts[count - 1] < longest
            if not goes_on or (changes and kinds[at] != COMBINING and codes[at - 1] != JOINER):
                starts[count] = at
                count += 1
            ends[count - 1] = at + 1
    return starts[:count], ends[:count]


@kernel
def crowded_chunks(outline: Array, starts: Longs, ends: Longs, spaced: Bools) -> tuple[Array, Longs]:
    """Return the outline of each chunk between spaces whose tokens are in doubt, with a space after it.

    Also return the number of the atom that ends with each of those characters, or -1. Most chunks are one atom, or
    a word and a comma or a period, and then each atom is a token.
    """
    shown = np.empty(len(outline) + 1, np.uint8)
    ended = np.empty(len(outline) + 1, np.int64)
    size = first = 0
    for last in range(len(starts)):
        if not spaced[last]:
            continue
        if last > first + 1 or (
            last > first and not _is_word_and_mark(outline, starts[first], ends[first], ends[last])
        ):
            for atom in range(first, last + 1):
                for at in range(starts[atom], ends[atom] + spaced[atom]):
                    shown[size] = outline[at] if at < ends[atom] else _BLANK
                    ended[size] = atom if at == ends[atom] - 1 else -1
                    size += 1
        first = last + 1
    return shown[:size], ended[:size]


@inner_kernel
def _is_word_and_mark(outline: Array, start: int, mark: int, end: int) -> bool:
    for at in range(start, mark):
        if not ord("a") <= outline[at] | 0x20 <= ord("z"):
            return False
    return end == mark + 1 and (outline[mark] == _COMMA or (outline[mark] == _PERIOD and mark - start > _LONGEST_TITLE))


@kernel
def distinct_spans(codes: Hashes, starts: Longs, ends: Longs) -> tuple[Hashes, Ints]:
    """Return the distinct spans in their order, each ending in a line break, and each span's number among them.

    A line break within a span counts as a space.
    """
    slots = 2
    room = len(starts)
    for span in range(len(starts)):
        room += ends[span] - starts[span]
        slots *= 1 + (slots < 2 * span + 2)
    text = np.empty(room, np.uint32)
    bounds = np.zeros(len(starts) + 1, np.int64)
    table = np.zeros(slots, np.int64)  # the numbers plus 1
    numbers = np.empty(len(starts), np.int32)
    count = 0
    for span in range(len(starts)):
        start = end = bounds[count]
        state = u32(0)
        for at in range(starts[span], ends[span]):
            text[end] = _BLANK if codes[at] == _LINE_BREAK else codes[at]
            state = u32((state ^ (state >> u32(15)) ^ text[end]) * u32(0x9E3779B1))
            end += 1
        text[end] = _LINE_BREAK
        slot = i64(state) * slots >> 32
        while table[slot] and not _are_same(text, bounds[table[slot] - 1], start):
            slot = (slot + 1) & (slots - 1)
        if not table[slot]:
            count += 1
            table[slot] = count
            bounds[count] = end + 1
        numbers[span] = table[slot] - 1
    return text[: bounds[count]], numbers


@inner_kernel
def _are_same(text: Hashes, one: int, other: int) -> bool:
    while text[one] == text[other] != _LINE_BREAK:
        one += 1
        other += 1
    return text[one] == text[other]
