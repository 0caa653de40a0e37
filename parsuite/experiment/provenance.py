"""Which code computed a result. The version number cannot tell, as the code changes between releases too."""

import functools
import hashlib
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_NOT_RUN_BY_JOBS = ("auditing", "classify", "cli", "report")


@functools.cache
def code_digest() -> str:
    """Return a hash of the source that jobs run. It is the same wherever, and with whatever line endings, that lies."""
    names = sorted(path.relative_to(_PACKAGE).as_posix() for path in _PACKAGE.rglob("*.py"))
    digest = hashlib.sha256()
    for name in names:
        if name.partition("/")[0] not in _NOT_RUN_BY_JOBS:
            digest.update(f"{name}\0{(_PACKAGE / name).read_text(encoding='utf-8')}\0".encode())
    return digest.hexdigest()[:12]
