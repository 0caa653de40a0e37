"""Checking the tables of a study's file with pydantic. Every fault is collected, with the key at which it stands."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from parsuite.base.messages import counted, excerpt, suggestion
from parsuite.errors import InputError, ParsuiteError

_WANTED = {
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a number",
    "string_type": "text in quotes",
    "list_type": "a list",
    "dict_type": "a table",
    "model_type": "a table",
}


class Schema(BaseModel):
    """A table's keys and their types. Even the `required` ones have defaults, which stand in after a fault."""

    required: ClassVar[tuple[str, ...]] = ()
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)


Item = TypeVar("Item")
Checked = TypeVar("Checked", bound=Schema)
OneOrMore = Annotated[
    list[Item], BeforeValidator(lambda value: value if isinstance(value, list) else [value]), Field(min_length=1)
]


@dataclass(frozen=True)
class Place:
    """A key of the file. All places share the file's `faults`."""

    file: Path
    keys: tuple[str, ...] = ()
    faults: list[str] = field(default_factory=list)

    def __truediv__(self, key: str) -> "Place":
        return Place(self.file, (*self.keys, key), self.faults)

    def fault(self, message: str) -> None:
        self.faults.append(": ".join(filter(None, [str(self.file), ".".join(self.keys), message])))

    @contextmanager
    def noting_faults(self) -> Iterator[None]:
        try:
            yield
        except ParsuiteError as error:
            self.fault(str(error))

    def checked(self, schema: type[Checked], table: Any) -> Checked:
        """Return the table without its faulty keys, so that the rest can still be checked."""
        for key in schema.required:
            if isinstance(table, dict) and table.get(key) in (None, {}):
                self.fault(f"`{key}` is missing, or empty. Add it.")
        try:
            return schema.model_validate(table)
        except ValidationError as error:
            details = error.errors()
        for each in details:
            self._explain(each, schema)
        faulty = {each["loc"][0] for each in details if each["loc"]}
        return schema.model_validate(
            {key: value for key, value in table.items() if key not in faulty} if faulty else {}
        )

    def raise_faults(self) -> None:
        if faults := list(dict.fromkeys(self.faults)):
            raise InputError("\n".join([*faults, f"{counted(len(faults), 'fault')}. Nothing was run."]))

    def _explain(self, error: Mapping[str, Any], schema: type[Schema]) -> None:
        kind, keys = error["type"], [key for key in error["loc"] if isinstance(key, str)]
        place = Place(self.file, (*self.keys, *keys), self.faults)
        if kind == "extra_forbidden":
            self.fault(f"there is no key {excerpt(keys[0])}. {suggestion(keys[0], schema.model_fields)}")
        elif kind == "too_short":
            place.fault("it is empty. List something, or leave it out.")
        elif kind in _WANTED:
            place.fault(f"it is {error['input']!r}, but must be {_WANTED[kind]}.")
        else:
            place.fault(str(error.get("ctx", {}).get("error", error["msg"])))
