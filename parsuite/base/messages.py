"""Numbers and users' text, as messages and tables show them."""

from collections.abc import Iterable
from difflib import get_close_matches


def counted(number: int, noun: str) -> str:
    """Return '1 word' or '1,200 words'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def excerpt(text: str, limit: int = 60) -> str:
    """Quote a user's text for a message, with control characters made visible."""
    return repr(shortened(text, limit))


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return the remedy for a name that is not known."""
    choices = list(known)
    near = get_close_matches(name.lower(), choices, n=1)
    return f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(choices)}." if choices else "Remove it."
