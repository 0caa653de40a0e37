"""The systems of a comparison: their names, and the output of each of their runs."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from parsuite.base.files import without_suffixes
from parsuite.base.messages import excerpt
from parsuite.corpus.corpus import Corpus
from parsuite.corpus.sources import Source
from parsuite.errors import UsageError

System: TypeAlias = "Source | Mapping[str, Source]"


def named_runs(systems: Sequence[System]) -> dict[str, list[Source]]:
    """A system is an output, `NAME=FILE,FILE`, or `{NAME: [output, output]}`. The first is the baseline."""
    listed: list[tuple[str, str, list[Source]]] = []  # a short name, a longer one in case of a clash, the runs
    for system in systems:
        if isinstance(system, Mapping):
            listed += [(str(name), str(name), _runs(runs)) for name, runs in system.items()]
        elif isinstance(system, str) and "=" in system and not _exists(system):
            name, _, files = system.partition("=")
            listed.append((name, name, [files] if _exists(files) else [*filter(None, files.split(","))]))
        elif isinstance(system, str) and "," in system and not _exists(system):
            raise UsageError(f"There is no file {system}. To give several seeds, name them: NAME={system}.")
        elif isinstance(system, str | os.PathLike):
            listed.append((without_suffixes(Path(system).name) or os.fspath(system), os.fspath(system), [system]))
        else:
            listed.append((name := f"system {len(listed)}" if listed else "baseline", name, _runs(system)))
    if len(listed) < 2:
        raise UsageError("Give a baseline and at least one system to compare with it.")
    uses = Counter(short for short, _, _ in listed)
    named = dict[str, list[Source]]()
    for short, long, runs in listed:
        paths = [Path(run).resolve() for run in runs if isinstance(run, str | os.PathLike)]
        if len(set(paths)) < len(paths):
            raise UsageError(f"The system {excerpt(short)} has one file twice. Give each seed's own output.")
        if not short or not runs:
            raise UsageError(f"The system {excerpt(short)} needs a name and a file for each seed: NAME=FILE,FILE.")
        name = short if uses[short] == 1 else long
        named[f"{name} ({len(named) + 1})" if name in named else name] = runs
    return named


def _runs(given: Source) -> list[Source]:
    several = isinstance(given, list | tuple) and all(
        isinstance(system, str | os.PathLike | Corpus) for system in given
    )
    return list(given) if several else [given]  # type: ignore[arg-type]


def _exists(name: str) -> bool:
    return os.path.exists(name)  # noqa: PTH110 (Path's own raises for a long list of files)
