"""The files that a study names, and the parts of them that it asks for."""

import glob
import logging
import os
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np

from parsuite.base.arrays import Longs
from parsuite.base.messages import excerpt, suggestion
from parsuite.corpus.domains import Domains, find_domains
from parsuite.corpus.named import catalogue
from parsuite.corpus.named.places import data_folder
from parsuite.corpus.reading import Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import read_non_empty
from parsuite.corpus.tables.texts import TextColumns
from parsuite.corpus.view.markup import markup_of
from parsuite.errors import InputError
from parsuite.experiment.jobs import File, Job

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Data:
    """`part` is a range of the sentences, as shares of them all. `sample` is how many to draw from it."""

    paths: tuple[Path, ...]
    input_format: str = "auto"
    encoding: str | None = None
    skip_invalid: bool = False
    part: tuple[float, ...] = (0, 1)
    sample: int | None = None
    domain: tuple[str, ...] = ()  # the names of those to keep, unless all are
    domain_key: str | None = None
    domain_pattern: str | None = None
    columns: TextColumns | None = None

    @cached_property
    def inputs(self) -> list[File | Job]:
        """What a job reads in place of the files."""
        if self._is_copied:
            return [self.copy]
        if self.encoding:
            return list(map(self._recoded, self._files))
        return list(self._files)

    def _recoded(self, file: File) -> Job:
        """The step names the output's suffix, by which a document is known."""
        step = "_".join(filter(None, ["recode", markup_of(file.path.name)]))
        return Job(step, f"recode {file.path.name}", {"file": file, "encoding": self.encoding})

    @property
    def format_of_inputs(self) -> str:
        return "auto" if self._is_copied else self.input_format

    @cached_property
    def copy(self) -> Job:
        """The job that writes the chosen sentences to one file."""
        return self.copy_of(self.chosen)

    def copy_of(self, sentences: Longs) -> Job:
        runs = np.split(sentences, np.flatnonzero(np.diff(sentences) > 1) + 1)
        options = {"input_format": self.input_format, "encoding": self.encoding, "skip_invalid": self.skip_invalid}
        if self.columns:
            options |= {"text_column": self.columns.text, "domain_column": self.columns.domain}
            options |= {"quoting": self.columns.quoting}
        ranges = [[int(run[0]), int(run[-1]) + 1] for run in runs]
        return Job("copy", f"copy from {self.paths[0].name}", {"files": self._files, "ranges": ranges, **options})

    @cached_property
    def sentences(self) -> Sentences:
        return self.whole.select(self.chosen)

    @cached_property
    def domains(self) -> list[tuple[str, int]]:
        """The chosen sentences' domains, as runs of a name and a length."""
        names = [self._domain_names[at] for at in self.chosen] if self._domain_names else []
        return [(name, len(list(run))) for name, run in groupby(names)]

    @property
    def domains_from(self) -> str | None:
        return self._found.source

    def warn_of_doubtful_domains(self) -> None:
        if self._found.names and self._found.doubt:
            _log.warning("%s: %s", self.whole.name, self._found.doubt)

    @property
    def _is_copied(self) -> bool:
        return bool(self.domain) or self.part != (0, 1) or bool(self.sample) or self.skip_invalid or bool(self.columns)

    @cached_property
    def _found(self) -> Domains:
        return find_domains(self.whole.frames, self.domain_key, self.domain_pattern)

    @cached_property
    def _files(self) -> list[File]:
        files = list(map(File, self.paths))
        for each in files:
            each.key  # noqa: B018 (a file that cannot be read is a fault of the study)
        return files

    @cached_property
    def whole(self) -> Sentences:
        reader = Reader(self.input_format, self.encoding, self.skip_invalid, columns=self.columns)
        return read_non_empty(self.paths, reader)

    @cached_property
    def _domain_names(self) -> list[str]:
        return self._found.names.tolist() if self._found.names else []

    @cached_property
    def chosen(self) -> Longs:
        chosen = np.arange(len(self.whole))
        for domain in self.domain:
            if domain not in (names := self._domain_names):
                raise InputError(
                    f"{self.whole.name} has no domain {excerpt(domain)}. " + suggestion(domain, sorted(set(names)))
                )
        if self.domain:
            chosen = chosen[np.isin(self._domain_names, self.domain)]
        if not len(chosen := chosen[slice(*(round(share * len(chosen)) for share in self.part))]):
            raise InputError(f"That part of {self.whole.name} has no sentences. Widen it.")
        return np.sort(np.random.default_rng(0).permutation(chosen)[: self.sample])


def located(name: str, folder: Path, reader: Reader) -> list[Path]:
    """A path starts from the study's folder. Unless it exists as it stands, `~`, `$NAME` and `*` are expanded."""
    found = [folder / name] if name and os.path.exists(folder / name) else []  # noqa: PTH110 (it never raises)
    if not found and catalogue.is_name(name):
        return [path.absolute() for path in catalogue.files_named(name)]
    expanded = os.path.expandvars(name.replace("$PARSUITE_DATA", glob.escape(str(data_folder().absolute()))))
    pattern = os.path.expanduser(expanded)  # noqa: PTH111 (Path's own raises without a home)
    found = found or [folder / each for each in sorted(glob.glob(pattern, root_dir=folder))]  # noqa: PTH207
    if not found:
        hint = (
            "Set its variable." if "$" in expanded else f"A path starts from {folder.absolute()}, the study's folder."
        )
        raise InputError(f"there is no file or folder {name}. {hint}")
    return [file for path in found for file in reader.files_of(path.absolute())]
