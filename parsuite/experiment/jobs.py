"""A job: one step with its arguments, named by a hash of all that its result depends on."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from parsuite.base.files import content_hash
from parsuite.errors import InputError

_KEY_VERSION = "0.1.0"  # it stays with each release, or stored studies would lose their jobs


@dataclass(frozen=True)
class File:
    """An input. It counts by its content, so that moving it reruns nothing."""

    path: Path

    @cached_property
    def key(self) -> str:
        try:
            return content_hash(self.path)
        except OSError as error:
            raise InputError(f"Cannot read {self.path}: {error.strerror}. Check the path.") from error


@dataclass(frozen=True, eq=False)
class Job:
    """The `arguments` are JSON values, with files and earlier jobs among them."""

    step: str
    title: str
    arguments: Mapping[str, Any]

    @cached_property
    def key(self) -> str:
        described = json.dumps(
            [_KEY_VERSION, self.step, with_inputs_replaced(self.arguments, lambda each: each.key)], sort_keys=True
        )
        return f"{self.step}-{hashlib.sha256(described.encode()).hexdigest()[:20]}"

    @cached_property
    def inputs(self) -> list["File | Job"]:
        found: list[File | Job] = []
        with_inputs_replaced(self.arguments, found.append)
        return found

    @cached_property
    def needs(self) -> list["Job"]:
        return [each for each in self.inputs if isinstance(each, Job)]


def with_inputs_replaced(arguments: Mapping[str, Any], change: Callable[[File | Job], Any]) -> dict[str, Any]:
    """Return the arguments, with something else in the place of each file and job."""

    def changed(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(changed, value))
        return change(value) if isinstance(value, File | Job) else value

    return {name: changed(value) for name, value in arguments.items()}


def in_order(goals: Iterable[Job], is_done: Callable[[Job], bool] = lambda _: False) -> list[Job]:
    """List each job that the goals need once, after those that it needs itself. A done job needs nothing."""
    seen: set[str] = set()

    def visit(job: Job) -> Iterator[Job]:
        if job.key not in seen and not is_done(job):
            seen.add(job.key)
            for need in job.needs:
                yield from visit(need)
            yield job

    return [job for goal in goals for job in visit(goal)]
