"""The corpora in catalogue.toml, and the files that a name such as `ewt:train` stands for."""

import functools
import logging
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from parsuite.base.files import COMPRESSED_SUFFIXES, check_writable, make_folder, replacing
from parsuite.corpus.named.downloads import cannot_fetch, downloaded
from parsuite.corpus.named.places import BUNDLED, data_folder, ud_files_here
from parsuite.corpus.named.ud_treebanks import is_ud_name, ud_treebank
from parsuite.errors import InputError

_log = logging.getLogger(__name__)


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
        plain = (data_folder() if self.url else BUNDLED) / self.name.partition(":")[0] / self.file
        places = (plain.with_name(plain.name + suffix) for suffix in ("", *COMPRESSED_SUFFIXES))
        if self.url and "-ud-" in self.file:
            return next(iter(ud_files_here(plain.stem, self.checksum)), None)
        return next((place for place in places if place.is_file()), None)


@functools.cache
def entries() -> dict[str, CatalogueEntry]:
    found = {}
    for corpus, about in tomllib.loads((BUNDLED / "catalogue.toml").read_text("utf-8")).items():
        for part, file in about["files"].items():
            url = file.get("url") or (about["url"] + file["name"] if "url" in about else None)
            name = f"{corpus}:{part}"
            found[name] = CatalogueEntry(
                name, about["title"], about["licence"], file["name"], url, file.get("checksum")
            )
    return found


def is_name(text: str) -> bool:
    """Tell `ewt:train` from a path. A Windows drive has a single letter. `20news` has only one part."""
    return text == "20news" or bool(re.fullmatch(r"[a-z0-9][a-z0-9_]+(@[0-9.]+)?:[a-z]+", text))


def matching(name: str) -> list[CatalogueEntry]:
    """Return the entry `ewt:train`, or all those of `ewt`."""
    found = [entry for key, entry in entries().items() if name in (key, key.partition(":")[0])]
    if not found:
        raise InputError(
            f"The catalogue has no {name!r}. It has: {', '.join(entries())}, and any treebank of Universal "
            "Dependencies by its language or its prefix, as in de:train or de_gsd:test."
        )
    return found


def files_named(name: str) -> list[Path]:
    """Return the files of `ewt:train` or `de_gsd:dev`, or those of all parts of `de`, fetching them on first use."""
    corpus, _, part = name.partition(":")
    if not is_ud_name(corpus) or any(key.startswith(f"{corpus}:") for key in entries()):
        return [fetch(entry) for entry in matching(name)]
    treebank = ud_treebank(corpus)
    return [file for each in ([part] if part else treebank.parts()) for file in treebank.files(each)]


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
        data = downloaded(entry.url, entry.checksum)
    except OSError as error:
        raise cannot_fetch(entry.name, entry.url, error, path) from error
    with replacing(path) as file:
        file.write(data)
    return path
