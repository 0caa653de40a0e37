"""Corpora known by name, such as `ewt:train`: where they are kept and how they are fetched."""

import functools
import hashlib
import io
import logging
import os
import re
import time
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from parsuite.errors import InputError
from parsuite.files import cache_folder, check_writable, make_folder, replacing

_log = logging.getLogger(__name__)
_PACKAGE = Path(__file__).parent.parent
# A wheel carries the folder inside the package; a checkout has it beside.
_BUNDLED = _PACKAGE / "corpora" if (_PACKAGE / "corpora").is_dir() else _PACKAGE.parent / "corpora"
_TIMEOUT_SECONDS = 30
_RETRY_SECONDS = (1, 3)
_FINAL_ANSWERS = (401, 403, 404, 410)


@dataclass(frozen=True)
class CatalogueEntry:
    """One file of the catalogue. `checksum` is `sha256:…` or `git-blob:…`; bundled files have no `url`."""

    name: str
    title: str
    licence: str
    file: str
    url: str | None = None
    checksum: str | None = None

    @property
    def path(self) -> Path | None:
        """Where the file is on this machine, plain or compressed, or None if it has not been fetched."""
        plain = (data_folder() if self.url else _BUNDLED) / self.name.partition(":")[0] / self.file
        places = (plain.with_name(plain.name + suffix) for suffix in ("", ".gz", ".bz2", ".xz"))
        return next((place for place in places if place.is_file()), None)


def data_folder() -> Path:
    chosen = os.environ.get("PARSUITE_DATA")
    return Path(chosen).expanduser() if chosen else cache_folder() / "corpora"


@functools.cache
def entries() -> dict[str, CatalogueEntry]:
    found = {}
    for corpus, about in tomllib.loads((_BUNDLED / "catalogue.toml").read_text("utf-8")).items():
        for part, file in about["files"].items():
            url = file.get("url") or (about["url"] + file["name"] if "url" in about else None)
            name = f"{corpus}:{part}"
            found[name] = CatalogueEntry(
                name, about["title"], about["licence"], file["name"], url, file.get("checksum")
            )
    return found


def is_name(text: str) -> bool:
    """Tell `ewt:train` from a path. A Windows drive has a single letter. `20news` has only one part."""
    return text == "20news" or bool(re.fullmatch(r"[a-z0-9]{2,}:[a-z]+", text))


def matching(name: str) -> list[CatalogueEntry]:
    """Return the entry `ewt:train`, or all those of `ewt`."""
    found = [entry for key, entry in entries().items() if name in (key, key.partition(":")[0])]
    if not found:
        raise InputError(f"The catalogue has no {name!r}. It has: {', '.join(entries())}.")
    return found


def locate(name: str) -> Path:
    """Return the file of a catalogue name, fetching it on first use."""
    return fetch(matching(name)[0])


def fetch(entry: CatalogueEntry) -> Path:
    """Download a file unless it is there. Only a complete file with the right checksum is kept."""
    if path := entry.path:
        return path
    if not entry.url or not entry.checksum:
        raise InputError(f"The file of {entry.name} is missing from this installation. Reinstall parsuite.")
    path = make_folder(data_folder() / entry.name.partition(":")[0]) / entry.file
    check_writable(path)
    _log.info("Fetching %s (%s, %s) into %s", entry.name, entry.title, entry.licence, path.parent)
    try:
        data = _downloaded(entry.url, entry.checksum, _RETRY_SECONDS)
    except OSError as error:
        raise InputError(
            f"Cannot fetch {entry.name} from {entry.url}: {error}. Nothing was kept. "
            f"Try again, or download the file yourself to {path}."
        ) from error
    with replacing(path) as file:
        file.write(data)
    return path


def _downloaded(url: str, checksum: str, pauses: Sequence[float]) -> bytes:
    """Try again after each pause, unless the server says that the request itself is wrong."""
    import pooch

    try:
        pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)(url, file := io.BytesIO(), None)
        if _checksum(file.getvalue(), checksum.partition(":")[0]) != checksum:  # pooch does not know git's blob ids
            raise OSError("what arrived has the wrong checksum")
    except OSError as error:
        if not pauses or getattr(getattr(error, "response", None), "status_code", None) in _FINAL_ANSWERS:
            raise
        _log.info("That failed. Trying again.")
        time.sleep(pauses[0])
        return _downloaded(url, checksum, pauses[1:])
    return file.getvalue()


def _checksum(data: bytes, kind: str) -> str:
    if kind == "git-blob":
        return "git-blob:" + hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()
    return "sha256:" + hashlib.sha256(data).hexdigest()
