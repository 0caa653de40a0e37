"""Raw text as atoms: the smallest pieces that a token can be made of.

An atom is a run of letters, a run of digits, or a single other character with its combining marks. In scripts
written without spaces each letter is one. Trained segmenters depend on these rules and on `_TOKEN`.
"""

import functools
import re
import unicodedata
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Bools, Hashes, Longs, previous, spanned
from parsuite.corpus.column import Column

MAX_TOKEN_CHARACTERS = 2_000
TEXT_SEPARATOR = "\n\x1e\n"  # a blank line that nothing looks across, between texts that are segmented together

# A text's outline has one ASCII character for each of its own, so that one pattern serves every script.
_MARK, _UNSPACED, _FLAG, _SYMBOL = "\x01\x02\x03\x04"
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "YI ")
_JOINER = 0x200D
_SPACE, _LETTER, _DIGIT, _FLAGS, _COMBINING, _ALONE = range(6)
_KINDS = np.array(
    [
        {" ": _SPACE, _FLAG: _FLAGS, _MARK: _COMBINING}.get(
            c, _LETTER if c.isalpha() else _DIGIT if c.isdigit() else _ALONE
        )
        for c in map(chr, range(128))
    ],
    np.uint8,
)
_TOKEN = re.compile(
    rb"""
      (?:Mrs?|Ms|Dr|Prof|Mme|Sra?|Jr|St|vs) \. (?=\ )
    | [A-Za-z]+ (?=[,.]?\ ) | [,.] (?=\ )                                    # the usual cases, quickly
    | (?:(?:https?|ftp)://|www\.) [!#-;=?-~\x01]* [\w/=#]                    # an address
    | [\w.+-]{1,64} @ \w[\w-]* (?:\.\w[\w-]*)+
    | \w[\w.-]{0,64} \. (?:com|org|net|edu|gov|html?|pdf|docx?|txt|xlsx?|jpg|png) \b
    | (?:[A-Za-z]\.){2,12} (?!\w)                                           # U.S.
    | (?<!\w) [@#] [A-Za-z] [\w\x01]*
    | [:;] [-']? [()DPp] (?!\w) | <3 (?!\w)
    | \d+ (?:[.,:/]\d+)+
    | [A-Za-z0-9] [\w\x01]* (?:['&-] [\w\x01]+)*
    | [.!?]+
    | ([!-~]) \1*
    | \S
    """,
    re.VERBOSE,
)


class Atoms(NamedTuple):
    text: str
    codes: Hashes  # [character]
    outline: Array
    starts: Longs  # [atom]
    ends: Longs
    spaced: Bools  # [atom]: whether white space, or the end of the text, follows
    ruled: Bools  # [atom]: whether the general rules end a token after it

    def strings(self, starts: Longs, ends: Longs) -> list[str]:
        text = self.text
        return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def column(self, starts: Longs, ends: Longs) -> Column:
        """Return spans, with a space for any line break. One split is much faster than a slice for each."""
        characters = self.codes.take(spanned(starts, ends + 1), mode="clip")
        characters[characters == ord("\n")] = ord(" ")
        characters[np.cumsum(ends + 1 - starts) - 1] = ord("\n")
        return Column.of(characters.tobytes().decode("utf-32-le").split("\n")[:-1])

    def text_offsets(self) -> Longs:
        """Return the atoms with which the texts between separators start, and then the number of atoms."""
        cuts = np.searchsorted(self.starts, np.flatnonzero(self.codes == ord(TEXT_SEPARATOR[1])))
        return np.union1d(cuts, [0, len(self.starts)]) if len(cuts) else np.array([0, len(self.starts)])

    def written_as(self, text: str) -> "Atoms":
        """Return the same atoms with the characters of another text, which is as long."""
        return self._replace(text=text, codes=_code_points(text))

    def are_symbols(self, characters: Longs) -> Bools:
        outline = self.outline[characters]
        return (_KINDS[outline] == _ALONE) & (outline != ord(_UNSPACED))


def atoms_of(text: str) -> Atoms:
    codes = _code_points(text)
    present = np.flatnonzero(np.bincount(codes))
    table = np.zeros(int(codes.max(initial=0)) + 1, np.uint8)
    table[present] = [ord(_outline(chr(code))) for code in present.tolist()]
    outline = table[codes]
    kinds = _KINDS[outline]
    filled = np.concatenate([[False], kinds != _SPACE, [False]])
    opens = filled[1:-1] & (~filled[:-2] | _changes(kinds, codes))
    starts = np.flatnonzero(opens)
    ends = np.flatnonzero(filled[1:-1] & (~filled[2:] | np.append(opens[1:], True))) + 1
    starts, ends = _bounded(starts, ends)
    spaced = ~filled[ends + 1]
    return Atoms(text, codes, outline, starts, ends, spaced, spaced | _pattern_ends(outline, starts, ends, spaced))


def _code_points(text: str) -> Hashes:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


@functools.lru_cache(maxsize=1 << 16)
def _outline(character: str) -> str:
    category = unicodedata.category(character)
    if character.isspace():
        return " "
    if character.isascii():
        return character if character.isprintable() else _SYMBOL
    if category[0] == "M" or category == "Cf" or "\U0001f3fb" <= character <= "\U0001f3ff":  # skin tones
        return _MARK
    if category[0] == "L":
        unspaced = unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS)
        return _UNSPACED if unspaced else "A" if character.isupper() else "a"
    if "\U0001f1e6" <= character <= "\U0001f1ff":
        return _FLAG
    return "0" if category == "Nd" else "'" if character == "’" else _SYMBOL


def _changes(kinds: Array, codes: Hashes) -> Bools:
    """Return where a character cannot continue the atom before it."""
    combining = kinds == _COMBINING
    if combining.any():  # a mark is of its base's kind
        kinds = kinds[np.maximum.accumulate(np.where(combining, 0, np.arange(len(kinds))))]
    changes = (kinds != previous(kinds)) | (kinds == _ALONE)
    if (is_flag := kinds == _FLAGS).any():  # two of these letters make one flag
        places = np.arange(len(kinds))
        changes |= is_flag & ((places - np.maximum.accumulate(places * changes)) % 2 == 0)
    return changes & ~combining & (previous(codes) != _JOINER)


def _bounded(starts: Longs, ends: Longs) -> tuple[Longs, Longs]:
    long = np.flatnonzero(ends - starts > MAX_TOKEN_CHARACTERS)
    cuts = [cut for at in long for cut in range(starts[at] + MAX_TOKEN_CHARACTERS, ends[at], MAX_TOKEN_CHARACTERS)]
    return (np.union1d(starts, cuts), np.union1d(ends, cuts)) if cuts else (starts, ends)


def _pattern_ends(outline: Array, starts: Longs, ends: Longs, spaced: Bools) -> Bools:
    """Most words are one atom between spaces, so only the others are shown to the pattern."""
    crowded = np.flatnonzero(~(spaced & previous(spaced)))
    places = spanned(starts[crowded], (ends + spaced)[crowded])
    shown = np.append(outline, np.uint8(ord(" ")))[places].tobytes()
    found = np.zeros(len(outline) + 1, np.bool_)
    found[places[[match.end() - 1 for match in _TOKEN.finditer(shown)]] + 1] = True
    return found[ends]
