"""The archive of 20 Newsgroups: its messages, and their bodies as running text."""

import re
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from parsuite.corpus.named import catalogue
from parsuite.errors import InputError

ENTRY = "20news:bydate"

_SIGNATURE = re.compile(r"(?m)^-- ?$")
_NOT_OWN_LINE = re.compile(r"(?m)^(?:[ \t]*\w{0,4}[>|:#}].*|In article .*|.*(?:writes|wrote):[ \t]*)$")
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_PROSE = re.compile(r"[a-z]")
_LEAST_PROSE = 0.6  # the share of small letters: tables, code and encoded files have fewer


class Message(NamedTuple):
    """`part` is `train` or `test`."""

    part: str
    group: str
    name: str
    content: bytes


def is_archive(path: Path) -> bool:
    return (entry := catalogue.entries().get(ENTRY)) is not None and path.name == entry.file


def messages(path: Path) -> Iterator[Message]:
    """Nothing is unpacked to disk."""
    try:
        with tarfile.open(path, "r|*") as archive:
            for member in archive:
                if member.isfile() and (file := archive.extractfile(member)):
                    folder, group, name = member.name.split("/")[-3:]
                    yield Message(folder.rpartition("-")[2], group, name, file.read())
    except (tarfile.TarError, zlib.error, EOFError, OSError, ValueError) as error:
        raise InputError(
            f"{path} is damaged or cut short. Delete it, and run `parsuite corpora fetch 20news`."
        ) from error


def bodies(path: Path) -> Iterator[str]:
    """Yield the prose of each message, without its headers, quotations and signature."""
    for message in messages(path):
        body = _SIGNATURE.split(message.content.decode("latin-1").partition("\n\n")[2])[0]
        paragraphs = (" ".join(each.split()) for each in _PARAGRAPH_BREAK.split(_NOT_OWN_LINE.sub("", body)))
        yield "".join(f"{each}\n\n" for each in paragraphs if _is_prose(each))


def _is_prose(paragraph: str) -> bool:
    return paragraph.isprintable() and len(_PROSE.findall(paragraph)) > _LEAST_PROSE * len(paragraph)
