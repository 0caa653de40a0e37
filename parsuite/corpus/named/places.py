"""Where named corpora are kept."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from parsuite.base.files import ANY_COMPRESSION, cache_folder
from parsuite.base.guard import guarding
from parsuite.corpus.decoding import byte_blocks
from parsuite.corpus.named.downloads import checksum_of
from parsuite.errors import InputError

_PACKAGE = Path(__file__).parents[2]
# A wheel carries the folder inside the package; a checkout has it beside.
BUNDLED = _PACKAGE / "corpora" if (_PACKAGE / "corpora").is_dir() else _PACKAGE.parent / "corpora"


def data_folder() -> Path:
    chosen = os.environ.get("PARSUITE_DATA")
    return Path(chosen).expanduser() if chosen else cache_folder() / "corpora"


def data_files() -> Iterator[Path]:
    return (Path(folder, name) for folder, names in _listings() for name in names)


def _listings() -> Iterator[tuple[str, list[str]]]:
    """A folder such as `th_tud@2.17` holds another release, which must be asked for by name."""
    for folder, folders, names in os.walk(data_folder(), followlinks=True):
        folders[:] = sorted(name for name in folders if not re.search(r"^\.|@[0-9]\.[0-9]+$", name))
        yield folder, names


def ud_file_pattern(stem: str) -> re.Pattern[str]:
    """For `de_hdt-ud-train`, match that file and its pieces, such as `de_hdt-ud-train-a-1`, plain or compressed."""
    return re.compile(rf"({re.escape(stem)}(-[a-z](-[0-9]+)?)?)\.conllu{ANY_COMPRESSION}")


def ud_files_here(stem: str, checksum: str | None = None) -> list[Path]:
    """Return the whole file, or else its pieces, from anywhere under the data folder.

    Where copies differ, the one with the released file's `checksum` counts.
    """
    pattern, copies = ud_file_pattern(stem), list[list[Path]]()
    for folder, names in _listings():
        found = [(match[1], Path(folder, name)) for name in sorted(names) if (match := pattern.fullmatch(name))]
        copies += [[path] for name, path in found if name == stem]
        pieces = {name: path for name, path in reversed(found) if name != stem}
        if any(re.fullmatch(r"-a(-1)?", name.removeprefix(stem)) for name in pieces) and len(pieces) > 1:
            copies.append(sorted(pieces.values()))
    if len(copies) < 2:
        return copies[0] if copies else []
    kind = checksum.partition(":")[0] if checksum else "sha256"
    with guarding(apart=True):
        checksums = [
            checksum_of(b"".join(block for path in copy for block in byte_blocks(path, str(path))), kind)
            for copy in copies
        ]
    if checksum not in checksums and len(set(checksums)) > 1:
        other = next(copy for copy, found in zip(copies, checksums, strict=True) if found != checksums[0])
        raise InputError(
            f"{copies[0][0]} and {other[0]} both have the treebank's name, and differ. Rename the one that is not "
            "the treebank, or give the right one's path."
        )
    return copies[checksums.index(checksum) if checksum in checksums else 0]
