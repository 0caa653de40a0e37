"""Checks of a single value that a user gave."""

import math
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Real

from parsuite.errors import UsageError


def require_choice(option: str, value: object, choices: Iterable[str]) -> str:
    choices = list(choices)
    if value not in choices:
        near = get_close_matches(str(value).lower(), choices, n=1)
        hint = f" Did you mean {near[0]}?" if near else ""
        raise UsageError(f"{option} is {value!r}, but must be one of: {', '.join(choices)}.{hint}")
    return str(value)


def whole_number(option: str, value: object, least: int, most: int | None = None) -> int:
    """Return a plain int: NumPy's are not JSON."""
    if not isinstance(value, Integral) or int(value) < least:
        raise UsageError(f"{option} is {value!r}, but must be a whole number, {least} or more.")
    if most is not None and int(value) > most:
        raise UsageError(f"{option} is {value}, but must be at most {most:,}.")
    return int(value)


def positive(option: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise UsageError(f"{option} is {value!r}, but must be a number above 0.")
    return float(value)


def share(option: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < 1:
        raise UsageError(f"{option} is {value!r}, but must be at least 0 and below 1.")
    return float(value)
