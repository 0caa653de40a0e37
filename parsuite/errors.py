"""The errors that a user can mend. Each message gives the place, the cause and the remedy."""

import math
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Real


class ParsuiteError(ValueError):
    """Base of every error that parsuite raises on purpose."""


class InputError(ParsuiteError):
    """A file or a corpus cannot be used as it is."""


class OutputError(ParsuiteError):
    """A file cannot be written."""


class ModelError(InputError):
    """A model file is damaged, foreign, or of a newer format."""


class UsageError(ParsuiteError):
    """An option has a wrong value, or options do not go together."""


def require_choice(option: str, value: object, choices: Iterable[str]) -> None:
    choices = list(choices)
    if value not in choices:
        near = get_close_matches(str(value).lower(), choices, n=1)
        hint = f" Did you mean {near[0]}?" if near else ""
        raise UsageError(f"{option} is {value!r}, but must be one of: {', '.join(choices)}.{hint}")


def whole_number(option: str, value: object, least: int) -> int:
    """Return a plain int: NumPy's are not JSON."""
    if not isinstance(value, Integral) or int(value) < least:
        raise UsageError(f"{option} is {value!r}, but must be a whole number, {least} or more.")
    return int(value)


def positive(option: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise UsageError(f"{option} is {value!r}, but must be a number above 0.")
    return float(value)


def share(option: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < 1:
        raise UsageError(f"{option} is {value!r}, but must be at least 0 and below 1.")
    return float(value)


def counted(number: int, noun: str) -> str:
    """Return '1 word' or '1,200 words'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def excerpt(text: str, limit: int = 60) -> str:
    """Quote a user's text for a message, with control characters made visible."""
    return repr(shortened(text, limit))


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
