"""The guard that keeps a command or a call from writing over what it reads.

Every reader notes the file that it opens, and every output is claimed before the work starts. Files are compared by
their inodes, so it makes no difference whether one is reached by its name, a folder, a link or standard input.
"""

import os
import stat
import sys
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from parsuite.base.files import PathOrFile, check_writable, is_stream, name_of_file, output_format
from parsuite.errors import OutputError

DRAFT_KEY = "draft"  # of the comment that each sentence has in a file that is meant to be corrected

_START_BYTES = 1 << 16


@dataclass
class _Files:
    inputs: set[Hashable] = field(default_factory=set)
    outputs: dict[Hashable, str] = field(default_factory=dict)  # with their names


_files: ContextVar[_Files | None] = ContextVar("files", default=None)


@contextmanager
def guarding(*, apart: bool = False) -> Iterator[None]:
    """Keep this block's inputs and outputs from being the same. It joins an outer block, unless it stands `apart`."""
    token = _files.set(_Files() if apart else _files.get() or _Files())
    try:
        yield
    finally:
        _files.reset(token)


def note_input(file: PathOrFile) -> None:
    if (files := _files.get()) and (identity := _identity(file, sys.stdin)):
        if identity in files.outputs:
            raise _also_an_input(files.outputs[identity])
        files.inputs.add(identity)


def is_output(path: Path) -> bool:
    return (files := _files.get()) is not None and _identity(path, sys.stdin) in files.outputs


def claim_outputs(*outputs: PathOrFile | None, replaces_drafts: bool = False) -> None:
    """Fail now, not after the work, if one cannot be written, is an input, or is the same as another."""
    files, claimed = _files.get() or _Files(), set[Path]()
    for output in filter(None, outputs):
        identity = _identity(output, sys.stdout)
        name = "standard output" if output == "-" else name_of_file(output)
        if isinstance(output, str | os.PathLike) and not is_stream(output):
            check_writable(output)
            if not replaces_drafts and _holds_drafts(Path(name)):
                raise OutputError(
                    f"Cannot write {name}: it holds drafts, perhaps corrected. Choose another name, or delete it."
                )
            if (resolved := Path(name).resolve()) in claimed:
                raise OutputError(f"{name} is named for two outputs, and one would be lost. Choose another name.")
            claimed.add(resolved)
        if identity in files.inputs:
            raise _also_an_input(name)
        if identity:
            files.outputs[identity] = name


def refuse_existing(path: PathOrFile, remedy: str = "Choose another name, or pass --force.") -> None:
    """For a file that a person may have edited."""
    if (
        isinstance(path, str | os.PathLike)
        and not is_stream(path)
        and Path(path).is_file()
        and Path(path).stat().st_size
    ):
        raise OutputError(f"{path} exists already, and your changes to it would be lost. {remedy}")


def check_draft_file(path: PathOrFile, *, force: bool) -> None:
    """Drafts are CoNLL-U, as no table has a place for their comments and marks."""
    output_format(path, ("conllu",))
    claim_outputs(path, replaces_drafts=True)
    if not force:
        refuse_existing(path)


def refuse_foreign_folder(folder: Path, *, is_own: bool, holding: str) -> None:
    """A command that writes many files into a folder needs one that is new, empty or its own."""
    if not is_own and folder.is_dir() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise OutputError(f"Cannot write into {folder}: it holds files, and no {holding}. Name a new folder with -o.")


def _identity(file: PathOrFile, standard: object) -> Hashable | None:
    """Return None for what cannot be overwritten: a pipe, a device, a file in memory, or one that is not there."""
    given = standard if str(file) == "-" else file
    try:
        status = os.stat(given if isinstance(given, str | os.PathLike) else given.fileno())  # type: ignore[attr-defined]  # noqa: PTH116
    except (OSError, ValueError, AttributeError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _holds_drafts(path: Path) -> bool:
    if not path.exists():
        return False
    from xopen import xopen

    with suppress(Exception), xopen(path, "rb", threads=0) as file:  # each decompressor has errors of its own
        return f"\n# {DRAFT_KEY} = ".encode() in b"\n" + file.read(_START_BYTES)
    return False


def _also_an_input(name: str) -> OutputError:
    return OutputError(f"Cannot write {name}: it is also an input, and would be lost. Choose another name.")
