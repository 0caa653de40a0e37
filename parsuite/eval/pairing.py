"""Matching a folder of system output to a folder of gold files."""

import os
from pathlib import Path

from parsuite.base.files import PathLike, without_suffixes
from parsuite.corpus.reading import Reader
from parsuite.errors import InputError


def paired_files(gold: PathLike, system: PathLike, reader: Reader) -> list[PathLike]:
    """Return the system's files in the order of the gold ones. Suffixes may differ."""
    if not (os.path.isdir(gold) and os.path.isdir(system)):  # noqa: PTH112 (it never raises)
        return [system]
    found = {_stem(path, system): path for path in reader.files_of(system)}
    expected = reader.files_of(gold)
    if missing := [path for path in expected if _stem(path, gold) not in found]:
        raise InputError(f"{system} has no file for {missing[0]}. Give each gold file's output the same name.")
    return [found[_stem(path, gold)] for path in expected]


def _stem(path: Path, folder: PathLike) -> str:
    return without_suffixes(path.relative_to(folder).as_posix())
