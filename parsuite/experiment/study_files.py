"""From the names in a study's file to the data, clusters and models that they stand for."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from parsuite.adapt.settings import LEARNER, LEARNERS, TEACHER, WEIGHTERS, WEIGHTS, WORDS, weighters_in
from parsuite.api.inputs.extra_treebanks import weighted_sources
from parsuite.api.specification import MODEL, WEIGHTED_CORPORA, WORD_FILE
from parsuite.base.messages import suggestion
from parsuite.base.options import CORPORA, Option, Range
from parsuite.corpus.decoding import text_blocks
from parsuite.corpus.named.ud_treebanks import names_a_language
from parsuite.corpus.reading import Reader
from parsuite.corpus.tables.texts import TextColumns
from parsuite.errors import InputError
from parsuite.experiment.data import Data, located
from parsuite.experiment.jobs import File, Job
from parsuite.experiment.schemas import DataSchema
from parsuite.experiment.validation import Place
from parsuite.model.kind_settings import ENCODER
from parsuite.model.sharing.addresses import fetched_model, is_address

_TABLES = {WORD_FILE: "clusters", MODEL: "models"}


@dataclass(frozen=True)
class StudyFiles:
    """Each corpus is read only once. `made` holds the study's own clusters and models, by their table and name."""

    made: dict[tuple[str, str], Job] = field(default_factory=dict)
    _seen: dict[Data, Data] = field(default_factory=dict)

    def data(self, place: Place, value: Any) -> Data | None:
        """The value is a name, a list of names, or a table with those under `files`. A faulty one gives None."""
        table = (
            None if value is None else place.checked(DataSchema, value if isinstance(value, dict) else {"files": value})
        )
        if not table or not table.files:
            return None
        with place.noting_faults():
            columns = TextColumns.of(table.text_column, domain=table.domain_column, quoting=table.quoting)
            reader = Reader(table.input_format, table.encoding, columns=columns)
            paths = tuple(path for name in table.files for path in located(name, place.file.parent, reader))
            data = Data(
                paths,
                part=tuple(table.part),
                domain=tuple(table.domain),
                columns=columns,
                **table.model_dump(exclude={"files", "part", "domain", "text_column", "domain_column", "quoting"}),
            )
            if data.encoding and not columns:
                next(text_blocks(paths[0], data.encoding), None)
            if not any(path.stat().st_size for path in paths):
                raise InputError(f"{', '.join(table.files)} is empty. Give some text.")
            data = self._seen.setdefault(data, data)
            return data if data.inputs else None
        return None

    def treebank(self, place: Place, value: Any) -> Data | None:
        with place.noting_faults():
            data = self.data(place, value)
            if data and not data.sentences.has_tag_or_head().any():
                raise InputError(f"{data.sentences.name} has no tags and no heads. Give an annotated treebank.")
            return data
        return None

    def arguments(self, place: Place, given: Mapping[str, Any], options: Mapping[str, Option]) -> dict[str, Any]:
        """Return the given values of these options, with files and jobs in place of their names."""
        found = {}
        for key in filter(options.__contains__, given):
            with (place / key).noting_faults():
                if key != "text":
                    found[key] = self._argument(place / key, given[key], options[key].range)
                elif text := self.data(place / key, given[key]):
                    found |= {"text": text.inputs, "input_format": text.format_of_inputs}
        return {key: value for key, value in found.items() if value is not None}

    def model(self, place: Place, name: str) -> File | Job | None:
        return self._argument(place, name, MODEL)

    def _argument(self, place: Place, value: Any, kind: Range) -> Any:
        if kind is CORPORA:
            return self._inputs(place, value)
        if kind is WEIGHTED_CORPORA:
            return [(self._inputs(place, name), weight) for name, weight in weighted_sources(value)]
        if kind is LEARNER and value not in LEARNERS:
            kind = MODEL
        if kind in (MODEL, TEACHER) and is_address(value):
            return File(fetched_model(value))
        if kind is TEACHER and ("models", value) not in self.made and _is_language(place, value):
            raise InputError(f"{value!r} stands for a model in this machine's cache, which may change. Give a file.")
        if kind is TEACHER and (("models", value) in self.made or _is_model_file(place, value)):
            kind = MODEL
        if kind in (ENCODER, TEACHER) and (folder := place.file.parent / os.path.expanduser(value)).is_dir():  # noqa: PTH111 (Path's own raises without a home)
            return File(folder.absolute())
        if job := self.made.get((_TABLES.get(kind, ""), str(value))):
            return job
        if kind is WEIGHTS and weighters_in(value):
            return value
        if kind in (*_TABLES, WEIGHTS, WORDS) and _is_path(place, value):
            first, *others = self._inputs(place, value) or [None]
            if others:
                raise InputError(f"it names {1 + len(others)} files. Give one.")
            return first
        if kind in _TABLES:
            raise InputError(f"{value!r} is no file. Add a table [{_TABLES[kind]}.{value}], or give a path.")
        if kind is WEIGHTS:
            raise InputError(f"{value!r} is no method, and no file. {suggestion(str(value), WEIGHTERS)}")
        if kind is WORDS and not all(isinstance(each, str) for each in (value if isinstance(value, list) else [value])):
            raise InputError(f"it is {value!r}, but must be words in quotes.")
        return value

    def _inputs(self, place: Place, value: Any) -> Any:
        data = self.data(place, value)
        return data and data.inputs


def _is_path(place: Place, value: object) -> bool:
    if not isinstance(value, str):
        return isinstance(value, dict)
    is_words = "," in value or value.endswith(".") or not set(value) & set("./$~")
    return os.path.isfile(place.file.parent / value) or not is_words  # noqa: PTH113 (it never raises)


def _is_model_file(place: Place, value: str) -> bool:
    return os.path.isfile(place.file.parent / value) or value.endswith(".parsuite")  # noqa: PTH113 (it never raises)


def _is_language(place: Place, value: str) -> bool:
    return names_a_language(value) and not os.path.exists(place.file.parent / value)  # noqa: PTH110 (it never raises)
