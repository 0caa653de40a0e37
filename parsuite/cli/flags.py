"""Flags that are made from options, and whose values a command passes on to the library."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from parsuite.base.options import Option

Command = Callable[..., None]


def with_flags(*options: Option, defaults: bool = True) -> Callable[[Command], Command]:
    """Give a command a flag for each option, whose value it gets in `**given`.

    Without `defaults` it gets only those that the user set.
    """

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**values: Any) -> None:
            for option in options:
                if (value := values.pop(option.name)) not in (None, []) and value is not False:
                    values[option.name] = False if option.default is True else value  # its flag is --no-…
                elif defaults:
                    values[option.name] = option.default
            command(**values)

        *own, _ = inspect.signature(command).parameters.values()
        parameters = [*own, *map(_parameter, options)]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _parameter(option: Option) -> inspect.Parameter:
    kind, metavar, _, least = option.range
    if kind is bool:
        flag = typer.Option(option.flag, help=option.help)
        unset = False
    else:
        text = option.help + ("" if option.default is None else f"  [default: {option.default}]")
        flag = typer.Option(option.flag, metavar=metavar, help=text, show_default=False, min=least)
        kind = kind | None
        unset = None
    return inspect.Parameter(
        option.name, inspect.Parameter.KEYWORD_ONLY, default=unset, annotation=Annotated[kind, flag]
    )
