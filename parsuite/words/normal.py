"""The normal form of a word, under which spellings that mean the same are counted together."""

import re
import unicodedata

from parsuite.corpus.column import Column
from parsuite.corpus.text.composition import composed

_TYPOGRAPHY = {
    **dict.fromkeys("‘’‚‛´`", "'"),
    **dict.fromkeys("“”„‟«»", '"'),
    **dict.fromkeys("‐‑−", "-"),
    **dict.fromkeys("–—―", "--"),
    "…": "...",
}
_TYPOGRAPHIC = re.compile("[" + "".join(_TYPOGRAPHY) + "]")
_DIGIT = re.compile(r"\d")


def plain_text(text: str) -> str:
    """Return the text in NFC, with plain punctuation."""
    return _TYPOGRAPHIC.sub(lambda mark: _TYPOGRAPHY[mark[0]], composed(text))


def without_digits(text: str) -> str:
    """Put 0 for any digit."""
    return _DIGIT.sub("0", text)


def plain_forms(forms: tuple[str, ...]) -> str:
    """Return the plain forms without their digits, each followed by a line break."""
    return without_digits(plain_text("\n".join([*forms, ""])))


def normal_forms(forms: Column) -> Column:
    """Return the plain forms in lower case."""
    return Column.of(plain_forms(forms.values).lower().split("\n")[:-1]).take(forms.codes)


def is_punctuation(form: str) -> bool:
    return all(unicodedata.category(character)[0] == "P" for character in form)
