"""The abbreviations that a user lists."""

import re
from pathlib import Path

from parsuite.corpus.abbreviations import LONGEST
from parsuite.corpus.decoding import display_name, numbered_lines, text_blocks
from parsuite.corpus.limits import whole_text
from parsuite.errors import InputError
from parsuite.messages import excerpt

_LISTED = re.compile(rf"(?=.{{1,{LONGEST}}}\.?$)[^\s.,;:!?()\[\]\"/-]+(\.[^\s.,;:!?()\[\]\"/-]+)*\.?")
_LARGEST_LIST = 200_000  # characters; a longer file is a dictionary, or text


def read_abbreviations(path: Path, encoding: str | None) -> list[str]:
    """Read one abbreviation a line. `#` starts a comment."""
    name = display_name(path)
    lines = numbered_lines([whole_text(text_blocks(path, encoding), name, "List abbreviations alone.", _LARGEST_LIST)])
    return [each for number, line in lines for each in listed_words(line.partition("#")[0], f"{name}:{number}")]


def listed_words(entry: str, place: str) -> list[str]:
    """An entry such as `op. cit.` or `Dipl.-Ing.` stands for each of its words that has a period."""
    words = entry.replace(".-", ". ").split()
    words = [word for word in words if word.endswith(".") or len(words) == 1]
    if (entry.strip() and not words) or not all(map(_LISTED.fullmatch, words)):
        raise InputError(
            f"{place}: {excerpt(entry.strip())} is no abbreviation. Give one at a time, such as approx. or z.B., "
            f"of at most {LONGEST} letters, digits and periods."
        )
    return words
