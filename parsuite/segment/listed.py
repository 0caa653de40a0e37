"""The abbreviations that a user lists."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from parsuite.base.messages import excerpt
from parsuite.corpus.decoding import display_name, numbered_lines, text_blocks
from parsuite.corpus.limits import whole_text
from parsuite.corpus.text.abbreviations import LONGEST_ABBREVIATION
from parsuite.errors import InputError, UsageError

_LISTED = re.compile(rf"(?=.{{1,{LONGEST_ABBREVIATION}}}\.?$)[^\s.,;:!?()\[\]\"/-]+(\.[^\s.,;:!?()\[\]\"/-]+)*\.?")
_LARGEST_LIST = 200_000  # characters; a longer file is a dictionary, or text


def given_abbreviations(given: object, encoding: str | None) -> list[str]:
    """Take a file's path, words with commas between them, a list of words, or None."""
    if isinstance(given, str) and (given.endswith(".") or "," in given) and not os.path.isfile(given):  # noqa: PTH113 (a long list is no path)
        given = given.split(",")
    if isinstance(given, str | os.PathLike):
        return _read_abbreviations(Path(given), encoding)
    if not isinstance(given, Iterable | None):
        raise UsageError(f"abbreviations is a {type(given).__name__}, but must be a path or a list of words.")
    return [word for entry in given or () for word in _listed_words(str(entry), "The given abbreviations")]


def _read_abbreviations(path: Path, encoding: str | None) -> list[str]:
    """Read one abbreviation a line. `#` starts a comment."""
    name = display_name(path)
    lines = numbered_lines([whole_text(text_blocks(path, encoding), name, "List abbreviations alone.", _LARGEST_LIST)])
    return [word for number, line in lines for word in _listed_words(line.partition("#")[0], f"{name}:{number}")]


def _listed_words(entry: str, place: str) -> list[str]:
    """An entry such as `op. cit.` or `Dipl.-Ing.` stands for each of its words that has a period."""
    words = entry.replace(".-", ". ").split()
    words = [word for word in words if word.endswith(".") or len(words) == 1]
    if (entry.strip() and not words) or not all(map(_LISTED.fullmatch, words)):
        raise InputError(
            f"{place}: {excerpt(entry.strip())} is no abbreviation. Give one at a time, such as approx. or z.B., "
            f"of at most {LONGEST_ABBREVIATION} letters, digits and periods."
        )
    return words
