"""The normal form of a word, under which spellings that mean the same are counted together."""

import re
import unicodedata

from parsuite.corpus.column import Column

_TYPOGRAPHY = {
    **dict.fromkeys("‘’‚‛´`", "'"),
    **dict.fromkeys("“”„‟«»", '"'),
    **dict.fromkeys("‐‑−", "-"),
    **dict.fromkeys("–—―", "--"),
    "…": "...",
}
_TYPOGRAPHIC = re.compile("[" + "".join(_TYPOGRAPHY) + "]")
_DIGIT = re.compile(r"\d")


def plain_forms(forms: tuple[str, ...]) -> str:
    """Return the forms, each followed by a line break, in NFC, with plain punctuation and 0 for any digit."""
    text = unicodedata.normalize("NFC", "\n".join([*forms, ""]))
    return _DIGIT.sub("0", _TYPOGRAPHIC.sub(lambda mark: _TYPOGRAPHY[mark[0]], text))


def normal_forms(forms: Column) -> Column:
    """Return the plain forms in lower case."""
    return Column.of(plain_forms(forms.values).lower().split("\n")[:-1]).take(forms.codes)


def is_punctuation(form: str) -> bool:
    return all(unicodedata.category(character)[0] == "P" for character in form)
