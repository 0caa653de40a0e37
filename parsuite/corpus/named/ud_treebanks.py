"""The treebanks of Universal Dependencies 2.16, by names such as `de_gsd` and `de`."""

import csv
import functools
import json
import logging
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from parsuite.base.files import ANY_COMPRESSION, check_writable, make_folder, replacing, write_text
from parsuite.corpus.decoding import numbered_lines, text_blocks
from parsuite.corpus.named.downloads import cannot_fetch, downloaded
from parsuite.corpus.named.places import BUNDLED, data_files, data_folder, ud_file_pattern, ud_files_here
from parsuite.errors import InputError, OutputError

RELEASE = "2.16"  # that parsuite knows; any other is named as in `th_tud@2.17`
PARTS = ("train", "dev", "test")
OTHER_CODES = {"nb": "no", "nn": "no_nynorsk"}

_log = logging.getLogger(__name__)
_FILE_URL = "https://raw.githubusercontent.com/UniversalDependencies/{repository}/r{release}/{file}"
_LISTING_URL = "https://api.github.com/repos/UniversalDependencies/{repository}/contents?ref=r{release}"
_CODE = re.compile("[a-z]{2,3}(_[a-z0-9]{1,30})?")
_RELEASE_NAME = re.compile(r"[0-9]\.[0-9]{1,2}")
_FILE_NAME = re.compile(rf"(\w+)-ud-(train|dev)(-a(-1)?)?\.conllu{ANY_COMPRESSION}")
_SAMPLE_LINES = 500


@dataclass(frozen=True)
class Treebank:
    repository: str
    language: str
    code: str
    prefix: str
    licence: str
    default: str  # `yes` if its language's code stands for it
    release: str = RELEASE

    @property
    def name(self) -> str:
        return self.repository.replace("_", " ")

    @property
    def title(self) -> str:
        return f"{self.name} {self.release}"

    def files(self, part: str) -> list[Path]:
        """Return a part's files, fetching them on first use."""
        if part not in PARTS:
            raise InputError(f"{self.prefix}:{part} names no part of a treebank. Choose from: {', '.join(PARTS)}.")
        files = self._files_here(part) or [self._fetched(part)]
        if _lacks_text(files[0]):
            raise InputError(
                f"{self.title} is published without its words, for reasons of copyright. Its README says how to "
                f"get them. Put them into {files[0]}, or choose another treebank."
            )
        return files

    def parts(self) -> list[str]:
        is_complete = all(map(self._files_here, PARTS))
        return list(PARTS) if is_complete else self._parts_among(self._listing(PARTS[0]))

    def _files_here(self, part: str) -> list[Path]:
        if self.release != RELEASE:
            return [path] if (path := self._path(part)).is_file() else []
        blob = self._shipped_listing.get(self._path(part).name)
        return ud_files_here(self._stem(part), blob and f"git-blob:{blob}")

    @property
    def _shipped_listing(self) -> dict[str, str]:
        rows = table("files") if self.release == RELEASE else []
        return {row["file"]: row["git_blob"] for row in rows if row["repository"] == self.repository}

    def _fetched(self, part: str) -> Path:
        """The pieces of a part are kept as one file, so that none can be missed."""
        listing, path = self._listing(part), self._path(part)
        pieces = sorted(filter(ud_file_pattern(self._stem(part)).fullmatch, listing))
        if not pieces:
            names = ", ".join(f"{self.prefix}:{each}" for each in self._parts_among(listing))
            remedy = f" {how_to_transfer(self.code)}" if part == "train" else ""
            raise InputError(f"{self.title} has no {part} part. It has: {names}.{remedy}")
        make_folder(path.parent)
        check_writable(path)
        _log.info("Fetching %s:%s (%s, %s) into %s", self.prefix, part, self.title, self.licence, path.parent)
        contents = []
        for name in pieces:
            url = _FILE_URL.format(release=self.release, repository=self.repository, file=name)
            try:
                contents.append(downloaded(url, f"git-blob:{listing[name]}"))
            except OSError as error:
                raise self._cannot_fetch(part, url, error) from error
        with replacing(path) as file:
            file.writelines(contents)
        return path

    def _listing(self, part: str) -> dict[str, str]:
        """Return each file's git blob id: from the table that ships with parsuite, or else from GitHub."""
        kept = self._path(part).with_name(f".listing-{self.release}.json")  # GitHub answers only 60 of these an hour
        if self._shipped_listing:
            return self._shipped_listing
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads(kept.read_bytes()))
        try:
            entries = json.loads(
                downloaded(_LISTING_URL.format(release=self.release, repository=self.repository), None)
            )
            listing = {str(each["name"]): str(each["sha"]) for each in entries}
        except (OSError, ValueError, LookupError, TypeError) as error:
            url = _FILE_URL.format(release=self.release, repository=self.repository, file=self._path(part).name)
            raise self._cannot_fetch(part, url, error) from error
        with suppress(OutputError):  # the data folder may be read-only
            write_text(make_folder(kept.parent) / kept.name, [json.dumps(listing)])
        return listing

    def _cannot_fetch(self, part: str, url: str, cause: Exception) -> InputError:
        return cannot_fetch(f"{self.prefix}:{part}", url, cause, self._path(part))

    def _parts_among(self, listing: dict[str, str]) -> list[str]:
        return [part for part in PARTS if any(map(ud_file_pattern(self._stem(part)).fullmatch, listing))]

    def _stem(self, part: str) -> str:
        return f"{self.prefix}-ud-{part}"

    def _path(self, part: str) -> Path:
        folder = self.prefix if self.release == RELEASE else f"{self.prefix}@{self.release}"
        return data_folder() / folder / f"{self._stem(part)}.conllu"


def how_to_transfer(code: str) -> str:
    return (
        "A language without a treebank to train on can get a model from those of others, and from raw text of its own: "
        f"parsuite adapt --language {code} --target TEXT --teacher FacebookAI/xlm-roberta-base -o {code}.parsuite"
    )


def looks_like_a_code(given: object) -> bool:
    return isinstance(given, str) and re.fullmatch("[a-z]{2,3}", given) is not None and not Path(given).exists()


def code_meant_by(given: object) -> str | None:
    """Return `en` for `EN`, `en-US`, `eng` or `English`, if no file has that name."""
    match = re.fullmatch("([a-z]{2,20})([-_][a-z]{2})?", given.lower()) if isinstance(given, str) else None
    if not match or Path(str(given)).exists():
        return None
    if is_ud_name(name := match[1]):
        return name
    languages = {row["language"].lower(): row["code"] for row in table("treebanks")}
    begun = {each.code for each in default_treebanks() if len(name) > 2 and each.language.lower().startswith(name)}
    return languages.get(name) or (begun.pop() if len(begun) == 1 else None)


def is_ud_name(name: str) -> bool:
    return bool(_candidates(name))


def names_a_language(given: object) -> bool:
    """Whether a model is given by a language's code. A file of that name wins."""
    return (
        isinstance(given, str)
        and _CODE.fullmatch(given) is not None
        and not Path(given).is_file()
        and is_ud_name(given)
    )


def ud_treebank(name: str) -> Treebank:
    """A language's code stands for its default treebank, or for its only one. `name` must be one of UD's."""
    found = _candidates(name)
    chosen = [each for each in found if each.default] or found
    if len(chosen) > 1:
        names = ", ".join(each.prefix for each in found)
        raise InputError(f"{found[0].language} has several treebanks, and no default. Name one of: {names}.")
    return chosen[0]


def treebank_of_file(name: str) -> Treebank | None:
    """Return the treebank whose files have names like this one."""
    prefix, mark, _ = Path(name).name.partition("-ud-")
    return next((treebank for treebank in _candidates(prefix) if mark and treebank.prefix == prefix), None)


def ud_names() -> list[str]:
    return sorted({row[key] for row in table("treebanks") for key in ("code", "prefix")})


def _candidates(name: str) -> list[Treebank]:
    name, mark, release = name.partition("@")
    name = OTHER_CODES.get(name, name)
    known = [Treebank(**row) for row in table("treebanks") if name in (row["code"], row["prefix"])]
    if not mark:
        return known
    if not _RELEASE_NAME.fullmatch(release):
        return []
    return [replace(treebank, release=release) for treebank in known or _newer(name)]


def _newer(prefix: str) -> list[Treebank]:
    """A treebank that the table lacks is found by its language's name, as GitHub ignores the case of the rest."""
    code, _, name = prefix.partition("_")
    relative = next((Treebank(**row) for row in table("treebanks") if row["code"] == code), None)
    if not relative or not name.isalnum():
        return []
    repository = f"{relative.repository.partition('-')[0]}-{name.upper()}"
    return [Treebank(repository, relative.language, code, prefix, "as its README says", "")]


def default_treebanks() -> list[Treebank]:
    return [Treebank(**row) for row in table("treebanks") if row["default"]]


def treebanks_here() -> dict[Treebank, str]:
    """Return those under a PARSUITE_DATA that the user has set, each with `train` or else `dev`, if it has one."""
    names = (path.name for path in data_files()) if os.environ.get("PARSUITE_DATA") else ()
    parts = sorted((match[2], name) for name in names if (match := _FILE_NAME.fullmatch(name)))
    return {treebank: part for part, name in parts if (treebank := treebank_of_file(name))}


@functools.cache
def table(name: str) -> list[dict[str, str]]:
    lines = (BUNDLED / "ud" / f"{name}.tsv").read_text("utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t", restval=""))


def _lacks_text(path: Path) -> bool:
    rows = (line.split("\t") for _, line in islice(numbered_lines(text_blocks(path)), _SAMPLE_LINES))
    forms = [row[1] for row in rows if row[0].isdecimal() and row[1:]]
    return 2 * forms.count("_") > len(forms)
