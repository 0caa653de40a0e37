"""Settings whose fields are options. Each option's default, range and help stand once, in its field.

The library's keywords, the command line's flags and a study's keys are all made from those fields. Modules of
settings import neither NumPy nor Numba, so that `--help` is quick.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from functools import partial
from typing import Any, NamedTuple, Self, TypeVar

from parsuite.base.checks import positive, require_choice, share, whole_number
from parsuite.errors import UsageError

Function = TypeVar("Function", bound=Callable[..., Any])


class Range(NamedTuple):
    """`type` is what a command line or a study gives. `check` takes a name and a value, and returns the value."""

    type: Any
    metavar: str
    check: Callable[[str, Any], Any] = lambda name, value: value
    least: int | None = None


SWITCH = Range(bool, "", lambda name, value: bool(value))
SHARE = Range(float, "SHARE", share)
WEIGHT = Range(float, "λ", positive)
CORPORA = Range(list[str], "FILE")


def at_least(least: int, most: int | None = None) -> Range:
    return Range(int, "N", partial(whole_number, least=least, most=most), least)


def one_of(choices: Iterable[str]) -> Range:
    return Range(str, "|".join(choices), partial(require_choice, choices=choices))


@dataclass(frozen=True)
class Option:
    """`only_for` lists the commands that have it, if not all do. With `--from`, an `inherited` one is that model's."""

    name: str
    default: Any
    range: Range
    help: str
    only_for: tuple[str, ...] = ()
    inherited: bool = False

    @property
    def flag(self) -> str:
        return "--" + ("no-" if self.default is True else "") + self.name.removesuffix("_model").replace("_", "-")

    def checked(self, value: Any) -> Any:
        is_unset = value is None and (self.default is None or self.inherited)
        return None if is_unset else self.range.check(self.name, value)


def option(default: Any, range: Range, help: str, **traits: Any) -> Any:
    """Declare a field of some settings as an option."""
    return field(
        default=default, metadata={"option": partial(Option, default=default, range=range, help=help, **traits)}
    )


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A field that is no option may hold further settings, whose options then count as its own."""

    def __post_init__(self) -> None:
        for each in fields(self):
            if each.metadata:
                object.__setattr__(
                    self, each.name, each.metadata["option"](each.name).checked(getattr(self, each.name))
                )
        self.check()

    def check(self) -> None:
        """Refuse options that do not go together."""

    @classmethod
    def options(cls) -> dict[str, Option]:
        found: dict[str, Option] = {}
        for each in fields(cls):
            if each.metadata:
                found[each.name] = each.metadata["option"](each.name)
            elif is_dataclass(each.type):
                found |= each.type.options()  # type: ignore[union-attr]
        return found

    @classmethod
    def from_keywords(cls, given: Mapping[str, Any]) -> Self:
        require_known(given, cls.options())
        return cls.of(given)

    @classmethod
    def of(cls, given: Mapping[str, Any], **others: Any) -> Self:
        """Build the settings from those of the `given` values that are their options."""
        own = {each.name: given[each.name] for each in fields(cls) if each.metadata and each.name in given}
        nested = (each for each in fields(cls) if is_dataclass(each.type) and each.name not in others)
        return cls(**own, **{each.name: each.type.of(given) for each in nested}, **others)  # type: ignore[union-attr]


def same_as(settings: type[Settings], name: str) -> Any:
    """Declare an option that other settings have too."""
    same = settings.options()[name]
    return option(same.default, same.range, same.help, inherited=same.inherited)


class _UnknownOption(UsageError, TypeError):
    """It is also what Python raises for an unknown keyword."""


def require_known(given: Iterable[str], options: Iterable[str]) -> None:
    try:
        for name in given:
            require_choice("An option", name, options)
    except UsageError as error:
        raise _UnknownOption(*error.args) from None


def takes(options: Mapping[str, Option]) -> Callable[[Function], Function]:
    """Show these options in the signature and the docstring of a function that takes them as `**options`."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *own, rest = signature.parameters.values()
        keywords = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None if each.inherited else each.default)
            for name, each in options.items()
            if name not in signature.parameters
        ]
        function.__signature__ = signature.replace(parameters=[*own, *keywords, rest])  # type: ignore[attr-defined]
        described = (f"    {keyword.name}: {_described(options[keyword.name])}" for keyword in keywords)
        function.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), "", "Keyword Args:", *described])
        return function

    return decorate


def _described(option: Option) -> str:
    """The help of an option that is on by default is that of the flag which turns it off."""
    return f"With False: {option.help}" if option.default is True else option.help
