"""The letter case of lemmas. With `dotted_i`, `I` and `İ` are the capitals of `ı` and `i`, as in Turkish."""

from collections.abc import Sequence

from parsuite.base.arrays import shared_length

_LEAST_DOTLESS_SHARE = 0.1  # beside `i`. Turkish has over half as many, and its names in another language far fewer


def has_dotted_i(forms: Sequence[str]) -> bool:
    letters = "".join(forms)
    return "İ" in letters and letters.count("ı") > _LEAST_DOTLESS_SHARE * letters.count("i")


def casing_of(form: str) -> str:
    if form[1:] == form[1:].lower():
        return "title"
    if not form.isupper():
        return "mixed"
    return "short" if len(form) < 5 else "upper"


def recasing_between(form: str, lemma: str) -> str:
    if lemma == lemma.lower():
        return "lower"
    return "kept" if form[:2] == lemma[:2] else "title"


def lowered(form: str, dotted_i: bool) -> str:
    return (form.replace("I", "ı").replace("İ", "i") if dotted_i else form).lower()


def _upper(form: str, dotted_i: bool) -> str:
    return (form.replace("i", "İ") if dotted_i else form).upper()


def recased(lemma: str, form: str, casing: str, dotted_i: bool, *, capital_endings: bool) -> str:
    """With `capital_endings`, what the lemma adds to a form in capitals is in capitals too."""
    if casing == "title":
        return _upper(lemma[0], dotted_i) + lemma[1:]
    if casing != "kept":
        return lemma
    if lemma == lowered(form, dotted_i):
        return form
    shared = shared_length(lowered(form, dotted_i), lemma)
    while not lemma.startswith(start := lowered(form[:shared], dotted_i)):  # İ may lower to two characters
        shared -= 1
    rest = lemma[len(start) :]
    return form[:shared] + (_upper(rest, dotted_i) if capital_endings and form.isupper() and shared > 1 else rest)
