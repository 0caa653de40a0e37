"""The folder of a study. Later releases must read this layout.

study.json        which job holds what
jobs/KEY/         a job's output and, once that is complete, job.json
checkpoints/CODE/ models that several jobs can use, by the code that made them
superseded/       jobs that other code computed, and that were then run again
"""

import itertools
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from parsuite.base.files import make_folder, write_text
from parsuite.errors import InputError
from parsuite.experiment.provenance import code_digest
from parsuite.experiment.results import StudyJob

FORMAT_VERSION = 3

_INDEX, _RECORD = "study.json", "job.json"
_OUTPUTS = {
    "copy": "sentences.conllu",
    "recode": "recoded.txt",
    "recode_html": "recoded.html",
    "recode_markdown": "recoded.md",
    "recode_subtitles": "recoded.srt",
    "clusters": "clusters.parsuite",
    "train": "model.parsuite",
    "suggest": "sentences.conllu",
    "draw": "sentences.conllu",
    "learn": "model.parsuite",
    "parse": "parsed.conllu",
    "vote": "parsed.conllu",
    "shift": "shift.json",
}


@dataclass(frozen=True)
class StoredProblem:
    """One source with one target. Jobs stand by their keys; `runs` has one for each method and seed."""

    source: str
    target: str
    test: str
    domains: list[tuple[str, int]]  # runs of sentences
    domains_from: str | None
    shift: str | None  # None without a source
    runs: dict[str, dict[str, str]]

    @property
    def goals(self) -> list[str]:
        return [self.test, *filter(None, [self.shift]), *(key for each in self.runs.values() for key in each.values())]


@dataclass(frozen=True)
class Contents:
    """`titles` says what each job is, and `failures` why one has no output."""

    title: str
    baseline: str
    metric: str | None
    scoring: dict[str, bool]
    problems: list[StoredProblem]
    titles: dict[str, str] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    metrics: list[str] = field(default_factory=list)  # of the table for a paper
    curves: dict[str, list[int]] = field(default_factory=dict)  # the numbers of sentences, by method
    published: dict[str, dict[str, float]] = field(default_factory=dict)  # by method, and by target or domain


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def checkpoints(self) -> Path:
        return self.path / "checkpoints" / code_digest()

    @property
    def exists(self) -> bool:
        return (self.path / _INDEX).is_file()

    @property
    def is_own(self) -> bool:
        """A study's folder may have lost its index, and still holds its jobs."""
        return self.exists or any(self.path.glob(f"jobs/*/{_RECORD}"))

    def output(self, key: str) -> Path:
        return self.path / "jobs" / key / _OUTPUTS[key.partition("-")[0]]

    def is_done(self, key: str) -> bool:
        return self.output(key).is_file() and bool(self.record(key))

    def job(self, key: str, title: str, is_needed: bool, failure: str | None = None) -> StudyJob:
        """Return how a job stands."""
        if failure:
            return StudyJob(key, title, "failed", error=failure)
        status, record = "done" if self.is_done(key) else "pending" if is_needed else "unneeded", self.record(key)
        warnings = tuple(record.get("warnings", ()))
        return StudyJob(key, title, status, record.get("seconds"), warnings=warnings, outdated=self.is_outdated(key))

    def code_of(self, key: str) -> list[str]:
        """Return the digests of all code that went into a finished job. Format 1 did not record them."""
        return list(self.record(key).get("code", ["unknown"]))

    def is_outdated(self, key: str) -> bool:
        return self.is_done(key) and self.code_of(key) != [code_digest()]

    def supersede(self, key: str) -> None:
        """Move a job aside, so that it runs again and its result is still kept."""
        kept = make_folder(self.path / "superseded")
        free = next(path for number in itertools.count(1) if not (path := kept / f"{key}-{number}").exists())
        self.output(key).parent.rename(free)

    def record(self, key: str) -> dict[str, Any]:
        """Return what is known of a finished job, and nothing for another."""
        try:
            return dict(json.loads(self.output(key).with_name(_RECORD).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def finish(self, key: str, record: dict[str, Any]) -> None:
        write_json(self.output(key).with_name(_RECORD), record)

    def write_contents(self, contents: Contents) -> None:
        write_json(
            self.path / _INDEX, {"format": "parsuite study", "format_version": FORMAT_VERSION, **asdict(contents)}
        )

    def read_contents(self) -> Contents:
        if not self.exists:
            raise InputError(f"{self.path} has no {_INDEX}. Give a folder that `parsuite run` wrote.")
        try:
            stored = json.loads((self.path / _INDEX).read_bytes())
            if stored.pop("format") == "parsuite study" and stored.pop("format_version") > FORMAT_VERSION:
                raise InputError(f"{self.path} was written by a newer parsuite. Upgrade parsuite.")
            return Contents(**stored | {"problems": [StoredProblem(**each) for each in stored["problems"]]})
        except InputError:
            raise
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(
                f"{self.path / _INDEX} is damaged, or not parsuite's. Move it away, and run the study again."
            ) from error


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_text(path, [json.dumps(content, indent=1), "\n"])
