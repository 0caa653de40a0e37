"""A study's options are the library's own: their names, types and checks all come from there."""

import inspect
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from parsuite.adaptation.sentence_weights import METHODS as WEIGHTERS
from parsuite.api.inputs import weighted_sources
from parsuite.api.models import check_continuable, train
from parsuite.api.teaching import SHARED_OPTIONS
from parsuite.experiment.data import Shelf
from parsuite.experiment.jobs import File, Job, changed_inputs
from parsuite.experiment.section import Section, suggestion

Options = dict[str, Any]

_SET_BY_THE_STUDY = (
    *("source", "target", "seed", "model", "encoding", "input_format"),
    *("jobs", "progress", "checkpoints", "scheduler", "options"),
)
_MADE_UNDER = {"clusters": "clusters", "embeddings": "clusters", "from_model": "models"}


def options_of(command: Callable[..., Any]) -> dict[str, Any]:
    """Return each option's type."""
    own, usual = (inspect.signature(each).parameters for each in (command, train))
    shared = {name: usual[name] for name in SHARED_OPTIONS if name in usual} if "options" in own else {}
    return {name: each.annotation for name, each in {**own, **shared}.items() if name not in _SET_BY_THE_STUDY}


def weighters_in(weights: str) -> set[str]:
    return set(map(str.strip, weights.split(",")))


@dataclass(frozen=True)
class OptionReader:
    """`made` holds the study's own clusters and models, by their table and name."""

    shelf: Shelf
    made: dict[tuple[str, str], Job] = field(default_factory=dict)

    def read(self, section: Section, kinds: Mapping[str, Any]) -> Options:
        readers = {"extra": self._extras, "weights": self._weights, "wh_words": self._words, "dev": self._corpus}
        readers |= dict.fromkeys(_MADE_UNDER, self._file)
        found = {
            key: readers[key](section, key) if key in readers else section.get(key, kinds[key])
            for key in section.values
            if key in kinds and key != "text"
        }
        if "text" in kinds and (text := self.shelf.data(section, "text")):
            found |= {"text": text.inputs, "input_format": text.format_of_inputs}
        return {key: value for key, value in found.items() if value is not None}

    def _corpus(self, section: Section, key: str) -> Any:
        data = self.shelf.data(section, key)
        return data and data.inputs

    def _file(self, section: Section, key: str) -> Any:
        if job := self.made.get((_MADE_UNDER.get(key, ""), str(section.values[key]))):
            return job
        if key in _MADE_UNDER and not _is_path(section, value := section.values[key]):
            return section.fault(
                f"{value!r} is no file. Add a table [{_MADE_UNDER[key]}.{value}], or give a path.", key
            )
        inputs = self._corpus(section, key) or [None]
        if len(inputs) > 1:
            section.fault(f"it names {len(inputs)} files. Give one.", key)
        return inputs[0]

    def _weights(self, section: Section, key: str) -> Any:
        value = section.values[key]
        if isinstance(value, str) and weighters_in(value) <= {*WEIGHTERS, "system", "none"}:
            return value
        if _is_path(section, value):
            return self._file(section, key)
        return section.fault(f"{value!r} is no method, and no file. {suggestion(str(value), list(WEIGHTERS))}", key)

    def _words(self, section: Section, key: str) -> Any:
        if _is_path(section, value := section.values[key]):
            return self._file(section, key)
        return value if isinstance(value, str) else section.listed(key, str)

    def _extras(self, section: Section, key: str) -> Any:
        with section.noting_faults(key):
            named = weighted_sources(section.listed(key, str))
            return [(self._corpus(section.holding({key: name}), key), weight) for name, weight in named]
        return None


def check_options(command: Callable[..., Any], options: Options, *, target: bool | None) -> None:
    """Every command checks its options before it reads anything, so it is called with corpora that cannot be read.

    `target` says whether the command will get one, and is None if it takes none.
    """
    given = changed_inputs(options, lambda each: str(each.path) if isinstance(each, File) else each.title)
    if isinstance(first := options.get("from_model"), Job):
        check_continuable(first.arguments, options)
        del given["from_model"]
    with suppress(_Passed):
        command(_Unread(), **given, **({} if target is None else {"target": _Unread() if target else None}))


def _is_path(section: Section, value: object) -> bool:
    if not isinstance(value, str):
        return isinstance(value, dict)
    return os.path.isfile(section.file.parent / value) or ("," not in value and bool(set(value) & set("./$~")))  # noqa: PTH113 (it never raises)


class _Passed(Exception):
    pass


class _Unread:
    def __iter__(self) -> Iterator[Any]:
        raise _Passed
