"""Where named corpora are kept."""

import os
import re
from pathlib import Path

from parsuite.files import cache_folder

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the folder inside the package; a checkout has it beside.
BUNDLED = _PACKAGE / "corpora" if (_PACKAGE / "corpora").is_dir() else _PACKAGE.parent / "corpora"


def data_folder() -> Path:
    chosen = os.environ.get("PARSUITE_DATA")
    return Path(chosen).expanduser() if chosen else cache_folder() / "corpora"


def ud_file_pattern(stem: str) -> re.Pattern[str]:
    """For `de_hdt-ud-train`, match that file and its pieces, such as `de_hdt-ud-train-a-1`, plain or compressed."""
    return re.compile(rf"({re.escape(stem)}(-[a-z0-9]+)*)\.conllu(\.gz|\.bz2|\.xz)?")


def ud_files_here(stem: str) -> list[Path]:
    """Return the whole file, or else its pieces, from the first folder under the data folder that has any."""
    pattern = ud_file_pattern(stem)
    for folder, folders, names in os.walk(data_folder(), followlinks=True):
        folders[:] = sorted(each for each in folders if not each.startswith("."))
        found = {match[1]: Path(folder, name) for name in sorted(names)[::-1] if (match := pattern.fullmatch(name))}
        if found:
            return [found[stem]] if stem in found else sorted(found.values())
    return []
