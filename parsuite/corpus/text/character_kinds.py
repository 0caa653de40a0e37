"""What the rules of segmenting see of a character. Trained segmenters depend on this.

A text's outline has one ASCII character for each of its own, so that one pattern serves every script.
"""

import unicodedata

import numpy as np

from parsuite.base.characters import CharacterTable

SPACE, LETTER, DIGIT, FLAG, COMBINING, ALONE = range(6)
JOINER = 0x200D
UNSPACED = "\x02"  # the outline of a letter in a script without spaces

_MARK, _FLAG, _SYMBOL = "\x01\x03\x04"
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "YI ")


def outline_of(character: str) -> str:
    category = unicodedata.category(character)
    if character.isspace():
        return " "
    if character.isascii():
        return character if character.isprintable() else _SYMBOL
    if category[0] == "M" or category == "Cf" or "\U0001f3fb" <= character <= "\U0001f3ff":  # skin tones
        return _MARK
    if category[0] == "L":
        unspaced = unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS)
        return UNSPACED if unspaced else "A" if character.isupper() else "a"
    if "\U0001f1e6" <= character <= "\U0001f1ff":
        return _FLAG
    return "0" if category == "Nd" else "'" if character == "’" else _SYMBOL


def _kind(outline: str) -> int:
    if outline.isalnum():
        return LETTER if outline.isalpha() else DIGIT
    return {" ": SPACE, _FLAG: FLAG, _MARK: COMBINING}.get(outline, ALONE)


OUTLINES = CharacterTable(lambda character: ord(outline_of(character)))
KINDS = np.array([_kind(chr(code)) for code in range(128)], np.uint8)  # by the outline
