"""Unicode's normal form NFC, in a time that no text can make quadratic."""

import re
import unicodedata
from itertools import groupby

_LONG_RUN = re.compile(r"[^\x00-\u02ff\w\s]{64,}")  # combining marks are neither letters nor spaces


def composed(text: str) -> str:
    """Python sorts a letter's marks by swapping neighbours, so a long run of them is sorted first."""
    return text if text.isascii() else unicodedata.normalize("NFC", _LONG_RUN.sub(_in_canonical_order, text))


def _in_canonical_order(run: re.Match[str]) -> str:
    characters = "".join(unicodedata.normalize("NFD", character) for character in run[0])
    groups = groupby(characters, lambda character: unicodedata.combining(character) > 0)
    return "".join("".join(sorted(group, key=unicodedata.combining)) for _, group in groups)
