"""Reading TOML strictly. Every fault is collected, with the key at which it stands."""

import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from types import UnionType
from typing import Any, get_args

from parsuite.corpus.decoding import text_blocks
from parsuite.errors import InputError, ParsuiteError, counted, excerpt

_NOUNS: dict[Any, str] = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    list: "a list",
    dict: "a table",
}


@dataclass(frozen=True)
class Section:
    """A table of the file. All of a file's sections share its `faults`."""

    values: dict[str, Any]
    file: Path
    keys: tuple[str, ...]
    faults: list[str]

    @classmethod
    def read(cls, file: Path) -> "Section":
        try:
            return cls(tomllib.loads("".join(text_blocks(file))), file, (), [])
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{file} is not valid TOML: {error}. Mend that line.") from None

    def fault(self, message: str, key: str | None = None) -> None:
        place = ".".join([*self.keys, *filter(None, [key])])
        self.faults.append(": ".join(filter(None, [str(self.file), place, message])))

    @contextmanager
    def noting_faults(self, key: str | None = None) -> Iterator[None]:
        try:
            yield
        except ParsuiteError as error:
            self.fault(str(error), key)

    def raise_faults(self) -> None:
        if faults := list(dict.fromkeys(self.faults)):
            raise InputError("\n".join([*faults, f"{counted(len(faults), 'fault')}. Nothing was run."]))

    def allow(self, keys: Iterable[str]) -> None:
        known = list(keys)
        for key in self.values:
            if key not in known:
                self.fault(f"there is no key {excerpt(key)}. {suggestion(key, known)}")

    def require(self, key: str) -> None:
        if self.values.get(key) in (None, {}):
            self.fault(f"`{key}` is missing, or empty. Add it.")

    def holding(self, values: dict[str, Any]) -> "Section":
        return replace(self, values=values)

    def get(self, key: str, kind: type | UnionType, default: Any = None) -> Any:
        """Return the default in place of a value that is missing, or of the wrong kind."""
        value, kinds = self.values.get(key), [each for each in get_args(kind) or [kind] if each in _NOUNS]
        if value is not None and type(value) not in kinds + [int] * (float in kinds):
            self.fault(f"it is {value!r}, but must be {' or '.join(_NOUNS[each] for each in kinds)}.", key)
            return default
        return default if value is None else value

    def listed(self, key: str, kind: type) -> list[Any] | None:
        """A single value stands for a list of one."""
        if key not in self.values:
            return None
        items = value if isinstance(value := self.values[key], list) else [value]
        if not items or any(type(each) is not kind for each in items):
            self.fault(f"it is {value!r}, but must be a list in which each is {_NOUNS[kind]}.", key)
            return None
        return items

    def names(self, key: str, known: Iterable[str]) -> list[str]:
        """Return the names that `key` lists: by default all that are `known`."""
        choices = list(known)
        names = self.listed(key, str) or choices
        for name in names:
            if name not in choices:
                self.fault(f"there is no {excerpt(name)}. {suggestion(name, choices)}", key)
        return [name for name in choices if name in names]

    def child(self, key: str) -> "Section":
        return Section(self.get(key, dict, {}), self.file, (*self.keys, key), self.faults)

    def children(self, key: str) -> dict[str, "Section"]:
        parent = self.child(key)
        return {name: parent.child(name) for name in parent.values}


def suggestion(name: str, known: list[str]) -> str:
    near = get_close_matches(name.lower(), known, n=1)
    return f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(known)}." if known else "Remove it."
